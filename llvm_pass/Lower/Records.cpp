//===- Records.cpp - The annotation section -------------------------------===//
//
// Records are written by inline assembly, so that a mark names the register
// that the allocator chose, and -S output assembles to the same object.
//
//===----------------------------------------------------------------------===//

#include "abi/AnnotationSection.h"
#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Options.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace onsoc;

static constexpr StringLiteral MarkPrologue = "1: nop\n";
static constexpr StringLiteral RecordPrologue = ".pushsection ";
static constexpr std::pair<Marker, StringLiteral> MarkTexts[] = {
    {Marker::Secret, "mark secret $0"},
    {Marker::Declassify, "mark public $0"},
    {Marker::SecretPointer, "mark secret* $0"},
    {Marker::OutputPointer, "mark output* $0"},
    {Marker::OnChipPointer, "mark onchip* $0"}};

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

/// One record in the section that goes with \p F.
static std::string record(const Function &F, const Twine &Address,
                          const Twine &Text) {
  const bool Is64Bit = F.getDataLayout().getPointerSize() == 8;
  return (RecordPrologue + abi::AnnotationSection + ",\"o?\",%progbits," +
          addressOf(F) + "\n.ascii \"" + abi::RecordMagic + "\"\n.4byte " +
          Twine(abi::FormatVersion) + (Is64Bit ? "\n.8byte " : "\n.4byte ") +
          Address + (Is64Bit ? "" : ", 0") + "\n.asciz \"" + Text +
          "\"\n.popsection\n")
      .str();
}

static std::string spellPlace(const Place &P, bool WithSizes) {
  if (P.isOnStack())
    return "@stack+" + std::to_string(P.StackOffset);
  auto Spell = [&](const Place::Part &Part) {
    return Part.Register + (WithSizes ? ":" + std::to_string(Part.Bytes) : "");
  };
  return "@" + join(map_range(P.Parts, Spell), "+");
}

static std::string entryOf(const Function &F, const TargetHooks &T) {
  const Signature Declared = Signature::of(F);
  const Convention C = T.convention(F);
  const SmallVector<Place> Places = C.placeArguments(F);
  SmallVector<std::string> Arguments;
  for (auto [P, Where] : zip(Declared.Parameters, Places))
    if (P.K != Kind::Public)
      Arguments.push_back(spell(P.K).str() + spell(P.Ranges) +
                          spellPlace(Where, false));

  std::string Entry = symbolOf(F) + "(" + join(Arguments, ", ") + ")";
  // Only the result's own bytes are declassified, not the rest of its register.
  if (Declared.Result != Kind::Public)
    Entry += " -> " + spell(Declared.Result).str() +
             spellPlace(C.placeResult(F), Declared.Result == Kind::Output);
  return Declared.IrqsOff ? Entry + " irqs-off" : Entry;
}

static std::string recordOfGlobal(const Function &F, const GlobalVariable &G) {
  const uint64_t Size =
      G.getValueType()->isSized()
          ? F.getDataLayout().getTypeAllocSize(G.getValueType()).getFixedValue()
          : 0;
  return record(F, G.isDeclarationForLinker() ? "0" : addressOf(G),
                "global " + symbolOf(G) + " " + Twine(Size) + " " +
                    spell(*kindOf(G)));
}

static std::string recordsOf(Function &F, const TargetHooks &T) {
  std::string Records = record(F, addressOf(F), "function " + entryOf(F, T));
  if (const SmallVector<Rule> Waived = waiversOf(F); !Waived.empty())
    Records += record(
        F, addressOf(F),
        "allow " +
            join(map_range(Waived, [](Rule R) { return spell(R); }), ","));

  SetVector<const Value *> Referenced;
  for (Instruction &I : instructions(F))
    Referenced.insert_range(
        make_filter_range(I.operand_values(), IsaPred<GlobalValue>));
  for (const Value *V : Referenced) {
    if (const auto *Callee = dyn_cast<Function>(V);
        Callee && isAnnotated(*Callee) && !Callee->hasExactDefinition())
      Records += record(F, "0", "extern " + entryOf(*Callee, T));
    if (const auto *G = dyn_cast<GlobalVariable>(V);
        G && kindOf(*G) && !G->isThreadLocal())
      Records += recordOfGlobal(F, *G);
  }
  return Records;
}

void onsoc::emitRecords(Function &F, const TargetHooks &T) {
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  B.CreateCall(InlineAsm::get(FunctionType::get(B.getVoidTy(), false),
                              recordsOf(F, T), "",
                              /*hasSideEffects=*/true))
      ->setDoesNotThrow();

  forEachMarker(F, [&](CallInst &Call, Marker M) {
    // A waiver has let this local stay in memory.
    if (M == Marker::SecretLocal)
      M = Marker::SecretPointer;
    const auto *Mark =
        find_if(MarkTexts, [&](const auto &Entry) { return Entry.first == M; });
    B.SetInsertPoint(&Call);
    if (Mark != std::end(MarkTexts))
      Call.setArgOperand(
          0, passThroughAssembly(
                 B, T, Call.getArgOperand(0),
                 MarkPrologue.str() + record(F, "1b", Mark->second), M));
    removeMarker(Call);
  });
}

std::optional<Marker> onsoc::markOf(StringRef Text) {
  if (Text.starts_with(MarkPrologue))
    for (auto [M, Words] : MarkTexts)
      if (Text.contains(Words))
        return M;
  return std::nullopt;
}

bool onsoc::isRecord(StringRef Text) {
  return Text.consume_front(RecordPrologue) &&
         Text.starts_with(abi::AnnotationSection);
}
