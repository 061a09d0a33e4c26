//===- Relocation.h - The relocations of object files -----------*- C++ -*-===//
//
// Each target's relocations are a table: what is computed, and how the result
// is put into the bytes.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ISA_RELOCATION_H
#define ONSOC_VERIFIER_ISA_RELOCATION_H

#include "llvm/ADT/ArrayRef.h"
#include <array>

namespace onsoc::verifier {

/// In the ELF ABIs' letters: S is the symbol, A the addend, P the place, G the
/// symbol's slot in the GOT.
enum class Formula : uint8_t {
  /// Changes nothing that the analysis follows: a hint, or an offset into
  /// thread-local storage.
  Ignored,
  Absolute,    ///< S + A
  Relative,    ///< S + A - P
  Branch,      ///< S + A - P, where an import's stub stands for it
  Page,        ///< Page(S + A) - Page(P)
  GotAbsolute, ///< G + A
  GotRelative, ///< G + A - P
  GotPage,     ///< Page(G) - Page(P)
  GotOffset,   ///< G + A - GOT
  FromGot,     ///< S + A - GOT
  ToGot,       ///< GOT + A - P
  /// Leads, as GotRelative or GotPage do, to a slot whose value is not known.
  UnknownSlot,
  UnknownSlotPage,
  /// The field's value plus or minus S + A. A pair of them gives a distance.
  Added,
  Subtracted,
  /// The result of the relocation at S, whose field has the high part.
  Paired,
};

/// The bits of an instruction or a word that a relocation fills.
struct RelocatedField {
  uint8_t Size;
  /// Fails if the field cannot hold the result. A Thumb target has bit 0 set.
  bool (*Write)(uint8_t *Bytes, int64_t Result, uint64_t Place);
  /// What it holds: the addend of a REL relocation. Null if the ABI has none.
  int64_t (*Read)(const uint8_t *Bytes) = nullptr;
  bool IsThumbBranch = false;
  /// Whether a Formula::Paired may refer to it.
  bool IsHighPart = false;
};

extern const RelocatedField Word32, Word64;

struct RelocationType {
  Formula Computes;
  const RelocatedField *Fills = &Word32;
  /// How far the result is shifted right.
  uint8_t Shift = 0;
};

struct RelocationRow {
  uint32_t Type;
  RelocationType Means;
};

/// What the dynamic linker does for a relocation.
enum class DynamicRelocation : uint8_t {
  None,
  Relative,
  Absolute,
  GotEntry,
  PltEntry,
  Ifunc,
  /// Copies an object from a library, or writes something else.
  Other,
};

struct RelocationTable {
  /// Null if the type is not known.
  const RelocationType *findStatic(uint32_t Type) const;
  DynamicRelocation findDynamic(uint32_t Type) const;

  llvm::ArrayRef<RelocationRow> Static;
  /// In the order of DynamicRelocation.
  std::array<uint32_t, 6> Dynamic;
};

uint32_t bits(uint64_t From, unsigned Low, unsigned Count);
/// Replaces Count bits of a little-endian word.
void setBits(uint8_t *Bytes, unsigned Low, unsigned Count, uint64_t To);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ISA_RELOCATION_H
