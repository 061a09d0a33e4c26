//===- Passes.cpp - The machine passes, registered ------------------------===//

#include "llvm_pass/Machine/Passes.h"
#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/Lower/Strategy.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"

using namespace llvm;
using namespace onsoc;

namespace {

/// Runs Derived::run on each shielded function that still fits.
template <typename Derived> class ConfiningPass : public MachineFunctionPass {
public:
  static inline char ID = 0;

  /// Without \p Reports, what the pass finds shows only in its trace.
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): it is inherited.
  explicit ConfiningPass(ReportFinder Reports = nullptr)
      : MachineFunctionPass(ID), Reports(std::move(Reports)) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(AU);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    const Function &F = MF.getFunction();
    MachineReport Unread;
    MachineReport *Report = Reports ? Reports(F) : &Unread;
    if (!isShielded(F) || !Report || !Report->Outcome.Fits)
      return false;
    const std::unique_ptr<TargetHooks> T =
        TargetHooks::create(F, MF.getTarget());
    if (!T)
      reportFatalUsageError("onsoc: this target is not supported");
    static_cast<Derived *>(this)->run(MF, *T, *Report);
    return true;
  }

protected:
  ReportFinder Reports;
};

struct StatusPass : ConfiningPass<StatusPass> {
  using ConfiningPass::ConfiningPass;

  void run(MachineFunction &MF, const TargetHooks &T, MachineReport &) {
    restoreStatus(MF, T, Secrecy(MF.getFunction()));
  }
};

struct ApplyClobbersPass : ConfiningPass<ApplyClobbersPass> {
  using ConfiningPass::ConfiningPass;

  void run(MachineFunction &MF, const TargetHooks &T, MachineReport &Report) {
    Report.Outcome.Fits = applyClobbers(MF, T, [&](const Function &Callee) {
      return Reports ? Reports(Callee) : nullptr;
    });
  }
};

struct CollectClobbersPass : ConfiningPass<CollectClobbersPass> {
  using ConfiningPass::ConfiningPass;

  void run(MachineFunction &MF, const TargetHooks &, MachineReport &Report) {
    if (isSubroutine(MF.getFunction()))
      Report.Clobbers = collectClobbers(MF);
  }
};

struct PinPass : ConfiningPass<PinPass> {
  using ConfiningPass::ConfiningPass;

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<LiveIntervalsWrapperPass>();
    AU.setPreservesAll();
    ConfiningPass::getAnalysisUsage(AU);
  }

  void run(MachineFunction &MF, const TargetHooks &T, MachineReport &) {
    Function &F = MF.getFunction();
    LiveIntervals &Intervals = getAnalysis<LiveIntervalsWrapperPass>().getLIS();
    if (isSealed(F))
      reserveSealRegisters(MF, Intervals, T);
    else if (staysInRegisters(F) && Strategy::of(F).uses(Strategy::Pin))
      pinSecrets(MF, Intervals, T, Secrecy(F));
  }
};

struct ParkPass : ConfiningPass<ParkPass> {
  using ConfiningPass::ConfiningPass;

  void run(MachineFunction &MF, const TargetHooks &T, MachineReport &Report) {
    Function &F = MF.getFunction();
    if (isSealed(F))
      sealSpills(MF, T);
    else if (staysInRegisters(F) && !Strategy::of(F).uses(Strategy::Spill))
      Report.Outcome = parkSecrets(MF, T, Secrecy(F), Report.CallersBytes);
  }
};

struct ScrubPass : ConfiningPass<ScrubPass> {
  using ConfiningPass::ConfiningPass;

  void run(MachineFunction &MF, const TargetHooks &T, MachineReport &) {
    Function &F = MF.getFunction();
    if (staysInRegisters(F))
      scrubRegisters(MF, T, Secrecy(F), Strategy::of(F).uses(Strategy::Spill));
    else
      scrubCopy(MF, T);
  }
};

struct CountMarksPass : ConfiningPass<CountMarksPass> {
  using ConfiningPass::ConfiningPass;

  void run(MachineFunction &MF, const TargetHooks &, MachineReport &Report) {
    const unsigned Marks = countMarks(MF, Report.MarksInCopies);
    if (const Function *Owner = functionIn(MF.getFunction(), OwnerAttribute))
      if (MachineReport *Counted = Reports ? Reports(*Owner) : nullptr)
        Counted->MarksInCopies += Marks;
  }
};

struct FindStackCallsPass : ConfiningPass<FindStackCallsPass> {
  using ConfiningPass::ConfiningPass;

  void run(MachineFunction &MF, const TargetHooks &, MachineReport &Report) {
    Report.StackCalls = findStackCalls(MF);
  }
};

struct MeasureFramePass : ConfiningPass<MeasureFramePass> {
  using ConfiningPass::ConfiningPass;

  void run(MachineFunction &MF, const TargetHooks &, MachineReport &Report) {
    Report.Frame = measureFrame(MF);
  }
};

} // namespace

static RegisterPass<StatusPass>
    Restore("onsoc-restore-status",
            "Keep secrets out of the sticky status bits");
static RegisterPass<ApplyClobbersPass>
    Apply("onsoc-apply-clobbers", "Give calls to subroutines exact clobbers");
static RegisterPass<CollectClobbersPass>
    Collect("onsoc-collect-clobbers", "List what a subroutine writes");
static RegisterPass<PinPass> Pin("onsoc-pin",
                                 "Forbid the spills that cannot be parked");
static RegisterPass<ParkPass> Park("onsoc-park",
                                   "Move spilled secrets to vector lanes");
static RegisterPass<ScrubPass> Clear("onsoc-scrub",
                                     "Clear dead secrets from registers");
static RegisterPass<CountMarksPass> Count("onsoc-count-marks",
                                          "Count a function's records");
static RegisterPass<FindStackCallsPass>
    Find("onsoc-find-stack-calls", "List the calls with stack arguments");
static RegisterPass<MeasureFramePass> Measure("onsoc-measure-frame",
                                              "Measure a function's stack");

void onsoc::insertMachinePasses(TargetPassConfig &Config,
                                const ReportFinder &Reports) {
  Config.insertPass(&FinalizeISelID, new ApplyClobbersPass(Reports));
  Config.insertPass(&FinalizeISelID, new FindStackCallsPass(Reports));
  Config.insertPass(&ProcessImplicitDefsID, new StatusPass(Reports));
  Config.insertPass(&MachineSchedulerID, new PinPass(Reports));
  Config.insertPass(&StackSlotColoringID, new ParkPass(Reports));
  Config.insertPass(&StackMapLivenessID, new ScrubPass(Reports));
  Config.insertPass(&StackMapLivenessID, new CollectClobbersPass(Reports));
  Config.insertPass(&StackMapLivenessID, new CountMarksPass(Reports));
  Config.insertPass(&StackMapLivenessID, new MeasureFramePass(Reports));
}
