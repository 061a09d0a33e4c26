//===- Relocation.h - The relocations of object files -----------*- C++ -*-===//
//
// Each target's relocations are a table: what is computed, and how the result
// is put into the bytes.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_LOADER_RELOCATION_H
#define ONSOC_VERIFIER_LOADER_RELOCATION_H

#include "verifier/isa/Isa.h"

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
};

enum class Field : uint8_t {
  Word32,
  Word64,
  Prel31,
  A64Adr,
  A64AdrPage,
  /// A 12-bit offset, scaled as for an access of 2^Shift bytes.
  A64Low12,
  A64MoveWide,
  A64Branch26,
  A64Branch19,
  A64Branch14,
  A32Branch,
  A32MoveWide,
  ThumbBranch24,
  ThumbBranch20,
  ThumbBranch11,
  ThumbMoveWide,
};

struct RelocationType {
  Formula Computes;
  Field Fills = Field::Word32;
  /// How far the result is shifted right.
  uint8_t Shift = 0;

  unsigned size() const;
  /// The addend of a REL relocation, which the field itself holds.
  int64_t readAddend(const uint8_t *Bytes) const;
  /// Fails if the field cannot hold the result. A Thumb target has bit 0 set.
  bool write(uint8_t *Bytes, int64_t Result, uint64_t Place) const;
};

std::optional<RelocationType> findRelocationType(Architecture Arch,
                                                 uint32_t Type);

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

DynamicRelocation findDynamicRelocation(Architecture Arch, uint32_t Type);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_LOADER_RELOCATION_H
