//===- Bound.h - The limits of an access to an array ------------*- C++ -*-===//
//
// Where secrets lie on a stack, public counters lie beside them, and the
// verifier must see that a store stays in its array. These calls carry an
// array's size from the front end's types to a check in the code.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_IR_BOUND_H
#define ONSOC_LLVM_PASS_IR_BOUND_H

#include "llvm/IR/IRBuilder.h"

namespace onsoc {

/// A call that returns an offset, and traps if that is past the last one.
struct BoundedOffset {
  static llvm::Value *create(llvm::IRBuilderBase &B, llvm::Value *Offset,
                             uint64_t Last, bool IsForLoad = false);
  static std::optional<BoundedOffset> match(llvm::Value &V);

  llvm::CallInst *Call;
  llvm::Value *Offset;
  uint64_t Last;
  bool IsForLoad;
};

/// A call that returns the length of a copy or fill, which starts at an offset
/// into an array and must end within its size.
struct BoundedLength {
  static llvm::Value *create(llvm::IRBuilderBase &B, llvm::Value *Length,
                             llvm::Value *Array, llvm::Value *Offset,
                             uint64_t Size);
  static std::optional<BoundedLength> match(llvm::Value &V);

  llvm::CallInst *Call;
  llvm::Value *Length, *Array, *Offset;
  uint64_t Size;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_BOUND_H
