//===- NarrowSpills.h - Wide spills of narrow values ------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_MACHINE_NARROWSPILLS_H
#define ONSOC_LLVM_PASS_MACHINE_NARROWSPILLS_H

#include "llvm/ADT/BitVector.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace onsoc {

class SpillWebs;
class TargetHooks;

/// For each web, whether the upper half of all that it holds is zero or
/// undefined. x86-64 spills eight bytes of every 32-bit value that it adds with
/// `lea`.
llvm::BitVector findNarrowWebs(llvm::MachineFunction &MF, const TargetHooks &T,
                               const SpillWebs &Spills);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_MACHINE_NARROWSPILLS_H
