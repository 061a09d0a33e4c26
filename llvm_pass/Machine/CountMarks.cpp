//===- CountMarks.cpp - The number of a function's records ----------------===//

#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Machine/Passes.h"
#include "llvm_pass/Trace.h"
#include "llvm/CodeGen/MachineFunction.h"

using namespace llvm;
using namespace onsoc;

unsigned onsoc::countMarks(MachineFunction &MF, unsigned Elsewhere) {
  unsigned Marks = 0;
  MachineOperand *Count = nullptr;
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB.instrs()) {
      if (markOf(MI))
        ++Marks;
      // The operand comes after the word that describes it.
      else if (isFunctionRecord(MI))
        Count = &MI.getOperand(InlineAsm::MIOp_FirstOperand + 1);
    }
  trace("count-marks") << MF.getName() << " has " << Marks << " marks\n";
  if (Count)
    Count->setImm(Count->getImm() + Marks + Elsewhere);
  return Marks;
}
