//===- Pin.cpp - Secrets that must not spill ------------------------------===//

#include "llvm_pass/Machine/Passes.h"
#include "llvm_pass/Machine/RegisterSecrecy.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm_pass/Trace.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace onsoc;

void onsoc::pinSecrets(MachineFunction &MF, LiveIntervals &Intervals,
                       const TargetHooks &T, const Secrecy &S) {
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  const RegisterSecrecy Secrets(MF, T, S);
  const bool HasLanes = !T.parkingAreas().empty();
  for (unsigned Index : seq(MRI.getNumVirtRegs())) {
    const Register R = Register::index2VirtReg(Index);
    if (!Intervals.hasInterval(R) || !Secrets.isSecret(R, {}))
      continue;
    const TargetRegisterClass &Class = *MRI.getRegClass(R);
    if (!HasLanes ||
        !T.laneBytes(Class.getRegister(0), TRI.getSpillSize(Class))) {
      trace("pin") << MF.getName() << " must not spill " << printReg(R) << '\n';
      Intervals.getInterval(R).markNotSpillable();
    }
  }
}
