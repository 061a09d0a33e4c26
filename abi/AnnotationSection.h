//===- AnnotationSection.h - Layout of .onsoc.annotations -------*- C++ -*-===//
//
// All that the compiler and the verifier have in common. The text of the
// records is specified in docs/annotation-section.md.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_ABI_ANNOTATIONSECTION_H
#define ONSOC_ABI_ANNOTATIONSECTION_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Endian.h"

namespace onsoc::abi {

inline constexpr llvm::StringLiteral AnnotationSection = ".onsoc.annotations";
inline constexpr llvm::StringLiteral OnChipSection = ".onsoc.onchip";

inline constexpr llvm::StringLiteral RecordMagic = "onso";
inline constexpr uint32_t FormatVersion = 1;

/// Starts a record, at any alignment. NUL-terminated text follows it.
struct RecordHeader {
  char Magic[4];
  llvm::support::ulittle32_t Version;
  /// Relocated. On 32-bit targets the upper half is zero.
  llvm::support::ulittle64_t Address;
};

} // namespace onsoc::abi

#endif // ONSOC_ABI_ANNOTATIONSECTION_H
