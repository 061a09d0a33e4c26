//===- Overlap.h - Other names for a parked byte ----------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_PREPARE_OVERLAP_H
#define ONSOC_LLVM_PASS_PREPARE_OVERLAP_H

#include "llvm_pass/IR/Signature.h"
#include "llvm/IR/Instruction.h"

namespace onsoc {

/// An access by another pointer, while some bytes of an output are parked.
struct Rival {
  llvm::Instruction *At;
  llvm::Value *Pointer, *Size;
  ByteRanges Held;
};

/// Traps exactly where a rival would touch a parked byte of \p Base, so that a
/// caller may still work in place if each byte is read before it is stored to.
void guardAgainstOverlap(llvm::Value &Base, llvm::ArrayRef<Rival> Rivals);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_OVERLAP_H
