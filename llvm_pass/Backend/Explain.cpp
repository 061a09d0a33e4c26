//===- Explain.cpp - What the user is told --------------------------------===//

#include "llvm_pass/Backend/Explain.h"
#include "llvm_pass/Analysis/Violations.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Target/TargetMachine.h"
#include <set>

using namespace llvm;
using namespace onsoc;

/// The variable that \p V is or was made from, in quotes; empty if not known.
static std::string nameOf(const Value *V) {
  StringRef Name;
  if (V && markerOf(*V))
    Name = noteOf(*cast<CallInst>(V));
  else if (isa_and_present<Argument, AllocaInst, GlobalVariable>(V))
    Name = V->getName();
  // LLVM adds suffixes such as ".coerce0" and ".i12".
  Name = isa_and_present<GlobalVariable>(V) ? Name : Name.split('.').first;
  return Name.empty() ? "" : "'" + demangle(Name) + "'";
}

static std::string calleeOf(const Value &Call) {
  const Function *Callee = cast<CallBase>(Call).getCalledFunction();
  return Callee ? quoted(*Callee) : "a function pointer";
}

static std::string budgetOf(const TargetHooks &T) {
  return formatv(
      "{0} are available ({1} in general registers, {2} in vector registers)",
      T.generalBytes() + T.vectorBytes(), T.generalBytes(), T.vectorBytes());
}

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
  void noteOrigin(const Value *Origin);

  void say(Severity Level, const SourcePosition &Where, const Twine &Text) {
    report(*F.getParent(), Level, Where, Text);
  }

  Function &F;
  const TargetHooks &T;
  const Secrecy S;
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
  if (Name.empty())
    return Text + "to memory that is neither output nor on-chip";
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
  if (*Size > T.generalBytes() + T.vectorBytes())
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
  for (auto [A, Position] : zip(Declared.args(), Places))
    if (Kinds.argument(A.getArgNo()) == Kind::Secret && Position.isOnStack())
      say(Severity::Error, Where,
          "the secret parameter " +
              (nameOf(&A).empty() ? "" : nameOf(&A) + " ") + "of " +
              quoted(Declared) +
              " would be passed on the stack; make it an earlier parameter, or "
              "pass a pointer [store]");
  if (Kinds.Result != Kind::Public && C.placeResult(Declared).isOnStack())
    say(Severity::Error, Where,
        "the result of " + quoted(Declared) +
            " does not fit in registers [store]");
}

void Explainer::explainAll() {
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
    if (V.Origin)
      noteOrigin(V.Origin);
  }
}

void onsoc::explainViolations(Function &F, const TargetMachine &TM) {
  if (const std::unique_ptr<TargetHooks> T = TargetHooks::create(F, TM))
    return Explainer(F, *T).explainAll();
  report(*F.getParent(), Severity::Error, positionOf(F),
         quoted(F) + " cannot be confined for " + TM.getTargetTriple().str() +
             ": onsoc supports x86-64, AArch64 and ARMv7-A, little-endian and "
             "ELF");
}

void onsoc::explainOverflow(const Job &J, const TargetMachine &TM) {
  Function &F = *J.F;
  Module &M = *F.getParent();
  const std::unique_ptr<TargetHooks> T = TargetHooks::create(F, TM);
  report(M, Severity::Error, positionOf(F),
         formatv("the secrets of {0} do not fit in registers: {1} bytes are "
                 "live at once, and {2} [store]",
                 quoted(F), J.LiveBytes, budgetOf(*T)));
  if (J.LiveBytes <= T->generalBytes() + T->vectorBytes())
    report(M, Severity::Note, positionOf(F),
           "addresses and temporaries need some of those, a value takes a "
           "whole general register, "
           "and few vectors fit outside the vector registers");
  if (J.Outcome.Overflow)
    report(M, Severity::Note, positionOf(J.Outcome.Overflow.get(), F),
           "the registers run out here");
}

static std::optional<SourcePosition> parsePosition(StringRef Text) {
  auto [FileAndLine, Column] = Text.rsplit(':');
  auto [File, Line] = FileAndLine.rsplit(':');
  SourcePosition Where{File.str()};
  if (Line.getAsInteger(10, Where.Line) ||
      Column.getAsInteger(10, Where.Column) || !Where.Line)
    return std::nullopt;
  return Where;
}

void onsoc::explainObjection(Module &M, const Objection &O, const Job *J) {
  const StringRef Fault =
      StringSwitch<StringRef>(O.Rule)
          .Case("store", "the code for this stores a secret to memory")
          .Case("address", "in the code for this, a secret decides an address")
          .Case("branch", "in the code for this, a secret decides a branch")
          .Case("call", "a secret is in a register when this calls other code")
          .Case("residue", "a secret is left in a register on return")
          .Case("interrupts",
                "a secret is in a register while interrupts may be on")
          .Case("scratch", "an output is used as working space; keep the "
                           "intermediate value in a local")
          .Default("the code for this cannot be proved");
  const SourcePosition Function = J ? positionOf(*J->F) : SourcePosition{};
  report(M, Severity::Error, parsePosition(O.Source).value_or(Function),
         Fault + (O.Rule.empty() ? "" : " [" + O.Rule + "]"));
  report(M, Severity::Note, Function,
         "onsoc-verify does not prove " + (J ? quoted(*J->F) : O.Symbol) +
             ": " + O.Detail);
}

void onsoc::remarkOnBudget(const Job &J, const TargetMachine &TM) {
  const Function &F = *J.F;
  OptimizationRemark Remark("onsoc", "Confined", &F);
  if (!Remark.isEnabled() && !F.getContext().getLLVMRemarkStreamer())
    return;
  using Field = DiagnosticInfoOptimizationBase::Argument;
  Remark << "confined " << quoted(F) << ": ";
  if (J.Depth)
    Remark << "it overflows by " << Field("OverflowBytes", J.Depth) << " bytes";
  else
    Remark << Field("LiveBytes", J.LiveBytes)
           << " bytes of secrets are live at once, and "
           << budgetOf(*TargetHooks::create(F, TM));
  if (J.Outcome.Bytes)
    Remark << "; " << Field("ParkedBytes", J.Outcome.Bytes)
           << " bytes are parked in "
           << Field("ParkingRegisters", J.Outcome.Registers)
           << " vector registers";
  F.getContext().diagnose(Remark);
}
