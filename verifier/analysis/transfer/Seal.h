//===- Seal.h - A stack that is encrypted -----------------------*- C++ -*-===//
//
// A call to a routine that has been proved to seal (seal/Routine.h) is a load
// or a store of the plaintext, so the stack is followed as any other is. These
// rules keep that true, and the ciphertext secure:
//
// - Only routines read the key. Once anything else has changed the key or the
//   counter, no routine may be called.
// - A routine stores only where it is known whether that is sealed. The nonces
//   start as 0, which no store gets, and then only routines store to them.
// - Each byte is noted as stored Sealed or Clear. One that is read back in the
//   other way is garbage that depends on the key, and so is secret.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_SEAL_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_SEAL_H

#include "verifier/analysis/transfer/Places.h"

namespace onsoc::verifier {

/// What makes an access.
enum class Route : uint8_t { Instruction, GeneralRoutine, AlignedRoutine };

bool isSealed(const Machine &M, const State &Now, const Destination &At,
              uint64_t Size, Route By);
/// Follows the store itself.
void noteSealing(Machine &M, State &Now, const Destination &To, uint64_t Size,
                 Route By);
/// Of up to 64 bytes that are loaded, those that may not be what was stored.
/// All or none, if the place is not known exactly.
Memory::ByteMask garbledBytes(Machine &M, const State &Now,
                              const Destination &From, uint64_t Size, Route By);

/// Makes the bytes below the caller's stack pointer a sealed stack.
void openSeal(Machine &M, State &Now);
/// At the next call. They must be zero.
void takeOverNonces(Machine &M, State &Now);
/// Whether the key, the counter and the stack pointer are fit for a routine.
bool mayCallSealRoutine(const Machine &M, const State &Now);
/// As abi::SealKeyFunction returns. This rules out a public key.
void checkGivenKey(Machine &M, const State &Now);

/// Lives while an ordinary effect is performed.
class SealGuard {
public:
  SealGuard(Machine &M, State &Now, const Effect &Does);
  SealGuard(const SealGuard &) = delete;
  SealGuard &operator=(const SealGuard &) = delete;
  ~SealGuard();

private:
  Machine &M;
  State &Now;
  bool WritesKey = false;
  /// As it was, if the effect writes to it.
  Word Counter;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_SEAL_H
