//===- Attempt.cpp - One run of the code generator ------------------------===//

#include "llvm_pass/Backend/Attempt.h"
#include "llvm_pass/Analysis/SecretLiveness.h"
#include "llvm_pass/Backend/Overrides.h"
#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace onsoc;

namespace {

/// Runs a function on the confined machine functions.
class JobPass : public MachineFunctionPass {
public:
  using Action = void (*)(JobPass &, MachineFunction &, Job &,
                          const TargetHooks &);

  JobPass(const JobMap &Jobs, StringRef Name, Action Run,
          bool NeedsIntervals = false)
      : MachineFunctionPass(ID), Jobs(Jobs), Name(Name), Run(Run),
        NeedsIntervals(NeedsIntervals) {}

  StringRef getPassName() const override { return Name; }

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    if (NeedsIntervals) {
      AU.addRequired<LiveIntervalsWrapperPass>();
      AU.setPreservesAll();
    }
    AU.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(AU);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    Job *J = Jobs.lookup(MF.getName());
    if (J && J->Outcome.Fits)
      Run(*this, MF, *J,
          *TargetHooks::create(MF.getFunction(), MF.getTarget()));
    return J;
  }

private:
  static inline char ID = 0;
  const JobMap &Jobs;
  StringRef Name;
  Action Run;
  bool NeedsIntervals;
};

} // namespace

static void pin(JobPass &P, MachineFunction &MF, Job &J, const TargetHooks &T) {
  if (J.uses(Strategy::Pin))
    pinSecrets(MF, P.getAnalysis<LiveIntervalsWrapperPass>().getLIS(), T,
               Secrecy(MF.getFunction()));
}

static void park(JobPass &, MachineFunction &MF, Job &J, const TargetHooks &T) {
  if (!J.MaySpill)
    J.Outcome = parkSecrets(MF, T, Secrecy(MF.getFunction()));
}

static void scrub(JobPass &, MachineFunction &MF, Job &J,
                  const TargetHooks &T) {
  scrubRegisters(MF, T, Secrecy(MF.getFunction()), J.MaySpill);
  countMarks(MF);
}

static void reducePressure(Function &F, const Job &J, const TargetHooks &T) {
  const bool Thrift = J.uses(Strategy::Thrift);
  const Secrecy S(F);
  if (!Thrift && SecretLiveness(F, S).peakBytes() <= T.generalBytes() / 2)
    return;
  computeLazily(F, S, Thrift ? 0 : T.generalBytes() / 2 + T.vectorBytes() / 2);
  rematerialise(F, S, Thrift);
}

static void lower(Function &F, Job &J, const TargetMachine &TM) {
  const std::unique_ptr<TargetHooks> T = TargetHooks::create(F, TM);
  if (!F.hasFnAttribute(ScheduledAttribute))
    reducePressure(F, J, *T);
  J.LiveBytes = SecretLiveness(F, Secrecy(F)).peakBytes();
  J.Outcome = {};
  expandDivisions(F, *T);
  harden(F, *T);
  emitRecords(F, *T);
  if (J.uses(Strategy::Fence))
    fenceOrder(F);
}

/// Without -g, the front end tracks lines in a unit that emits nothing.
static void enableLineTables(Module &M) {
  NamedMDNode *Units = M.getNamedMetadata("llvm.dbg.cu");
  if (!Units || Units->getNumOperands() != 1 ||
      !M.debug_compile_units().empty())
    return;
  auto *Silent = cast<DICompileUnit>(Units->getOperand(0));
  DICompileUnit *Unit = DICompileUnit::getDistinct(
      M.getContext(), Silent->getSourceLanguage(), Silent->getFile(), "", true,
      "", 0, "", DICompileUnit::LineTablesOnly, {}, {}, {}, {}, {}, 0, false,
      false, DICompileUnit::DebugNameTableKind::None, false, "", "");
  DebugInfoFinder Finder;
  Finder.processModule(M);
  for (DISubprogram *SP : Finder.subprograms())
    if (SP->getUnit())
      SP->replaceUnit(Unit);
  Units->setOperand(0, Unit);
}

static void addAnalyses(legacy::PassManager &Passes, TargetMachine &TM) {
  const TargetOptions &O = TM.Options;
  Passes.add(createTargetTransformInfoWrapperPass(TM.getTargetIRAnalysis()));
  Passes.add(new TargetLibraryInfoWrapperPass(
      TargetLibraryInfoImpl(TM.getTargetTriple(), O.VecLib)));
  Passes.add(new RuntimeLibraryInfoWrapper(
      TM.getTargetTriple(), O.ExceptionModel, O.FloatABIType, O.EABIVersion,
      O.MCOptions.ABIName, O.VecLib));
}

MachineCode onsoc::generate(const Module &M, TargetMachine &TM,
                            MutableArrayRef<Job> Jobs, OutputOptions Options) {
  const std::unique_ptr<Module> Copy = CloneModule(M);
  if (Options.WithLines)
    enableLineTables(*Copy);
  JobMap ByName;
  for (Job &J : Jobs) {
    ByName[J.F->getName()] = &J;
    lower(*Copy->getFunction(J.F->getName()), J, TM);
  }

  const Overrides Settings(M.getContext(), TM, ByName);
  const RegisterTargetPassConfigCallback AddPasses(
      [&](TargetMachine &, PassManagerBase &, TargetPassConfig *Config) {
        Config->insertPass(&MachineSchedulerID,
                           new JobPass(ByName, "onsoc: pin", pin, true));
        Config->insertPass(&StackSlotColoringID,
                           new JobPass(ByName, "onsoc: park", park));
        Config->insertPass(&StackMapLivenessID,
                           new JobPass(ByName, "onsoc: scrub", scrub));
      });

  MachineCode Code;
  raw_svector_ostream Out(Code.Bytes), Dwarf(Code.SplitDwarf);
  const bool SplitsDwarf =
      Options.Type == CodeGenFileType::ObjectFile &&
      StringRef(TM.Options.MCOptions.SplitDwarfFile).ends_with(".dwo");
  {
    legacy::PassManager Passes;
    addAnalyses(Passes, TM);
    if (TM.addPassesToEmitFile(Passes, Out, SplitsDwarf ? &Dwarf : nullptr,
                               Options.Type))
      reportFatalUsageError("onsoc: the target cannot emit this type of file");
    Passes.run(*Copy);
  }
  Code.HadErrors = Settings.sawErrors();
  return Code;
}
