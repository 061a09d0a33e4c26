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

struct Backend {
  llvm::StringLiteral Name;
  Architecture Arch;
  /// The budget: so many vector registers, of so many blocks of data each.
  unsigned Registers, Lanes;
  /// The most registers of blocks that are worth having in flight.
  unsigned MaxVectors;
  /// The registers that one round takes besides its state and its key.
  unsigned RoundTemporaries;
  /// Whether a register has room for two round keys.
  bool CanPackKeys;
  bool HasAes;
  bool HasCarrylessMultiply;
  /// LLVM's target features.
  llvm::StringLiteral Features;
};

/// The module attribute that names the back end.
inline constexpr llvm::StringLiteral BackendAttribute = "aes.backend";

llvm::ArrayRef<Backend> getBackends();

/// Null, after an error, if \p Module names no back end.
const Backend *getBackend(mlir::ModuleOp Module);

} // namespace onsoc::aes

#endif // ONSOC_AES_BACKEND_BACKEND_H
