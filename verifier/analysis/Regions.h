//===- Regions.h - What pointers can lead to --------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_REGIONS_H
#define ONSOC_VERIFIER_ANALYSIS_REGIONS_H

#include "verifier/analysis/Value.h"
#include "verifier/policy/Annotations.h"

namespace onsoc::verifier {

/// Whether any of the bytes from Begin to End behind such a pointer is secret.
bool holdsSecrets(const Parameter &Pointer, Wide Begin, Wide End);

/// The regions of one function's analysis.
class Regions {
public:
  struct Buffer {
    const Parameter *Declared;
    /// Counting from 1.
    unsigned Argument;
  };

  Regions(const Image &File, const Annotations &Notes)
      : File(File), Notes(Notes) {}

  void clear();
  /// Fails if there are too many.
  std::optional<RegionId> addDeclared(const Parameter &Pointer,
                                      unsigned Argument);
  RegionId addPublic();
  const Buffer &declared(RegionId Region) const {
    return Buffers[Region - region::FirstDeclared];
  }
  /// The regions and marks whose memory is declared to hold secrets.
  RegionSet secretBuffers() const {
    return SecretBuffers | setOf(region::SecretMark) |
           setOf(region::OnChipMark);
  }

  Form imagePointer(uint64_t Address) const;
  /// In code that is not position-independent, an address is a plain number.
  /// Turns each number that could be one into a pointer.
  Value withAddresses(Value Word) const;
  /// Sets Form::Globals, if the form is an exact address in the image.
  void classify(Form &Pointer) const;
  /// The GlobalKinds of a pointer that was made with this address.
  uint8_t globalKindsAt(uint64_t Address) const;
  const DeclaredGlobal *globalAt(uint64_t Address) const;
  /// The first declared variable that has secret bytes in this range.
  const DeclaredGlobal *secretGlobalIn(Wide Begin, Wide End) const;

  struct StackArea {
    /// What the address of offset 0 is known to be a multiple of.
    uint64_t Alignment = 0;
    /// The offset from which it may overlap what the stack held before.
    int64_t Ceiling = INT64_MAX;
  };
  StackArea &area(RegionId Stack) { return Areas[Stack - region::Stack]; }

private:
  bool isLabel(uint64_t Address) const;

  const Image &File;
  const Annotations &Notes;
  std::vector<Buffer> Buffers;
  RegionId NextPublic = region::FirstPublic;
  RegionSet SecretBuffers = 0;
  StackArea Areas[region::FirstDeclared - region::Stack];
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_REGIONS_H
