//===- SpillAccess.h - What an instruction does to a slot -------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_MACHINE_SPILLACCESS_H
#define ONSOC_LLVM_PASS_MACHINE_SPILLACCESS_H

#include "llvm/MC/MCRegister.h"

namespace llvm {
class LiveRegUnits;
class MachineInstr;
} // namespace llvm

namespace onsoc {

class TargetHooks;

struct SpillAccess {
  /// \p Before has what is live just before \p MI.
  static SpillAccess of(llvm::MachineInstr &MI, int Slot,
                        const llvm::LiveRegUnits &Before, const TargetHooks &T);

  llvm::MachineInstr *MI;
  int Slot;
  /// A write that may leave part of the slot as it was counts as a read too.
  bool Reads, Writes;
  /// The register that is spilled or reloaded, if a move can stand for MI,
  /// followed by TargetHooks::extendLike. Otherwise none, and MI must stay.
  llvm::MCRegister Value;
  /// How many it moves, from the start of the slot.
  unsigned Bytes;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_MACHINE_SPILLACCESS_H
