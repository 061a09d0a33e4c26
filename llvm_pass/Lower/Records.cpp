//===- Records.cpp - Where the declarations are in the code ---------------===//
//
// Records are written by inline assembly, so that a mark names the register
// that the allocator chose, and -S output assembles to the same object.
//
// Each function's records have a section of their own, which the function
// refers to. So a linker keeps them exactly as long as the function, and never
// takes two confined functions for identical.
//
//===----------------------------------------------------------------------===//

#include "abi/AnnotationSection.h"
#include "llvm_pass/IR/Declared.h"
#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Lower/Strategy.h"
#include "llvm_pass/Options.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Local.h"
#include <set>

using namespace llvm;
using namespace onsoc;

/// The relocation is on a nop of its own: objtool would take one on a jump for
/// the jump's target.
static constexpr StringLiteral FunctionPrologue =
    "1: nop\n.reloc 1b, BFD_RELOC_NONE, ";
static constexpr StringLiteral MarkPrologue = "2: nop\n";
static constexpr std::pair<Marker, StringLiteral> MarkTexts[] = {
    {Marker::Secret, "mark secret $0"},
    {Marker::Declassify, "mark public $0"},
    {Marker::SecretPointer, "mark secret* $0"},
    {Marker::OutputPointer, "mark output* $0"},
    {Marker::OnChipPointer, "mark onchip* $0"},
    {Marker::StatePointer, "mark secret-output* $0"}};

/// The symbol's name, fit to stand between quotes in inline assembly.
static std::string symbolOf(const GlobalValue &G) {
  std::string Escaped;
  for (char C : GlobalValue::dropLLVMManglingEscape(G.getName())) {
    if (C == '$' || C == '"' || C == '\\')
      Escaped += C == '$' ? '$' : '\\';
    Escaped += C;
  }
  return Escaped;
}

static std::string addressOf(const GlobalValue &G) {
  return (G.hasPrivateLinkage() ? "\".L" : "\"") + symbolOf(G) + "\"";
}

namespace {

class RecordWriter {
public:
  /// \p F is the function whose records they are.
  explicit RecordWriter(Function &F)
      : F(F), Ordinal(std::distance(F.getParent()->begin(), F.getIterator())),
        Label(".Lonsoc.records." + utostr(Ordinal)) {}

  /// Replaces each marker in \p Code, which is the function or a copy that it
  /// owns, by a mark.
  void writeMarks(Function &Code, const TargetHooks &T);
  /// Writes the function's own record, and all the others that are not marks.
  void writeFunction();

private:
  std::string record(StringRef Address, const Twine &Text,
                     bool IsFunction = false) const;
  std::string localAliasOf(const GlobalValue &G);
  std::string recordOfGlobal(const GlobalVariable &G);

  Function &F;
  const unsigned Ordinal;
  /// Of the function's own record.
  const std::string Label;
  SmallVector<std::string> Aliases;
};

} // namespace

std::string RecordWriter::record(StringRef Address, const Twine &Text,
                                 bool IsFunction) const {
  const std::string Offset = Address.empty() ? "0" : (Address + " - .").str();
  const bool Is64Bit = F.getDataLayout().getPointerSize() == 8;
  return formatv(
      ".pushsection {0},\"a?\",%progbits,unique,{1}\n{2}"
      ".ascii \"{3}\"\n.4byte {4}\n{5}\n.4byte {6} - .\n.asciz \"{7}\"\n"
      ".popsection\n",
      abi::RecordSection, Ordinal, IsFunction ? Label + ":\n" : "", abi::Magic,
      abi::FormatVersion,
      Is64Bit ? ".8byte " + Offset : ".4byte " + Offset + ", 0",
      IsFunction ? F.getFnAttribute(UnitAttribute).getValueAsString()
                 : StringRef(Label),
      Text.str());
}

/// The symbol itself could be bound to another file's definition.
std::string RecordWriter::localAliasOf(const GlobalValue &G) {
  std::string Alias = formatv("{0}.{1}", Label, Aliases.size());
  Aliases.push_back(".set " + Alias + ", " + addressOf(G) + "\n");
  return Alias;
}

std::string RecordWriter::recordOfGlobal(const GlobalVariable &G) {
  // A global that gets no address here is found by name by the verifier.
  std::string Address;
  if (G.isDSOLocal() && !G.isDeclarationForLinker())
    Address = addressOf(G);
  else if (G.isStrongDefinitionForLinker() && !G.hasComdat())
    Address = localAliasOf(G);
  return record(Address, "global " + symbolOf(G));
}

static SmallVector<StringRef> numbersIn(const Function &F, StringRef Name) {
  SmallVector<StringRef> Numbers;
  SplitString(F.getFnAttribute(Name).getValueAsString(), Numbers);
  return Numbers;
}

void RecordWriter::writeMarks(Function &Code, const TargetHooks &T) {
  std::set<std::string> Marked;
  for (const StringRef Number : numbersIn(F, MarkedAttribute))
    Marked.insert(Number.str());
  forEachMarker(Code, [&](CallInst &Call, Marker M) {
    // A waiver or an overflow has let this local stay in memory.
    if (M == Marker::SecretLocal)
      M = Marker::SecretPointer;
    const auto *Mark =
        find_if(MarkTexts, [&](const auto &Entry) { return Entry.first == M; });
    // The back end would drop the mark of a pointer that is not used.
    if (Mark != std::end(MarkTexts) &&
        !(isPointerMarker(M) && Call.use_empty())) {
      std::string Text = Mark->second.str();
      if (const std::optional<unsigned> Number = sourceOf(Call).Declaration) {
        Text += " " + utostr(*Number);
        Marked.insert(utostr(*Number));
      }
      IRBuilder<> B(&Call);
      Call.setArgOperand(
          0, passThroughAssembly(B, T, Call.getArgOperand(0),
                                 MarkPrologue.str() + record("2b", Text), M));
    }
    removeMarker(Call);
  });
  F.addFnAttr(MarkedAttribute, join(Marked, " "));
}

void RecordWriter::writeFunction() {
  SmallVector<std::string> Records;
  const SmallVector<StringRef> Marked = numbersIn(F, MarkedAttribute);
  for (const StringRef Number : numbersIn(F, AccountsForAttribute))
    if (!is_contained(Marked, Number))
      Records.push_back(record("", "unmarked " + Number));
  for (const Rule Waived : waiversOf(F))
    Records.push_back(record("", "allow " + spell(Waived)));
  if (isWrapper(F) && overflowMode() == OverflowMode::Wiped)
    Records.push_back(record("", "allow wiped-store"));

  SetVector<const Value *> Referenced;
  for (Function &Code : *F.getParent())
    if (&Code == &F || (isWrapper(F) && functionIn(Code, OwnerAttribute) == &F))
      for (Instruction &I : instructions(Code))
        Referenced.insert_range(
            make_filter_range(I.operand_values(), IsaPred<GlobalVariable>));
  for (const Value *V : Referenced)
    if (const auto &G = *cast<GlobalVariable>(V);
        kindOf(G) && !G.isThreadLocal())
      Records.push_back(recordOfGlobal(G));

  // The operand counts the records. countMarks() adds the marks to it.
  const std::string Own = record(
      localAliasOf(F),
      "function " + F.getFnAttribute(DeclarationAttribute).getValueAsString() +
          " ${0:c}",
      /*IsFunction=*/true);
  const std::string Text = FunctionPrologue.str() + Label + "\n" +
                           join(Aliases, "") + Own + join(Records, "");
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  CallInst *Call = B.CreateCall(
      InlineAsm::get(FunctionType::get(B.getVoidTy(), B.getInt32Ty(),
                                       /*isVarArg=*/false),
                     Text, "i", /*hasSideEffects=*/true),
      B.getInt32(Records.size()));
  Call->setDoesNotThrow();
  tagAsFunctionRecord(*Call);
}

void onsoc::emitRecords(Function &F, const TargetHooks &T) {
  // A marker in dead code must not count as a mark.
  removeUnreachableBlocks(F);
  if (Function *Owner = functionIn(F, OwnerAttribute))
    return RecordWriter(*Owner).writeMarks(F, T);
  if (!hasRecords(F))
    return forEachMarker(F, [](CallInst &Call, Marker) { removeMarker(Call); });
  RecordWriter Writer(F);
  Writer.writeMarks(F, T);
  Writer.writeFunction();
}
