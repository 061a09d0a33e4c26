//===- Declarations.cpp - What the programmer declared --------------------===//

#include "llvm_pass/Declare/Declarations.h"
#include "abi/AnnotationSection.h"
#include "llvm_pass/Declare/Prototype.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Declared.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/PointerSlot.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm_pass/Link/IndirectCalls.h"
#include "llvm_pass/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace onsoc;

/// A function that is shielded comes from bitcode, with its declarations.
static bool hasFreshBody(const Function &F) {
  return !F.isDeclaration() && !isShielded(F);
}

/// Whether nothing is read through \p Pointer here: it is only written to, or
/// handed to a function or a pointer that was declared to take it.
static bool isOnlyHandedOn(const Instruction &Pointer) {
  return Pointer.hasMetadata(PointerSlotMetadata) ||
         all_of(Pointer.uses(), [](const Use &U) {
           const User *Use = U.getUser();
           std::optional<Marker> M = markerOf(*Use);
           if (isa<GetElementPtrInst>(Use) || (M && isPointerMarker(*M)))
             return isOnlyHandedOn(*cast<Instruction>(Use));
           if (isa<StoreInst>(Use))
             return U.getOperandNo() == StoreInst::getPointerOperandIndex();
           if (isa<AnyMemIntrinsic>(Use))
             return U.getOperandNo() == 0;
           const auto *Call = dyn_cast<CallBase>(Use);
           return Call && isPointerKind(Signature::ofCallee(*Call).argument(
                              U.getOperandNo()));
         });
}

static bool needsConfinement(const Instruction &I) {
  if (std::optional<Marker> M = markerOf(I))
    return !(isPointerMarker(*M) || M == Marker::SecretFields) ||
           !isOnlyHandedOn(I);
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return false;
  const Signature Callee = Signature::ofCallee(*Call);
  return Callee.Result == Kind::Secret || Callee.IrqsOff;
}

/// Folding can make a direct call of any function that \p F names, even through
/// a constant table, and so can promoting a call through a pointer.
static SmallVector<Function *> functionsNamedBy(Function &F) {
  SetVector<Constant *> Named;
  auto AddOperands = [&](User &U) {
    for (Value *Operand : U.operands())
      if (isa<Constant>(Operand) && !isa<ConstantData>(Operand))
        Named.insert(cast<Constant>(Operand));
  };
  for (Instruction &I : instructions(F)) {
    AddOperands(I);
    Named.insert_range(notedTargetsOf(I));
  }
  SmallVector<Function *> Found;
  for (size_t Next = 0; Next < Named.size(); ++Next) {
    const auto *Variable = dyn_cast<GlobalVariable>(Named[Next]);
    if (auto *Callee = dyn_cast<Function>(Named[Next]))
      Found.push_back(Callee);
    else if (!Variable || Variable->isConstant())
      AddOperands(*Named[Next]);
  }
  return Found;
}

/// Selects the functions that have annotations, or may gain some by inlining.
void Declarations::selectFunctions(Module &M) {
  DenseMap<Function *, SmallVector<Function *>> Callers;
  SetVector<Function *> Selected;
  for (Function &F : M) {
    if (isAnnotated(F))
      Selected.insert(&F);
    if (!hasFreshBody(F))
      continue;
    if (any_of(instructions(F), [](const Instruction &I) {
          return markerOf(I) || needsConfinement(I);
        }))
      Selected.insert(&F);
    for (Function *Callee : functionsNamedBy(F))
      Callers[Callee].push_back(&F);
  }
  for (size_t Next = 0; Next < Selected.size(); ++Next)
    if (hasFreshBody(*Selected[Next]))
      Selected.insert_range(Callers[Selected[Next]]);

  for (auto [Number, F] : enumerate(Selected)) {
    DeclaredFunction &Declared = Functions[F];
    Declared.Number = Number;
    Declared.IsConfined =
        hasFreshBody(*F) &&
        (isAnnotated(*F) || any_of(instructions(*F), needsConfinement));
  }
  for (Function *Callee : Selected)
    for (Function *Caller : Callers[Callee])
      if (Caller != Callee && Selected.contains(Caller))
        Functions[Caller].Callees.insert(Callee);
}

unsigned Declarations::declareValue(Kind K, const Twine &Description) {
  const auto [Entry, IsNew] = ValueNumbers.try_emplace(
      (spell(K == Kind::Output ? Kind::Public : K) + " " + Description).str(),
      Functions.size() + Values.size());
  if (IsNew)
    Values.push_back(Entry->first());
  return Entry->second;
}

/// The file has no directory, so that the object is the same wherever it is
/// built.
static std::string placeOf(const Instruction &I) {
  const DILocation *Where = I.getDebugLoc();
  if (!Where || !Where->getLine())
    return "in " + quoted(*I.getFunction());
  return formatv("at {0}:{1}", sys::path::filename(Where->getFilename()),
                 Where->getLine());
}

static Attribute numberAttribute(const Value &On, StringRef Name,
                                 unsigned Number) {
  return Attribute::get(On.getContext(), Name, utostr(Number));
}

void Declarations::declareMarker(CallInst &Call, DeclaredFunction &Holder) {
  auto Declare = [&](StringRef Name, Kind K, const Twine &Description) {
    const unsigned Number = declareValue(K, Description);
    Holder.Values.insert(Number);
    Call.addFnAttr(numberAttribute(Call, Name, Number));
  };
  const Marker M = *markerOf(Call);
  const Kind K = kindOf(M);
  const std::string Name = ("'" + noteOf(Call) + "'").str();
  if (M == Marker::SecretFields)
    Declare(DeclarationAttribute, K,
            "the bytes " + noteOf(Call) + " of a struct");
  else if (noteOf(Call).empty())
    Declare(DeclarationAttribute, K,
            (isPointerKind(K) ? "the pointer " : "the value ") + placeOf(Call));
  // All uses of a field or global are one value, so that their markers merge.
  else if (isPointerKind(K))
    Declare(DeclarationAttribute, K, Name);
  else
    Declare(DeclarationAttribute, K, Name + " " + placeOf(Call));

  if (Call.hasMetadata(PointerSlotMetadata))
    Declare(HandOverAttribute, Kind::Public,
            "the address that is stored in " + Name + " " + placeOf(Call));
}

void Declarations::declareBoundary(Function &F, DeclaredFunction &Declared) {
  auto Declare = [&](Kind K, const Twine &Part) {
    const unsigned Number = declareValue(K, Part + " of " + quoted(F));
    Declared.Boundary.insert(Number);
    return numberAttribute(F, DeclarationAttribute, Number);
  };
  const Signature Kinds = Signature::of(F);
  for (auto [A, P, Position] :
       zip_equal(F.args(), Kinds.Parameters, sourcePositionsOf(F)))
    if (P.K != Kind::Public && P.Ranges.empty())
      A.addAttr(Declare(P.K, Position ? "argument " + utostr(Position)
                                      : "the result"));
  if (Kinds.Result != Kind::Public)
    F.addRetAttr(Declare(Kinds.Result, "the result"));
}

static StringRef linkageOf(const GlobalValue &G) {
  if (G.isDeclarationForLinker())
    return "extern";
  if (G.hasLocalLinkage())
    return "local";
  return G.hasExactDefinition() ? "global" : "weak";
}

static StringRef symbolOf(const GlobalValue &G) {
  return GlobalValue::dropLLVMManglingEscape(G.getName());
}

static std::string declareGlobal(const GlobalVariable &G) {
  Type *Ty = G.getValueType();
  const uint64_t Size =
      Ty->isSized() ? G.getDataLayout().getTypeAllocSize(Ty).getFixedValue()
                    : 0;
  return formatv("global {0} {1} {2} {3}", linkageOf(G), Size,
                 spell(*kindOf(G)), symbolOf(G));
}

static std::string listOf(ArrayRef<unsigned> Numbers) {
  return join(map_range(Numbers, [](unsigned N) { return utostr(N); }), " ");
}

/// Appends the unit that holds \p Lines, and returns its label.
static std::string appendUnit(Module &M, ArrayRef<std::string> Lines) {
  const std::string Text = join(Lines, StringRef("\0", 1)) + '\0';
  // Modules can be linked as bitcode, so each needs a label of its own.
  std::string Label = ".Lonsoc.unit." + utohexstr(xxh3_64bits(Text));
  std::string Assembly;
  raw_string_ostream Out(Assembly);
  Out << ".pushsection " << abi::DeclarationSection << ",\"a\",%progbits\n"
      << Label << ":\n.ascii \"" << abi::Magic << "\"\n.4byte "
      << abi::FormatVersion << ", " << Text.size() << ", "
      << crc32(arrayRefFromStringRef(Text)) << '\n';
  for (const std::string &Line : Lines)
    (Out << ".asciz \"").write_escaped(Line) << "\"\n";
  Out << ".popsection\n";
  // The back end refuses other object formats, and says why.
  if (M.getTargetTriple().isOSBinFormatELF())
    M.appendModuleInlineAsm(Assembly);
  return Label;
}

void Declarations::write(Module &M, FunctionAnalysisManager &FAM) {
  SmallVector<std::string> Lines;
  if (compilingForKernel())
    Lines.emplace_back("kernel");
  for (const auto &[F, Declared] : Functions) {
    Lines.push_back(formatv("function {0} {1} {2}", Declared.Number,
                            linkageOf(*F), symbolOf(*F)));
    if (Declared.IsConfined)
      Lines.emplace_back("confined");
    if (isAnnotated(*F))
      append_range(Lines,
                   declarePrototype(*F, FAM.getResult<TargetIRAnalysis>(*F)));
    SmallVector<unsigned> Uses(Declared.Values.getArrayRef());
    for (Function *Callee : Declared.Callees)
      Uses.push_back(Functions[Callee].Number);
    if (!Uses.empty())
      Lines.push_back("uses " + listOf(Uses));
    if (!Declared.Boundary.empty())
      Lines.push_back("boundary " + listOf(Declared.Boundary.getArrayRef()));
  }
  for (const StringRef Value : Values)
    Lines.push_back(formatv("value {0} {1}", ValueNumbers.at(Value), Value));
  for (const GlobalVariable &G : M.globals())
    if (kindOf(G) && !G.isThreadLocal())
      Lines.push_back(declareGlobal(G));
  Label = appendUnit(M, Lines);
}

Declarations::Declarations(Module &M, FunctionAnalysisManager &FAM) {
  selectFunctions(M);
  if (none_of(make_second_range(Functions),
              std::mem_fn(&DeclaredFunction::IsConfined)))
    return;
  for (auto &Entry : Functions) {
    Function &F = *Entry.first;
    if (!hasFreshBody(F))
      continue;
    forEachMarker(
        F, [&](CallInst &Call, Marker) { declareMarker(Call, Entry.second); });
    if (isAnnotated(F) && !F.use_empty())
      declareBoundary(F, Entry.second);
    // A wrapper declassifies it before it gives the on-chip stack back.
    if (overflowMode() == OverflowMode::OnChip &&
        Signature::of(F).Result == Kind::Output) {
      const unsigned Number =
          declareValue(Kind::Output, "the result of " + quoted(F));
      Entry.second.Values.insert(Number);
      F.addRetAttr(numberAttribute(F, DeclarationAttribute, Number));
    }
  }
  write(M, FAM);
}

bool Declarations::isConfined(Function &F) const {
  const auto *Found = Functions.find(&F);
  return Found != Functions.end() && Found->second.IsConfined;
}

std::string Declarations::accountedBy(Function &F,
                                      ArrayRef<Function *> Inlined) const {
  SetVector<unsigned> Accounted;
  auto AddBody = [&](const DeclaredFunction &Body) {
    Accounted.insert_range(Body.Values);
    for (Function *Callee : Body.Callees)
      if (Callee != &F && hasFreshBody(*Callee) &&
          !is_contained(Inlined, Callee))
        Accounted.insert(Functions.find(Callee)->second.Number);
  };
  AddBody(Functions.find(&F)->second);
  for (Function *Helper : Inlined)
    if (const auto *Found = Functions.find(Helper); Found != Functions.end()) {
      AddBody(Found->second);
      Accounted.insert_range(Found->second.Boundary);
    }
  return listOf(Accounted.getArrayRef());
}

void Declarations::bind(Function &F, ArrayRef<Function *> Inlined) const {
  F.addFnAttr(numberAttribute(F, DeclarationAttribute,
                              Functions.find(&F)->second.Number));
  F.addFnAttr(UnitAttribute, Label);
  F.addFnAttr(AccountsForAttribute, accountedBy(F, Inlined));
}
