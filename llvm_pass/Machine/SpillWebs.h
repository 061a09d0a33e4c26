//===- SpillWebs.h - Spilled values and their lives -------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_MACHINE_SPILLWEBS_H
#define ONSOC_LLVM_PASS_MACHINE_SPILLWEBS_H

#include "llvm_pass/Machine/SpillAccess.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/CodeGen/MachineFunction.h"

namespace onsoc {

/// Groups the spills and reloads of a function into webs. A reload is in one
/// web with every spill that reaches it, so a web can move out of its slot
/// without regard to the others that share the slot.
class SpillWebs {
public:
  using Access = SpillAccess;

  struct Web {
    llvm::SmallVector<Access, 2> Accesses;
    /// By position: from the first spill to the last reload, both included.
    llvm::BitVector Live;
  };

  SpillWebs(llvm::MachineFunction &MF, const TargetHooks &T);

  llvm::ArrayRef<Web> webs() const { return Webs; }
  std::optional<unsigned> webOf(const llvm::MachineInstr &MI) const;

  /// Numbers the instructions, other than those for debugging, from zero.
  unsigned positionOf(const llvm::MachineInstr &MI) const {
    return Positions.at(&MI);
  }
  bool hasPosition(const llvm::MachineInstr &MI) const {
    return Positions.contains(&MI);
  }
  unsigned positions() const { return Positions.size(); }

private:
  llvm::SmallVector<Web, 0> Webs;
  llvm::DenseMap<const llvm::MachineInstr *, unsigned> Positions, WebNumbers;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_MACHINE_SPILLWEBS_H
