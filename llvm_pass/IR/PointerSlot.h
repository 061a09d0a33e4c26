//===- PointerSlot.h - Stores to annotated pointers -------------*- C++ -*-===//
//
// The address of a secret may be stored where it is annotated again when it is
// read. It is then marked on its way there, and the marker has this metadata,
// whose loss could only cause an error.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_IR_POINTERSLOT_H
#define ONSOC_LLVM_PASS_IR_POINTERSLOT_H

#include "llvm/ADT/StringRef.h"

namespace onsoc {

inline constexpr llvm::StringLiteral PointerSlotMetadata = "onsoc.slot";

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_POINTERSLOT_H
