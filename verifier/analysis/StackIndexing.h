//===- StackIndexing.h - The stack at run-time offsets ----------*- C++ -*-===//
//
// Machine code does not say where an array on the stack ends, so an access at
// an offset that is not known may touch anything within the range of the
// offset, and with no range, anything at all. Memory safety then rules out
// saved registers and return addresses. Two guesses go further, and are listed
// as assumptions when they matter:
//
// - A pointer on the stack is read and overwritten only by accesses that could
//   be moving a pointer. Otherwise each byte array would swallow the spill
//   slots. A copy to another array on the stack may move one to secrets anyway.
// - With no range, a secret lies in the frame in which its buffer starts, and
//   not below that start. To put one there has already broken `store`.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_STACKINDEXING_H
#define ONSOC_VERIFIER_ANALYSIS_STACKINDEXING_H

#include "verifier/analysis/Places.h"
#include "verifier/analysis/State.h"

namespace onsoc::verifier {

/// What an access moves at a time.
struct Element {
  uint64_t Size;
  /// What a store writes.
  Inputs Stored = {};
  /// Whether it is public, and no address.
  bool IsSmallNumber = false;
  /// Whether it is part of a copy of any bytes, as by `memcpy`.
  bool IsBulk = false;
};

class StackIndexing {
public:
  StackIndexing(Context &Ctx, State &Now, const Destination &At, Element Each);

  /// What may be loaded.
  Inputs load();
  void store();

private:
  bool isSaved(int64_t Offset) const;
  bool isInBuffer(int64_t Offset) const {
    return BufferBegin <= Offset && Offset < BufferEnd;
  }
  bool spares(Cell Byte, int64_t Offset, bool MovesPointers);
  llvm::MutableArrayRef<Memory::Page> pages();
  void noteGuesses(bool GuessedSecrets);

  Context &Ctx;
  State &Now;
  const Destination &At;
  Element Each;
  /// Where the buffer may be.
  int64_t BufferBegin, BufferEnd;
  /// Whether the range of the offset says no more than the frame does.
  bool IsUnbounded;
  llvm::SmallVector<std::pair<int64_t, int64_t>, 16> Saved;
  /// The regions of the pointers that it is taken not to touch.
  RegionSet Spared = 0;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_STACKINDEXING_H
