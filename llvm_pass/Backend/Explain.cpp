//===- Explain.cpp - What the user is told --------------------------------===//

#include "llvm_pass/Backend/Explain.h"
#include "llvm_pass/Analysis/Violations.h"
#include "llvm_pass/Backend/Wording.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Target/TargetMachine.h"
#include <set>

using namespace llvm;
using namespace onsoc;

/// How many values are searched for the field that a secret came through.
static constexpr size_t MostAncestors = 256;

namespace {

class Explainer {
public:
  Explainer(Function &F, const TargetHooks &T) : F(F), T(T), S(F) {}

  void explainSignature(const Function &Declared, const SourcePosition &Where);
  void explainAll();

private:
  const Value *variableBehind(const Value *Origin) const;
  std::string describe(const Value *Origin) const;
  std::string describeStore(const Violation &V) const;
  std::string describeLocal(const Violation &V, Instruction *&At) const;
  std::string message(const Violation &V, Instruction *&At) const;
  const Instruction *nearestField(const Violation &V) const;
  void noteField(const Violation &V);
  void noteOrigin(const Value *Origin);
  std::string remedyFor(const Violation &V, const Instruction &At) const;

  void say(Severity Level, const SourcePosition &Where, const Twine &Text) {
    report(*F.getParent(), Level, Where, Text);
  }

  Function &F;
  const TargetHooks &T;
  const Secrecy S;
  /// Each is given once for a function.
  StringSet<> Remedies;
};

} // namespace

/// The annotated thing that \p Origin is, or is read from.
const Value *Explainer::variableBehind(const Value *Origin) const {
  if (const auto *Copy = dyn_cast<AnyMemTransferInst>(Origin))
    return S.factsOf(Copy->getRawSource()).Base;
  if (const auto *Load = dyn_cast<LoadInst>(Origin))
    return S.factsOf(Load->getPointerOperand()).Base;
  return Origin;
}

std::string Explainer::describe(const Value *Origin) const {
  const std::string Name = nameOf(variableBehind(Origin));
  return Name.empty() ? "a secret" : "a secret derived from " + Name;
}

std::string Explainer::describeStore(const Violation &V) const {
  const Facts Address = S.factsOf(V.Place);
  const std::string Name = nameOf(Address.Base);
  std::string Text = describe(V.Origin) + " is stored ";
  if (const StringRef Field = fieldOf(*V.At); !Field.empty())
    Text += ("in the field '" + Field + "', ").str();
  if (Name.empty())
    return Text + "to memory that is neither output nor on-chip";
  // The marker of a secret field has the field's name.
  if (Name == "'" + fieldOf(*V.At).str() + "'")
    return Text + "which is DRAM, although it is declared secret";
  Text += (isa<GlobalVariable>(Address.Base) ? "to " : "through ") + Name;
  if (Address.Regions & SecretMemory)
    return Text + ": that is DRAM, although it is declared secret";
  return Text + ", which is neither ONSOC_OUTPUT nor ONSOC_ONCHIP";
}

/// Moves \p At to the use that keeps the local in memory, if one does.
std::string Explainer::describeLocal(const Violation &V,
                                     Instruction *&At) const {
  const auto *Local = cast<AllocaInst>(V.Place);
  const std::string Name =
      nameOf(Local).empty() ? "a temporary" : nameOf(Local);
  const std::string Subject = Name + (markerOf(*V.Origin) == Marker::SecretLocal
                                          ? " is secret"
                                          : " holds " + describe(V.Origin));
  auto LeadsThere = [&](const Value *Pointer) {
    return is_contained(S.factsOf(Pointer).Locals, Local);
  };
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (Call && (isRealCall(I) || Call->isInlineAsm()) &&
        any_of(Call->args(), LeadsThere)) {
      At = &I;
      return Subject +
             ", but must be in memory because its address is passed to " +
             (Call->isInlineAsm() ? "inline assembly" : calleeOf(I));
    }
    if (isa<StoreInst>(I) && LeadsThere(I.getOperand(0))) {
      At = &I;
      return Subject + ", but must be in memory because its address is stored";
    }
  }
  const std::optional<TypeSize> Size =
      Local->getAllocationSize(F.getDataLayout());
  if (!Size)
    return Subject + ", but its size is not a constant";
  if (*Size > registerBytes(T))
    return formatv(
        "{0}, but does not fit in registers: {1} bytes are live, and {2}",
        Subject, Size->getFixedValue(), budgetOf(T));
  return Subject + ", but is used in a way that needs it in memory";
}

std::string Explainer::message(const Violation &V, Instruction *&At) const {
  const std::string Secret = describe(V.Origin);
  const std::string Address =
      "the address of " + (nameOf(V.Origin).empty()
                               ? "a secret"
                               : "the secret " + nameOf(V.Origin));
  switch (V.What) {
  case Violation::Stored:
    return describeStore(V);
  case Violation::LeftInMemory:
    return describeLocal(V, At);
  case Violation::AddressStored:
    return Address +
           " is stored in memory that is not declared to keep it secret";
  case Violation::PassedAsState: {
    const std::string Name = nameOf(S.factsOf(V.Place).Base);
    return calleeOf(*At) + " keeps secret state in " +
           (Name.empty() ? "memory that" : Name + ", which") +
           " is not declared as state";
  }
  case Violation::Addressed: {
    const std::string Table = V.Place ? nameOf(S.factsOf(V.Place).Base) : "";
    return Secret + " decides an address" +
           (Table.empty() ? "" : " in " + Table) +
           ", which shows on the memory bus";
  }
  case Violation::Branched:
    return Secret + " decides a branch";
  case Violation::Passed:
    return Secret + " is passed to " + calleeOf(*At) +
           ", which is not declared to take it in an ONSOC_SECRET parameter";
  case Violation::PassedByAddress:
    return Address + " is passed to " + calleeOf(*At) +
           ", which is not declared to keep it secret";
  case Violation::LiveAcrossCall:
    return Secret + " is still needed after the call to " + calleeOf(*At) +
           ", which may save its register to the stack";
  case Violation::LiveInHandler:
    return Secret + " is used while an exception is handled";
  case Violation::Returned:
    return Secret + " is returned, but " + quoted(F) +
           " is declared neither ONSOC_SECRET nor ONSOC_OUTPUT";
  case Violation::AddressReturned:
    return Address + " is returned, but " + quoted(F) +
           " is not declared to keep it secret";
  }
  llvm_unreachable("every cause is handled");
}

/// The nearest secret that the offending value is computed from and that was in
/// a field, in memory or of a local.
const Instruction *Explainer::nearestField(const Violation &V) const {
  SmallSetVector<const Value *, 16> Ancestors;
  if (V.Place)
    Ancestors.insert(V.Place);
  else
    Ancestors.insert_range(V.At->operand_values());
  for (size_t Next = 0; Next < std::min(Ancestors.size(), MostAncestors);
       ++Next) {
    const auto *I = dyn_cast<Instruction>(Ancestors[Next]);
    if (!I || !S.isSecret(I))
      continue;
    const std::optional<Variable> Holder = Variable::of(*I);
    if (!fieldOf(*I).empty() || (Holder && Holder->Name.contains('.')))
      return I;
    Ancestors.insert_range(I->operand_values());
  }
  return nullptr;
}

/// What decides a branch or an address is often a counter beside the secrets.
void Explainer::noteField(const Violation &V) {
  const Instruction *Source = nearestField(V);
  if (!Source)
    return;
  const StringRef Field = fieldOf(*Source);
  const Value *Struct = variableBehind(Source);
  if (Field.empty() || !Struct || Struct == Source) {
    if (const std::optional<Variable> Holder = Variable::of(*Source))
      say(Severity::Note, positionOf(*Source),
          "the field '" + Holder->Name + "' turns secret here");
    return;
  }
  const std::string Name = nameOf(Struct);
  if (Name.empty() || Name == ("'" + Field + "'").str())
    return;
  say(Severity::Note, positionOf(*Source),
      "the field '" + Field + "' is secret because all of " + Name +
          " is; to keep it public, annotate just the other fields, with " +
          (S.factsOf(Struct).Regions & OutputMemory ? "ONSOC_STATE_FIELD"
                                                    : "ONSOC_SECRET_FIELD"));
}

/// The flag or annotation that would let \p At be; empty if there is none.
std::string Explainer::remedyFor(const Violation &V,
                                 const Instruction &At) const {
  if (V.What == Violation::Stored && !fieldOf(At).empty())
    return stateAdvice(fieldOf(At));
  if (V.What == Violation::PassedAsState)
    return "if it may stay in DRAM, make it a parameter or a field that is "
           "ONSOC_SECRET ONSOC_OUTPUT";
  const bool NeedsRoom = V.What == Violation::LeftInMemory;
  if (!NeedsRoom && (V.rule() != Rule::Call || !isa<CallBase>(At)))
    return "";
  const auto *Call = dyn_cast<CallBase>(&At);
  if (Call && isRealCall(At) && !definedCallee(*Call))
    return linkingAdvice(*Call);
  const bool HasFixedSize =
      !NeedsRoom || cast<AllocaInst>(V.Place)->isStaticAlloca();
  return HasFixedSize && V.What != Violation::LiveInHandler ? overflowAdvice(F)
                                                            : "";
}

void Explainer::noteOrigin(const Value *Origin) {
  const Value *Variable = variableBehind(Origin);
  const std::string Name = nameOf(Variable);
  const auto *I = dyn_cast<Instruction>(Origin);
  if (!I)
    say(Severity::Note, positionOf(F),
        "the secret comes from the parameter " + Name + " of " + quoted(F));
  else if (isRealCall(*I) && !isa<IntrinsicInst>(I))
    say(Severity::Note, positionOf(*I),
        "the secret comes from this call to " + calleeOf(*I));
  else if (Variable != Origin)
    say(Severity::Note, positionOf(*I),
        "the secret is read " + (Name.empty() ? "" : "from " + Name + " ") +
            "here");
  else
    say(Severity::Note, positionOf(*I),
        "the secret comes from " + (Name.empty() ? "" : Name + " ") + "here");
}

void Explainer::explainSignature(const Function &Declared,
                                 const SourcePosition &Where) {
  if (!Convention::describes(Declared))
    return say(
        Severity::Error, Where,
        quoted(Declared) +
            " cannot be confined: its calling convention is not the C one");
  const Signature Kinds = Signature::of(Declared);
  const Convention C = T.convention(Declared);
  const SmallVector<Place> Places = C.placeArguments(Declared);
  auto NoteSplit = [&](Type *Ty) {
    if (C.SplitsVectors && any_of(leavesOf(Ty), IsaPred<VectorType>))
      say(Severity::Note, Where,
          "this CPU has no vector registers, so each element of a vector is "
          "passed in a register of its own; pass a pointer to it, or make the "
          "function an unannotated static helper");
  };
  for (auto [A, Position] : zip(Declared.args(), Places))
    if (Kinds.argument(A.getArgNo()) == Kind::Secret && Position.isOnStack()) {
      say(Severity::Error, Where,
          "the secret parameter " +
              (nameOf(&A).empty() ? "" : nameOf(&A) + " ") + "of " +
              quoted(Declared) +
              " would be passed on the stack; make it an earlier parameter, or "
              "pass a pointer [store]");
      NoteSplit(A.getType());
    }
  if (Kinds.Result != Kind::Public && C.placeResult(Declared).isOnStack()) {
    say(Severity::Error, Where,
        "the result of " + quoted(Declared) +
            " would be returned in memory; store it through an ONSOC_OUTPUT "
            "pointer [store]");
    NoteSplit(Declared.getReturnType());
  }
}

void Explainer::explainAll() {
  if (!isSubroutine(F))
    explainSignature(F, positionOf(F));
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (const Function *Callee = Call->getCalledFunction();
          Callee && Callee->isDeclaration() && isAnnotated(*Callee))
        explainSignature(*Callee, positionOf(I));

  // Unrolling repeats a line's fault many times.
  std::set<std::tuple<std::string, unsigned, Rule>> Reported;
  for (const Violation &V : findViolations(F, S)) {
    Instruction *At = V.At;
    const std::string Text = message(V, At);
    // Clang merges several returns into one, at the closing brace.
    const bool IsMerged = V.What == Violation::Returned &&
                          At->getOperand(0)->getName().starts_with("retval");
    const SourcePosition Where = IsMerged ? positionOf(F) : positionOf(*At);
    if (isWaived(F, V.rule()) ||
        !Reported.emplace(Where.File, Where.Line, V.rule()).second)
      continue;
    say(Severity::Error, Where, Text + " [" + spell(V.rule()) + "]");
    noteInlining(*At);
    if (V.Origin && V.What != Violation::PassedAsState)
      noteOrigin(V.Origin);
    if (V.What == Violation::Branched || V.What == Violation::Addressed)
      noteField(V);
    if (const std::string Remedy = remedyFor(V, *At);
        !Remedy.empty() && Remedies.insert(Remedy).second)
      say(Severity::Note, Where, Remedy);
  }
}

void onsoc::explainViolations(Function &F, const TargetMachine &TM) {
  if (const std::unique_ptr<TargetHooks> T = TargetHooks::create(F, TM))
    return Explainer(F, *T).explainAll();
  report(
      *F.getParent(), Severity::Error, positionOf(F),
      quoted(F) + " cannot be confined for " + TM.getTargetTriple().str() +
          ": onsoc supports x86-64, AArch64, ARMv7-A, Cortex-M with Thumb-2, "
          "and RV64 with the ABI lp64 or lp64d, little-endian and ELF");
}
