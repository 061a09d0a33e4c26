//===- SealRoutine.h - The routines of abi/Seal.h, by name ------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_IR_SEALROUTINE_H
#define ONSOC_LLVM_PASS_IR_SEALROUTINE_H

#include "abi/Seal.h"
#include "llvm/ADT/Twine.h"

namespace onsoc {

/// Starts the name of each routine, and of what they refer to.
inline constexpr llvm::StringLiteral SealPrefix = "onsoc.seal.";

struct SealRoutine {
  enum Kind : uint8_t { Open, OpenWithKernelKey, Load, Store };

  std::string name() const {
    if (Does < Load)
      return (SealPrefix + (Does == Open ? "open" : "open.kernel")).str();
    return (SealPrefix + (Does == Load ? "load" : "store") +
            llvm::Twine(Bytes) + (IsAligned ? ".aligned" : ""))
        .str();
  }
  bool movesVector() const { return Bytes > abi::SealGranule; }

  Kind Does;
  /// 8 or 16 if it is aligned, and otherwise 1, 2, 4 or 8.
  unsigned Bytes = 0;
  bool IsAligned = false;
};

/// Two private symbols: an absolute one, and the table that follows.
inline constexpr llvm::StringLiteral SealDistance = "onsoc.seal.distance",
                                     SealConstants = "onsoc.seal.constants";

/// A private variable: how many keys have been derived from the kernel's.
inline constexpr llvm::StringLiteral SealCalls = "onsoc.seal.calls";

/// Each entry has 16 bytes.
namespace seal_constants {
/// Round keys 1 to 10. Round key 0 is zero.
inline constexpr unsigned RoundKeys = 0;
/// The number 1.
inline constexpr unsigned One = 10;
/// The low 1, 2, 4 and 8 bytes.
inline constexpr unsigned Masks = 11;
} // namespace seal_constants

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_SEALROUTINE_H
