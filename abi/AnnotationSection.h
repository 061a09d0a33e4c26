//===- AnnotationSection.h - Layout of the annotation sections --*- C++ -*-===//
//
// All that the compiler and the verifier have in common. The text in the
// sections is specified in docs/annotation-section.md.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_ABI_ANNOTATIONSECTION_H
#define ONSOC_ABI_ANNOTATIONSECTION_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Endian.h"

namespace onsoc::abi {

inline constexpr llvm::StringLiteral DeclarationSection = ".onsoc.declarations";
inline constexpr llvm::StringLiteral RecordSection = ".onsoc.records";
inline constexpr llvm::StringLiteral OnChipSection = ".onsoc.onchip";
/// The one section of version 1.
inline constexpr llvm::StringLiteral AnnotationSection = ".onsoc.annotations";

inline constexpr uint32_t FormatVersion = 2;
inline constexpr llvm::StringLiteral Magic = "onso";

/// Starts every header, in every version. Headers have no alignment.
struct Preamble {
  char Magic[4];
  llvm::support::ulittle32_t Version;
};

/// Starts the declarations of one translation unit.
struct UnitHeader : Preamble {
  /// Of the text that follows.
  llvm::support::ulittle32_t Size, Crc32;
};

/// NUL-terminated text follows. Each offset counts from its own field.
struct RecordHeader : Preamble {
  /// 0 if the record has no address. On 32-bit targets the upper half is zero.
  llvm::support::ulittle64_t AddressOffset;
  /// To the unit for a function's record, and to that record for all others.
  llvm::support::little32_t OwnerOffset;
};

struct Version1RecordHeader : Preamble {
  /// Relocated. On 32-bit targets the upper half is zero.
  llvm::support::ulittle64_t Address;
};

} // namespace onsoc::abi

#endif // ONSOC_ABI_ANNOTATIONSECTION_H
