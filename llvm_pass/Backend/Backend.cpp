//===- Backend.cpp - The second half of confinement -----------------------===//

#include "llvm_pass/Backend/Backend.h"
#include "llvm_pass/Backend/Assembler.h"
#include "llvm_pass/Backend/Attempt.h"
#include "llvm_pass/Backend/Explain.h"
#include "llvm_pass/Backend/Plan.h"
#include "llvm_pass/Backend/Split.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm_pass/Overflow/Overflow.h"
#include "llvm_pass/Trace.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace onsoc;

namespace {

using Objections = SmallVector<Objection>;

/// Compiles the whole module first, as most code fits at once. If that fails,
/// the strategies are settled in trials on the confined code alone.
class Builder {
public:
  Builder(Module &M, TargetMachine &TM, Plan &Tries)
      : M(M), TM(TM), Tries(Tries) {}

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
  void makeFit();
  Objections settle();
  void explain(Objections Raised);

  Module &M;
  TargetMachine &TM;
  Plan &Tries;
};

} // namespace

MachineCode Builder::compile(std::unique_ptr<Module> Copy,
                             const OutputOptions &Options) {
  trace("retry")
      << (Options.IsTrial ? "a trial" : "the whole module") << ", of "
      << count_if(*Copy, [](const Function &F) { return !F.isDeclaration(); })
      << " functions\n";
  MachineCode Code = generate(std::move(Copy), TM, Tries.jobs(), Options);
  Tries.explainDepths();
  return Code;
}

MachineCode Builder::compileTrial(function_ref<bool(const Job &)> IsWanted,
                                  bool WithLines) {
  SmallVector<const Function *> Wanted, Refused;
  for (const Job &J : Tries.jobs())
    if (J.IsRefused || IsWanted(J))
      (J.IsRefused ? Refused : Wanted).push_back(J.F);
  return compile(splitOff(M, Wanted, Refused),
                 {CodeGenFileType::ObjectFile, WithLines, /*IsTrial=*/true});
}

Expected<Objections> Builder::objectionsTo(const MachineCode &Code,
                                           CodeGenFileType Type) {
  if (Type != CodeGenFileType::AssemblyFile)
    return verify(Code.Bytes, Tries.jobs());
  Expected<SmallString<0>> Object = assemble(Code.Bytes, M, TM);
  if (!Object)
    return Object.takeError();
  return verify(*Object, Tries.jobs());
}

/// A trial only guides the search. It may fail for want of what it leaves out,
/// and then it raises nothing.
Objections Builder::objectionsInTrial(bool WithLines) {
  if (all_of(Tries.jobs(), [](const Job &J) { return J.IsRefused; }))
    return {};
  const MachineCode Code =
      compileTrial([](const Job &) { return true; }, WithLines);
  if (Code.HadErrors || !Tries.allFit())
    return {};
  Objections Raised = expectedToOptional(verify(Code.Bytes, Tries.jobs()))
                          .value_or(Objections());
  // Nothing can be proved of what calls a function that is left out.
  SetVector<const Function *> Unprovable;
  for (const Job &J : Tries.jobs())
    if (J.IsRefused)
      Unprovable.insert(J.F);
  for (size_t Next = 0; Next < Unprovable.size(); ++Next)
    for (const User *U : Unprovable[Next]->users())
      if (const auto *Call = dyn_cast<CallBase>(U))
        Unprovable.insert(Call->getFunction());
  erase_if(Raised, [&](const Objection &O) {
    const Job *J = Tries.jobNamed(O.Symbol);
    return !J || Unprovable.contains(J->F);
  });
  return Raised;
}

/// Goes on until each function fits or is refused.
void Builder::makeFit() {
  for (Tries.answerMisfits(); !Tries.allFit(); Tries.answerMisfits())
    compileTrial([](const Job &J) { return !J.Outcome.Fits; });
}

/// Runs trials until no strategy is left to try. Returns what still stands.
Objections Builder::settle() {
  while (true) {
    Objections Raised = objectionsInTrial(/*WithLines=*/false);
    if (!Tries.allFit())
      makeFit();
    else if (!Tries.answer(Raised))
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
    explainObjection(M, O, Tries.jobNamed(O.Symbol));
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
    if (!Tries.allFit()) {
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
    if (!Tries.answer(*Raised)) {
      explain(*Raised);
      return std::nullopt;
    }
    settle();
  }
  // One run reports every function that cannot be confined.
  if (any_of(Tries.jobs(),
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
  Plan Tries(M, TM);
  if (wasRefused(M) || Tries.jobs().empty())
    return wasRefused(M);

  for (const Job &J : Tries.jobs())
    unshield(*J.F);
  Tries.screen();
  std::optional<MachineCode> Code = Builder(M, TM, Tries).build(Type);
  if (!Code)
    return true;
  for (const Job &J : Tries.jobs())
    if (staysInRegisters(*J.F))
      remarkOnBudget(J, TM);
  if (Type == CodeGenFileType::Null)
    return true;
  if (!Code->SplitDwarf.empty())
    writeSplitDwarf(M, TM, Code->SplitDwarf);
  Out << Code->Bytes;
  return true;
}
