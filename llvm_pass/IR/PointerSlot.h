//===- PointerSlot.h - Stores to annotated pointers -------------*- C++ -*-===//
//
// The address of a secret may be stored where it is annotated again when it is
// read. That is said by metadata, since to lose it only causes an error.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_IR_POINTERSLOT_H
#define ONSOC_LLVM_PASS_IR_POINTERSLOT_H

#include "llvm/ADT/StringRef.h"

namespace onsoc {

inline constexpr llvm::StringLiteral PointerSlotMetadata = "onsoc.slot";

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_POINTERSLOT_H
