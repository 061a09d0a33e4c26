//===- Plan.cpp - What to try next for each function ----------------------===//

#include "llvm_pass/Backend/Plan.h"
#include "llvm_pass/Analysis/SecretLiveness.h"
#include "llvm_pass/Backend/Explain.h"
#include "llvm_pass/Backend/Wording.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Abandoned.h"
#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm_pass/IR/Signature.h"
#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Options.h"
#include "llvm_pass/Overflow/Overflow.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm_pass/Trace.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace onsoc;

/// From the fastest code to the least demanding.
static ArrayRef<Strategy> strategiesFor(Function &F) {
  constexpr unsigned Strict = Strategy::KeepOrder | Strategy::Pin;
  static constexpr Strategy General[] = {
      {},
      {Strategy::KeepOrder},
      {Strict},
      {Strict | Strategy::Thrift},
      {Strict | Strategy::Fence},
      {Strict | Strategy::Fence | Strategy::Thrift}};
  if (!staysInRegisters(F) || isWrapper(F))
    return ArrayRef(General).take_front();
  // Caller and subroutine share the registers, and scheduling takes more of
  // them.
  if (isSubroutine(F) || !subroutineCallsIn(F).empty())
    return ArrayRef(General).drop_front();
  return F.hasFnAttribute(ScheduledAttribute) ? ArrayRef(General).slice(1, 2)
                                              : General;
}

/// Moves \p J on to its next strategy, if it has one.
static bool escalate(Job &J) {
  if (J.Strategies.size() == 1)
    return false;
  J.Strategies = J.Strategies.drop_front();
  return true;
}

/// Lets the secrets of \p J spill, if that is allowed and has not been tried.
static bool resortToSpills(Job &J) {
  static constexpr Strategy Plain{Strategy::Spill},
      InOrder{Strategy::Spill | Strategy::KeepOrder};
  if (isSubroutine(*J.F) || !isWaived(*J.F, Rule::Store) ||
      J.uses(Strategy::Spill))
    return false;
  J.Strategies = J.F->hasFnAttribute(ScheduledAttribute) ? InOrder : Plain;
  return true;
}

/// A length that has no limit could take an address round to an earlier one.
static bool resortToLimits(Job &J) {
  bool Changed = askToLimitRemainders(*J.F);
  for (Function *Callee : subroutinesOf(*J.F))
    Changed |= askToLimitRemainders(*Callee);
  return Changed;
}

/// With a stack to fall back on, a long search is not worth its time.
static bool isTooLargeToInline(Function &F) {
  constexpr uint64_t LargestTrial = 8000;
  return mayOverflow(F) && expandedSize(F) > LargestTrial;
}

/// Whether \p F keeps so much across a call that the subroutine has no room,
/// even if reordering halves what that needs.
static bool crowdsOutSubroutine(Function &F, const TargetHooks &T) {
  const auto Kept = SecretLiveness(F, Secrecy(F)).bytesAcrossSubroutines();
  return any_of(subroutinesOf(F), [&](Function *Callee) {
    const unsigned Own = SecretLiveness(*Callee, Secrecy(*Callee)).peakBytes();
    return Kept.lookup(Callee) + Own / 2 > T.generalBytes() + T.vectorBytes();
  });
}

static bool hasChanceInRegisters(Function &F, const TargetHooks &T) {
  return whyAbandoned(F).empty() && isWorthTryingInRegisters(F, T) &&
         !(isTooLargeToInline(F) && crowdsOutSubroutine(F, T));
}

/// Starts \p J afresh, with its subroutines inlined, if it has any.
static bool resortToInlining(Job &J) {
  if (isSubroutine(*J.F) || isTooLargeToInline(*J.F) ||
      !inlineSubroutines(*J.F))
    return false;
  trace("retry") << J.symbol() << " inlines its subroutines\n";
  static constexpr Strategy Extremes[] = {
      {}, {Strategy::KeepOrder | Strategy::Pin | Strategy::Thrift}};
  // A sealed stack is slow enough for every strategy to be worth a try.
  const bool HasFastFallback =
      mayOverflow(*J.F) && overflowMode() != OverflowMode::Sealed;
  J.Strategies = HasFastFallback ? ArrayRef(Extremes) : strategiesFor(*J.F);
  J.Outcome.Fits = false;
  J.IsUntried = true;
  return true;
}

static SetVector<Function *> callersOf(Function &F) {
  SetVector<Function *> Callers;
  for (User *U : F.users())
    if (auto *Call = dyn_cast<CallBase>(U))
      Callers.insert(Call->getFunction());
  return Callers;
}

Plan::Plan(Module &M, TargetMachine &TM) : M(M), TM(TM) {
  for (Function &F : M)
    if (isShielded(F) && !isTemplate(F))
      Jobs.emplace_back(F, strategiesFor(F));
}

Job *Plan::jobNamed(StringRef Symbol) {
  Job *Found =
      find_if(Jobs, [&](const Job &J) { return J.symbol() == Symbol; });
  return Found == Jobs.end() ? nullptr : Found;
}

void Plan::screen(Job &J) {
  const unsigned Before = errorCount(M);
  if (isWrapper(*J.F) && overflowMode() == OverflowMode::Sealed &&
      !TargetHooks::create(*J.F, TM)->sealing())
    report(M, Severity::Error, positionOf(*J.F),
           "the secrets of " + quoted(*J.F) +
               " do not fit in registers, and -fonsoc-overflow=sealed needs "
               "x86-64 or AArch64, with its vector registers [store]");
  else if (const StringRef Why = whyAbandoned(*J.F);
           J.F->hasFnAttribute(ObstacleAttribute) &&
           (isWrapper(*J.F) || !Why.empty()))
    report(M, Severity::Error, positionOf(*J.F),
           "the secrets of " + quoted(*J.F) + " do not fit in registers, and " +
               overflowAdvice(*J.F) + " [store]");
  else if (Why.empty() || isWrapper(*J.F))
    explainViolations(*J.F, TM);
  else
    report(M, Severity::Error, positionOf(*J.F), Why);
  J.IsRefused = errorCount(M) != Before;
}

void Plan::screen() {
  for (Job &J : Jobs)
    if (const auto T = TargetHooks::create(*J.F, TM);
        T && mayOverflow(*J.F) && !hasChanceInRegisters(*J.F, *T))
      resortToOverflow(J);
  makeWrappers();
  for (Job &J : Jobs)
    if (!isWrapper(*J.F) &&
        (staysInRegisters(*J.F) || !TargetHooks::create(*J.F, TM)))
      screen(J);
  for (Job &J : Jobs)
    if (isSubroutine(*J.F) && !J.IsRefused &&
        !interfaceFits(*J.F, *TargetHooks::create(*J.F, TM)) && !dissolve(J)) {
      explainOverflow(J, TM);
      J.IsRefused = true;
    }
  makeWrappers();
}

bool Plan::resortToOverflow(Job &J) {
  if (!mayOverflow(*J.F))
    return false;
  J.Outcome.Fits = true;
  Overflowing.insert(J.F);
  return true;
}

/// Takes them together, so that they share the copies of their helpers.
void Plan::makeWrappers() {
  if (!Overflowing.empty())
    for (Function *Copy : overflow(Overflowing.getArrayRef(), TM))
      Jobs.emplace_back(*Copy, strategiesFor(*Copy));
  for (Job &J : Jobs)
    if (Overflowing.remove(J.F)) {
      J = Job(*J.F, strategiesFor(*J.F));
      screen(J);
    }
  tidyHelpers();
}

void Plan::explainDepths() {
  // The verifier follows no more.
  constexpr uint64_t DeepestSealed = 256 << 10;
  for (Job &J : Jobs)
    if (overflowMode() == OverflowMode::Sealed && J.Depth > DeepestSealed &&
        !std::exchange(J.IsRefused, true))
      report(M, Severity::Error, positionOf(*J.F),
             quoted(*J.F) + " overflows by " + Twine(J.Depth) +
                 " bytes, and a sealed stack holds at most 256 KiB [store]");
    else if (!J.DepthError.empty() && !std::exchange(J.IsRefused, true))
      report(M, Severity::Error, positionOf(*J.F),
             "the secrets of " + quoted(*J.F) +
                 " do not fit in registers, and " + J.DepthError + " [store]");
}

bool Plan::allFit() const {
  return all_of(Jobs,
                [](const Job &J) { return J.IsRefused || J.Outcome.Fits; });
}

/// A function is not compiled until its subroutines fit.
bool Plan::awaitsSubroutine(const Job &J) {
  return any_of(subroutinesOf(*J.F), [&](const Function *F) {
    return !jobNamed(F->getName())->Outcome.Fits;
  });
}

/// Has every caller do without \p J, if it is a subroutine and they all can.
bool Plan::dissolve(Job &J) {
  if (!isSubroutine(*J.F))
    return false;
  for (Job &Caller : Jobs) {
    if (isSubroutine(*Caller.F))
      continue;
    // Each round inlines one level of calls.
    while (!Overflowing.contains(Caller.F) &&
           is_contained(subroutinesOf(*Caller.F), J.F))
      if (!resortToInlining(Caller) && !resortToOverflow(Caller))
        return false;
  }
  return true;
}

/// Erases the subroutines and copies that nothing calls, and refuses the
/// callers of the refused.
void Plan::tidyHelpers() {
  auto IsUnused = [](const Job &J) {
    return (isSubroutine(*J.F) || isCopy(*J.F)) && callersOf(*J.F).empty();
  };
  for (Job *J; (J = find_if(Jobs, IsUnused)) != Jobs.end(); Jobs.erase(J)) {
    removeFromUsedLists(M, [&](const Constant *C) { return C == J->F; });
    J->F->removeDeadConstantUsers();
    J->F->eraseFromParent();
  }
  for (Job &J : Jobs)
    J.IsRefused |= any_of(subroutinesOf(*J.F), [&](const Function *F) {
      return jobNamed(F->getName())->IsRefused;
    });
}

void Plan::answerMisfits() {
  for (Job &J : Jobs)
    if (!J.IsRefused && !J.Outcome.Fits && !J.IsUntried &&
        !awaitsSubroutine(J) && !escalate(J) && !resortToInlining(J) &&
        !dissolve(J) && !resortToSpills(J) && !resortToOverflow(J)) {
      explainOverflow(J, TM);
      J.IsRefused = true;
    }
  makeWrappers();
}

bool Plan::answer(ArrayRef<Objection> Raised) {
  const bool HasMore = count_if(Raised, [&](const Objection &O) {
    trace("retry") << O.Symbol << " is not proved: " << O.Detail << '\n';
    Job *J = jobNamed(O.Symbol);
    if (!J)
      return false;
    if (O.Rule == spell(Rule::Scratch) && resortToLimits(*J))
      return true;
    for (const Function *F : subroutinesOf(*J->F))
      escalate(*jobNamed(F->getName()));
    return escalate(*J) || resortToInlining(*J) || resortToOverflow(*J);
  });
  makeWrappers();
  return HasMore;
}
