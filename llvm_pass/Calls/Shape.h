//===- Shape.h - A call, as values in and out -------------------*- C++ -*-===//
//
// A secret local has no address once it is in registers. So a helper that takes
// a pointer to one is given the words that it may touch, and returns those that
// it changes. All of them count as secret.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_CALLS_SHAPE_H
#define ONSOC_LLVM_PASS_CALLS_SHAPE_H

#include "llvm_pass/Analysis/Secrecy.h"
#include "llvm_pass/Calls/Profile.h"
#include "llvm_pass/IR/Signature.h"
#include <vector>

namespace onsoc {

/// Memory that a subroutine takes and returns by value, word by word.
struct Buffer {
  /// The local that it lies in. If null, it lies behind an argument, and the
  /// helper only reads it.
  llvm::AllocaInst *Local;
  unsigned ArgumentNumber;
  Span Bytes;
  unsigned WordBytes;
};

/// How one argument of the helper gets its value.
struct Binding {
  Kind K = Kind::Public;
  /// It is built into the subroutine.
  llvm::Constant *Fixed = nullptr;
  /// It points into this one of the buffers, at Offset from its start.
  std::optional<unsigned> Into;
  int64_t Offset = 0;
};

/// One of the values that a subroutine may take or return.
struct Slot {
  llvm::Type *Ty;
  Kind K;
  /// The buffer that it is a word of, if any.
  std::optional<unsigned> Of;
  /// The word's offset in its buffer, or else the argument's number.
  int64_t Position;
};

struct Shape {
  llvm::SmallVector<Buffer> Buffers;
  llvm::SmallVector<Binding> Bindings;
  llvm::SmallVector<Slot, 0> Slots;
  /// Whether all that it takes for secret is known to be.
  bool AllHoldSecrets = true;

  /// Calls to one helper that have the same key can share a subroutine.
  std::vector<uint64_t> key() const;
  bool readsCallersMemory() const;
};

/// None if \p Call cannot be made by value. Unless it is \p Exact, the shape
/// suits as many other calls as it can: it fixes no integer, and takes for
/// secret whatever is only read.
std::optional<Shape> shapeOf(llvm::CallBase &Call, const Profile &Callee,
                             const Secrecy &S, bool Exact);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_CALLS_SHAPE_H
