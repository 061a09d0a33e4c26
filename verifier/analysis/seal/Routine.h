//===- Routine.h - What a seal routine must do ------------------*- C++ -*-===//
//
// A function is a routine of abi/Seal.h if symbolic execution shows all of the
// following, whatever its name and however it is written.
//
// Open. On each path that returns, the counter is 0, and no other register
// depends on the key. Either the key is 16 distinct bytes from draws that
// succeeded, and memory is not touched. Or the count of calls has gone up by
// one, atomically, and the key is the old count's whole pad under the kernel's
// key.
//
// A load or a store, at each of the eight places in a granule, given that each
// granule holds its plaintext XOR its pad (Cipher.h):
//
// - A load gives the plaintext, zero-extended to a word, and writes no memory.
// - A store writes each granule that it overlaps once, and its nonce. That is a
//   number past the old counter and up to the new one, and no other granule
//   gets it. The plaintext changes only where the value goes.
// - The key stays as it is. The key reaches no other register but as a part of
//   a whole pad, whose nonce is spent.
// - A general routine does that if the address is less than the distance above
//   the stack pointer. At any other it is a plain load or store.
// - An aligned routine does that at the start of any granule. Nothing is known
//   of what it does elsewhere.
//
// Nothing else writes the counter (transfer/Seal.h), so no nonce is used twice.
// A pad depends on its granule's address, so no load from outside the sealed
// stack, where any number may pass for a nonce, computes one that a store gets.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_SEAL_ROUTINE_H
#define ONSOC_VERIFIER_ANALYSIS_SEAL_ROUTINE_H

#include "verifier/analysis/code/FileCode.h"

namespace onsoc::verifier::seal {

/// All are empty on a target that has no sealed stacks.
struct Registers {
  Registers(const Program &Subject, const Isa &Target);

  Slice Key, Counter, Address, Value, Calls;
};

struct Routine {
  enum class Kind : uint8_t { Open, Load, Store };

  Kind Does;
  unsigned Size = 0;
  bool IsAligned = false;
  /// The bytes of the register file that it may change: to anything, and to
  /// public data that has nothing of a pointer but to code.
  std::vector<Slice> Clobbers = {}, PublicClobbers = {};
  /// Where it calls abi::SealKeyFunction, and at what address.
  std::map<Position, uint64_t> KeyCalls = {};
};

std::optional<Routine> recogniseOpen(FileCode &Code, Isa &Target,
                                     uint64_t Start);
std::optional<Routine> recogniseAccess(FileCode &Code, Isa &Target,
                                       uint64_t Start, int64_t Distance);

} // namespace onsoc::verifier::seal

#endif // ONSOC_VERIFIER_ANALYSIS_SEAL_ROUTINE_H
