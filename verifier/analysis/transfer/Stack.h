//===- Stack.h - Loads and stores on the stack ------------------*- C++ -*-===//
//
// An access at one known offset is exact. Any other is a weak update of, or a
// load from, every byte that its range reaches, because machine code does not
// say where an array ends.
//
// A range that runs out of its frame reaches everything. Such a store changes
// only the bytes that are likely to be its array, and notes the others as
// Indexed; a call to code that is not analysed notes what it could change as
// Lent. What that means is decided when such a byte is loaded:
//
// - By memory safety, the slot from which a callee-saved register or the return
//   address is restored is in no object, and neither is the stack protector's.
// - Any other byte is what it was, or what may have been stored. Where that
//   would blur all that follows, the second attempt guesses that it is what it
//   was, and so gives findings but no proof.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_STACK_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_STACK_H

#include "verifier/analysis/transfer/Places.h"

namespace onsoc::verifier {

constexpr llvm::StringLiteral IndexStaysInArray =
    "an indexed access to the stack stays clear of the slots around its array";
constexpr llvm::StringLiteral LeavesSpillsAlone =
    "code that is not analysed leaves its caller's spill slots alone";

/// What an access at an offset that is not known moves at a time.
struct Element {
  uint64_t Size;
  /// What a store writes.
  Taint Stored = {};
  /// Whether it is public, and no address.
  bool IsSmallNumber = false;
  /// Whether it is part of a copy of any bytes, as by `memcpy`.
  bool IsBulk = false;
  /// The word that holds its address, if one does.
  Word Base = {};
};

/// Load is the effect that loads, if one does.
void loadStack(Machine &M, State &Now, StackSlot From, MutableCells Into,
               const Effect *Load);
Taint loadStack(Machine &M, State &Now, const Destination &From, Element Each);
/// If not IsCertain, the bytes may also stay as they are.
void storeStack(Machine &M, State &Now, StackSlot To, Cells Bytes,
                bool IsCertain);
void storeStack(Machine &M, State &Now, const Destination &To, Element Each);
/// Whether every offset that the access may have is in one frame.
bool staysInFrame(Machine &M, State &Now, const Destination &At, uint64_t Size);

/// From where a pointer leads to the end of that frame.
StackRange likelyObject(Machine &M, State &Now, const Destination &At);

/// Notes that these bytes hold a return address or a callee-saved register.
void noteSaved(State &Now, StackSlot At, unsigned Size);
/// Code that is not analysed may write public data to these bytes. If they are
/// likely to be objects, only pointers and saved registers keep their cells.
/// Says whether they may hold a secret.
bool lendStack(Machine &M, State &Now, StackRange Bytes, bool AreObjects);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_STACK_H
