//===- Backend.cpp - The second half of confinement -----------------------===//

#include "llvm_pass/Backend/Backend.h"
#include "llvm_pass/Backend/Assembler.h"
#include "llvm_pass/Backend/Attempt.h"
#include "llvm_pass/Backend/Explain.h"
#include "llvm_pass/Backend/Split.h"
#include "llvm_pass/Backend/Verification.h"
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
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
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

static Job *jobNamed(MutableArrayRef<Job> Jobs, StringRef Symbol) {
  auto *Found =
      find_if(Jobs, [&](const Job &J) { return J.symbol() == Symbol; });
  return Found == Jobs.end() ? nullptr : Found;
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

/// Starts \p J afresh, with its subroutines inlined, if it has any.
static bool resortToInlining(Job &J) {
  // With a stack to fall back on, a long search is not worth its time.
  constexpr uint64_t LargestTrial = 8000;
  if (isSubroutine(*J.F) ||
      (mayOverflow(*J.F) && expandedSize(*J.F) > LargestTrial) ||
      !inlineSubroutines(*J.F))
    return false;
  trace("retry") << J.symbol() << " inlines its subroutines\n";
  static constexpr Strategy Extremes[] = {
      {}, {Strategy::KeepOrder | Strategy::Pin | Strategy::Thrift}};
  J.Strategies = mayOverflow(*J.F) ? ArrayRef(Extremes) : strategiesFor(*J.F);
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

namespace {

using Objections = SmallVector<Objection>;

/// Compiles the whole module first, as most code fits at once. If that fails,
/// the strategies are settled in trials on the confined code alone.
class Builder {
public:
  Builder(Module &M, TargetMachine &TM, SmallVectorImpl<Job> &Jobs)
      : M(M), TM(TM), Jobs(Jobs) {}

  /// Reports the functions that no choice of registers could confine.
  void screen();
  /// Returns the very bytes that were proved, or reports why there are none.
  std::optional<MachineCode> build(CodeGenFileType Type);

private:
  MachineCode compile(std::unique_ptr<Module> Copy,
                      const OutputOptions &Options);
  MachineCode compileTrial(function_ref<bool(const Job &)> IsWanted,
                           bool WithLines = false);
  Expected<Objections> objectionsTo(const MachineCode &Code,
                                    CodeGenFileType Type);
  Objections objectionsInTrial(bool WithLines);
  void screen(Job &J);
  bool resortToOverflow(Job &J);
  void makeWrappers();
  void explainDepths();
  bool allFit() const;
  bool awaitsSubroutine(const Job &J);
  bool dissolve(Job &J);
  void tidySubroutines();
  void makeFit();
  bool answer(const Objections &Raised);
  Objections settle();
  void explain(Objections Raised);

  Module &M;
  TargetMachine &TM;
  SmallVectorImpl<Job> &Jobs;
  /// Those that have failed in registers, and are not wrappers yet.
  SetVector<Function *> Overflowing;
};

} // namespace

MachineCode Builder::compile(std::unique_ptr<Module> Copy,
                             const OutputOptions &Options) {
  trace("retry")
      << (Options.IsTrial ? "a trial" : "the whole module") << ", of "
      << count_if(*Copy, [](const Function &F) { return !F.isDeclaration(); })
      << " functions\n";
  MachineCode Code = generate(std::move(Copy), TM, Jobs, Options);
  explainDepths();
  return Code;
}

MachineCode Builder::compileTrial(function_ref<bool(const Job &)> IsWanted,
                                  bool WithLines) {
  SmallVector<const Function *> Wanted, Refused;
  for (const Job &J : Jobs)
    if (J.IsRefused || IsWanted(J))
      (J.IsRefused ? Refused : Wanted).push_back(J.F);
  return compile(splitOff(M, Wanted, Refused),
                 {CodeGenFileType::ObjectFile, WithLines, /*IsTrial=*/true});
}

Expected<Objections> Builder::objectionsTo(const MachineCode &Code,
                                           CodeGenFileType Type) {
  if (Type != CodeGenFileType::AssemblyFile)
    return verify(Code.Bytes, Jobs);
  Expected<SmallString<0>> Object = assemble(Code.Bytes, M, TM);
  if (!Object)
    return Object.takeError();
  return verify(*Object, Jobs);
}

/// A trial only guides the search. It may fail for want of what it leaves out,
/// and then it raises nothing.
Objections Builder::objectionsInTrial(bool WithLines) {
  if (all_of(Jobs, [](const Job &J) { return J.IsRefused; }))
    return {};
  const MachineCode Code =
      compileTrial([](const Job &) { return true; }, WithLines);
  if (Code.HadErrors || !allFit())
    return {};
  Objections Raised =
      expectedToOptional(verify(Code.Bytes, Jobs)).value_or(Objections());
  // Nothing can be proved of what calls a function that is left out.
  SetVector<const Function *> Unprovable;
  for (const Job &J : Jobs)
    if (J.IsRefused)
      Unprovable.insert(J.F);
  for (size_t Next = 0; Next < Unprovable.size(); ++Next)
    for (const User *U : Unprovable[Next]->users())
      if (const auto *Call = dyn_cast<CallBase>(U))
        Unprovable.insert(Call->getFunction());
  erase_if(Raised, [&](const Objection &O) {
    const Job *J = jobNamed(Jobs, O.Symbol);
    return !J || Unprovable.contains(J->F);
  });
  return Raised;
}

void Builder::screen(Job &J) {
  const unsigned Before = errorCount(M);
  if (const StringRef Why = whyAbandoned(*J.F); Why.empty() || isWrapper(*J.F))
    explainViolations(*J.F, TM);
  else
    report(M, Severity::Error, positionOf(*J.F), Why);
  J.IsRefused = errorCount(M) != Before;
}

void Builder::screen() {
  for (Job &J : Jobs)
    if (const auto T = TargetHooks::create(*J.F, TM);
        T && mayOverflow(*J.F) &&
        !(whyAbandoned(*J.F).empty() && isWorthTryingInRegisters(*J.F, *T)))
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

bool Builder::resortToOverflow(Job &J) {
  if (!mayOverflow(*J.F))
    return false;
  J.Outcome.Fits = true;
  Overflowing.insert(J.F);
  return true;
}

/// Takes them together, so that they share the copies of their helpers.
void Builder::makeWrappers() {
  if (!Overflowing.empty())
    for (Function *Copy : overflow(Overflowing.getArrayRef(), TM))
      Jobs.emplace_back(*Copy, strategiesFor(*Copy));
  for (Job &J : Jobs)
    if (Overflowing.remove(J.F)) {
      J = Job(*J.F, strategiesFor(*J.F));
      screen(J);
    }
  tidySubroutines();
}

void Builder::explainDepths() {
  for (Job &J : Jobs)
    if (!J.DepthError.empty() && !std::exchange(J.IsRefused, true))
      report(M, Severity::Error, positionOf(*J.F),
             "the secrets of " + quoted(*J.F) +
                 " do not fit in registers, and the stack that it needs has no "
                 "known limit: " +
                 J.DepthError + " [store]");
}

bool Builder::allFit() const {
  return all_of(Jobs,
                [](const Job &J) { return J.IsRefused || J.Outcome.Fits; });
}

/// A function is not compiled until its subroutines fit.
bool Builder::awaitsSubroutine(const Job &J) {
  return any_of(subroutinesOf(*J.F), [&](const Function *F) {
    return !jobNamed(Jobs, F->getName())->Outcome.Fits;
  });
}

/// Has every caller do without \p J, if it is a subroutine and they all can.
bool Builder::dissolve(Job &J) {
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

/// Erases those that nothing calls, and refuses the callers of the refused.
void Builder::tidySubroutines() {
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
      return jobNamed(Jobs, F->getName())->IsRefused;
    });
}

/// Goes on until each function fits or is refused.
void Builder::makeFit() {
  while (!allFit()) {
    for (Job &J : Jobs)
      if (!J.IsRefused && !J.Outcome.Fits && !J.IsUntried &&
          !awaitsSubroutine(J) && !escalate(J) && !resortToInlining(J) &&
          !dissolve(J) && !resortToSpills(J) && !resortToOverflow(J)) {
        explainOverflow(J, TM);
        J.IsRefused = true;
      }
    makeWrappers();
    if (!allFit())
      compileTrial([](const Job &J) { return !J.Outcome.Fits; });
  }
}

/// What the verifier objects to may be the work of a pass that a later strategy
/// leaves out. Returns whether there is one to try.
bool Builder::answer(const Objections &Raised) {
  const bool HasMore = count_if(Raised, [&](const Objection &O) {
    trace("retry") << O.Symbol << " is not proved: " << O.Detail << '\n';
    Job *J = jobNamed(Jobs, O.Symbol);
    if (!J)
      return false;
    for (const Function *F : subroutinesOf(*J->F))
      escalate(*jobNamed(Jobs, F->getName()));
    return escalate(*J) || resortToInlining(*J) || resortToOverflow(*J);
  });
  makeWrappers();
  return HasMore;
}

/// Runs trials until no strategy is left to try. Returns what still stands.
Objections Builder::settle() {
  while (true) {
    Objections Raised = objectionsInTrial(/*WithLines=*/false);
    if (!allFit())
      makeFit();
    else if (!answer(Raised))
      return Raised;
  }
}

void Builder::explain(Objections Raised) {
  if (Raised.empty())
    return;
  // Once more with line tables, for the sake of the messages.
  for (const Objection &Located : objectionsInTrial(/*WithLines=*/true))
    for (Objection &O : Raised)
      if (O.Symbol == Located.Symbol)
        O = Located;
  for (const Objection &O : Raised)
    explainObjection(M, O, jobNamed(Jobs, O.Symbol));
}

std::optional<MachineCode> Builder::build(CodeGenFileType Type) {
  if (Type == CodeGenFileType::Null)
    Type = CodeGenFileType::ObjectFile;
  while (!wasRefused(M)) {
    MachineCode Code = compile(withoutTemplates(M), {Type});
    if (Code.HadErrors)
      return std::nullopt;
    if (wasRefused(M))
      break;
    if (!allFit()) {
      makeFit();
      continue;
    }
    Expected<Objections> Raised = objectionsTo(Code, Type);
    if (!Raised) {
      report(M, Severity::Error, {}, toString(Raised.takeError()));
      return std::nullopt;
    }
    if (Raised->empty())
      return Code;
    if (!answer(*Raised)) {
      explain(*Raised);
      return std::nullopt;
    }
    settle();
  }
  // One run reports every function that cannot be confined.
  if (any_of(Jobs,
             [](const Job &J) { return !J.IsRefused && hasRecords(*J.F); }))
    explain(settle());
  return std::nullopt;
}

static void writeSplitDwarf(Module &M, const TargetMachine &TM,
                            StringRef Bytes) {
  if (Error E = writeToOutput(TM.Options.MCOptions.SplitDwarfFile,
                              [&](raw_ostream &Out) {
                                Out << Bytes;
                                return Error::success();
                              }))
    report(M, Severity::Error, {}, toString(std::move(E)));
}

bool onsoc::generateConfinedCode(Module &M, TargetMachine &TM,
                                 CodeGenFileType Type, raw_pwrite_stream &Out) {
  SmallVector<Job> Jobs;
  for (Function &F : M)
    if (isShielded(F) && !isTemplate(F))
      Jobs.emplace_back(F, strategiesFor(F));
  if (wasRefused(M) || Jobs.empty())
    return wasRefused(M);

  for (const Job &J : Jobs)
    unshield(*J.F);
  Builder Maker(M, TM, Jobs);
  Maker.screen();
  std::optional<MachineCode> Code = Maker.build(Type);
  if (!Code)
    return true;
  for (const Job &J : Jobs)
    if (staysInRegisters(*J.F))
      remarkOnBudget(J, TM);
  if (Type == CodeGenFileType::Null)
    return true;
  if (!Code->SplitDwarf.empty())
    writeSplitDwarf(M, TM, Code->SplitDwarf);
  Out << Code->Bytes;
  return true;
}
