//===- Seal.h - The routines of a sealed stack ------------------*- C++ -*-===//
//
// Under -fonsoc-overflow=sealed, code reaches its stack through routines that
// encrypt it. docs/sealing.md has the construction. In short, each granule of
// eight bytes holds its plaintext XOR the low half of
//
//   AES-128(0, Key ^ (nonce, address)) ^ Key
//
// and its nonce lies a fixed *distance* above it.
//
// - *Open* draws Key from the CPU's generator, and clears Counter. Address
//   holds the distance. The bytes below the caller's stack pointer are then
//   sealed, for that distance, and as many above it hold their nonces. The
//   caller clears those before its next call.
// - In a kernel it may instead increment the variable that Calls points to. Key
//   is then the formula above, of SealKeyFunction's result, the variable's old
//   value and its address.
// - A *load* or a *store* moves the low bytes of Value from or to Address. A
//   load zero-extends them to a granule, and a store increments Counter for
//   each granule that it writes. The general form takes any address, and seals
//   those within the distance above the stack pointer. The aligned form takes
//   only whole granules of the sealed stack.
//
// The verifier takes only these names from here. It finds out what a
// routine does by executing it symbolically.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_ABI_SEAL_H
#define ONSOC_ABI_SEAL_H

#include "llvm/ADT/StringRef.h"

namespace onsoc::abi {

inline constexpr unsigned SealGranule = 8;

/// In a kernel: `unsigned __int128 (void)`, a secret that no earlier load of
/// the calling code was given.
inline constexpr llvm::StringLiteral SealKeyFunction = "onsoc_seal_key";

struct SealRegisters {
  /// Counter is the low eight bytes of its register.
  llvm::StringLiteral Key, Counter, Address, Value, Calls;
};

inline constexpr SealRegisters X86Seal{"xmm12", "xmm13", "r10", "xmm15", "rbx"},
    AArch64Seal{"q28", "q29", "x15", "q31", "x21"};

} // namespace onsoc::abi

#endif // ONSOC_ABI_SEAL_H
