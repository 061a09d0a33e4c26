//===- Backend.h - What the passes know about a CPU -------------*- C++ -*-===//

#ifndef ONSOC_AES_BACKEND_BACKEND_H
#define ONSOC_AES_BACKEND_BACKEND_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace mlir {
class ModuleOp;
} // namespace mlir

namespace onsoc::aes {

enum class Architecture { X86, AArch64, Arm };

/// A row of <onsoc/aes_table.h>, which explains the numbers.
struct Backend {
  llvm::StringLiteral Name;
  Architecture Arch;
  unsigned Registers, Lanes, MaxVectors, RoundTemporaries;
  /// LLVM's target features.
  llvm::StringRef Features;

  bool has(llvm::StringRef Feature) const;
  bool hasAes() const { return has("aes"); }
  /// On AArch64, it comes with the AES instructions.
  bool hasCarrylessMultiply() const {
    return has(Arch == Architecture::X86 ? "pclmul" : "aes");
  }
  /// Whether it has a carryless multiplication of bytes, at least.
  bool multipliesBytes() const { return has("neon"); }
  /// Whether any multiple of a tweak costs little more than the next one.
  bool canJumpTweaks() const { return has("pclmul"); }
  /// Whether a loop that only hashes is bound by its multiplications, so that
  /// Karatsuba's method pays.
  bool hashesByKaratsuba() const { return has("pclmul"); }
  /// Whether it is so far bound by them that shifts reduce its sums faster.
  bool reducesByShifts() const { return has("vpclmulqdq"); }
  /// Whether a batch does before its rounds all that need not wait for them.
  bool worksAhead() const { return has("avx512f"); }
  /// Whether a register has room for two round keys.
  bool canPackKeys() const { return has("avx"); }
  /// Whether eight blocks at once are bitsliced. SSSE3 has no blend for that,
  /// and its instructions overwrite an operand.
  bool bitslices() const { return has("neon") && !hasAes(); }
  /// Whether a bitsliced round has only just room, beside a key and a tweak.
  bool isCramped() const { return bitslices() && Registers <= 16; }
  /// Whether a loop can hold every round key, and much else besides.
  bool hasSpareRegisters() const { return hasAes() && Registers > 16; }
};

/// The module attribute that names the back end.
inline constexpr llvm::StringLiteral BackendAttribute = "aes.backend";

llvm::ArrayRef<Backend> getBackends();

/// Null, after an error, if \p Module names no back end.
const Backend *getBackend(mlir::ModuleOp Module);

} // namespace onsoc::aes

#endif // ONSOC_AES_BACKEND_BACKEND_H
