//===- Backend.cpp - The second half of confinement -----------------------===//

#include "llvm_pass/Backend/Backend.h"
#include "llvm_pass/Backend/Assembler.h"
#include "llvm_pass/Backend/Attempt.h"
#include "llvm_pass/Backend/Explain.h"
#include "llvm_pass/Backend/Split.h"
#include "llvm_pass/Backend/Verification.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm_pass/IR/Signature.h"
#include "llvm_pass/Options.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm_pass/Trace.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace onsoc;

/// From the fastest code to the least demanding.
static ArrayRef<Strategy> strategiesFor(const Function &F) {
  constexpr unsigned Strict = Strategy::KeepOrder | Strategy::Pin;
  static constexpr Strategy General[] = {
      {},
      {Strategy::KeepOrder},
      {Strict},
      {Strict | Strategy::Thrift},
      {Strict | Strategy::Fence},
      {Strict | Strategy::Fence | Strategy::Thrift}};
  if (!staysInRegisters(F))
    return ArrayRef(General).take_front();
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
  if (!isWaived(*J.F, Rule::Store) || J.uses(Strategy::Spill))
    return false;
  J.Strategies = J.F->hasFnAttribute(ScheduledAttribute) ? InOrder : Plain;
  return true;
}

namespace {

using Objections = SmallVector<Objection>;

/// Compiles the whole module first, as most code fits at once. If that fails,
/// the strategies are settled in trials on the confined code alone.
class Builder {
public:
  Builder(Module &M, TargetMachine &TM, MutableArrayRef<Job> Jobs)
      : M(M), TM(TM), Jobs(Jobs) {}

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
  bool allFit() const;
  void makeFit();
  bool answer(const Objections &Raised);
  Objections settle();
  void explain(Objections Raised);

  Module &M;
  TargetMachine &TM;
  MutableArrayRef<Job> Jobs;
};

} // namespace

MachineCode Builder::compile(std::unique_ptr<Module> Copy,
                             const OutputOptions &Options) {
  trace("retry")
      << (Options.IsTrial ? "a trial" : "the whole module") << ", of "
      << count_if(*Copy, [](const Function &F) { return !F.isDeclaration(); })
      << " functions\n";
  return generate(std::move(Copy), TM, Jobs, Options);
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

bool Builder::allFit() const {
  return all_of(Jobs,
                [](const Job &J) { return J.IsRefused || J.Outcome.Fits; });
}

/// Goes on until each function fits or is refused.
void Builder::makeFit() {
  while (!allFit()) {
    for (Job &J : Jobs)
      if (!J.IsRefused && !J.Outcome.Fits && !escalate(J) &&
          !resortToSpills(J)) {
        explainOverflow(J, TM);
        J.IsRefused = true;
      }
    if (!allFit())
      compileTrial([](const Job &J) { return !J.Outcome.Fits; });
  }
}

/// What the verifier objects to may be the work of a pass that a later strategy
/// leaves out. Returns whether there is one to try.
bool Builder::answer(const Objections &Raised) {
  return count_if(Raised, [&](const Objection &O) {
    trace("retry") << O.Symbol << " is not proved: " << O.Detail << '\n';
    Job *J = jobNamed(Jobs, O.Symbol);
    return J && escalate(*J);
  });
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
    MachineCode Code = compile(CloneModule(M), {Type});
    if (Code.HadErrors)
      return std::nullopt;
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
  if (any_of(Jobs, [](const Job &J) { return !J.IsRefused; }))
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
    if (isShielded(F))
      Jobs.emplace_back(F, strategiesFor(F));
  if (wasRefused(M) || Jobs.empty())
    return wasRefused(M);

  for (Job &J : Jobs) {
    unshield(*J.F);
    const unsigned Before = errorCount(M);
    if (staysInRegisters(*J.F) || !TargetHooks::create(*J.F, TM))
      explainViolations(*J.F, TM);
    J.IsRefused = errorCount(M) != Before;
  }
  std::optional<MachineCode> Code = Builder(M, TM, Jobs).build(Type);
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
