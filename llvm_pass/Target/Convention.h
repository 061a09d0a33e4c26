//===- Convention.h - Where arguments travel --------------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_TARGET_CONVENTION_H
#define ONSOC_LLVM_PASS_TARGET_CONVENTION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace llvm {
class Function;
class Type;
} // namespace llvm

namespace onsoc {

struct Place {
  struct Part {
    /// As the assembler spells it.
    std::string Register;
    unsigned Bytes;
  };
  /// Empty if any of the value is on the stack.
  llvm::SmallVector<Part, 2> Parts;
  /// From the first stack argument.
  unsigned StackOffset = 0;

  bool isOnStack() const { return Parts.empty(); }
};

/// The scalars and vectors that \p Ty is made of, in order.
llvm::SmallVector<llvm::Type *> leavesOf(llvm::Type *Ty);

/// What `-mabi` has chosen, on a target whose modules say so.
llvm::StringRef namedAbiOf(const llvm::Function &F);

/// A C calling convention, as it applies to the types that Clang lowers to.
struct Convention {
  unsigned WordBytes;
  llvm::ArrayRef<llvm::StringLiteral> Arguments, Results;
  /// Takes the address of a result in memory; if empty, that is an argument.
  llvm::StringRef ResultAddress;
  /// An integer result is extended to this size.
  unsigned NarrowestResult;
  /// The AAPCS rules: a doubly aligned value starts at an even register, and
  /// once a value has gone to the stack, all later ones of its class do.
  bool IsAAPCS;
  /// Whether an aggregate may straddle the last register and the stack.
  bool SplitsAggregates;
  /// A float that finds no slot of a word's size is passed like an integer, and
  /// a pair of words straddles as an aggregate does.
  bool FloatsFallBack;
  /// There are no vector registers, so a vector is an aggregate of its
  /// elements, each in a word or more.
  bool SplitsVectors;

  /// Floating-point and vector values go in these slots; 0 for soft float.
  unsigned VectorSlots;
  /// If 0, a value takes one slot whatever its size.
  unsigned VectorSlotBytes;
  std::string (*VectorName)(unsigned Slot, unsigned Bytes);

  llvm::SmallVector<Place> placeArguments(const llvm::Function &F) const;
  Place placeResult(const llvm::Function &F) const;

  /// Whether \p F uses the convention that this describes.
  static bool describes(const llvm::Function &F);
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_TARGET_CONVENTION_H
