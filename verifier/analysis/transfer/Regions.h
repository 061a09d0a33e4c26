//===- Regions.h - What pointers can lead to --------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_REGIONS_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_REGIONS_H

#include "verifier/analysis/code/Program.h"
#include "verifier/analysis/domain/Value.h"

namespace onsoc::verifier {

/// Whether any of the bytes from Begin to End behind such a pointer is secret.
bool holdsSecrets(const Parameter &Pointer, Wide Begin, Wide End);

/// What is declared of the regions of one function's analysis.
class Regions final : public AddressSpace {
public:
  struct FieldValue {
    int64_t Offset;
    Value Is;
  };
  struct Buffer {
    const Parameter *Declared;
    /// As the report names it.
    std::string Argument;
    /// If it is no argument, but what `onsoc_onchip_acquire` gave.
    uint64_t AcquiredSize = 0;
    std::vector<FieldValue> Fields = {};
  };

  explicit Regions(const Program &Subject) : Subject(Subject) {}

  /// Fails if there are too many.
  std::optional<RegionId> addDeclared(const Parameter &Pointer,
                                      std::string Argument);
  void addField(RegionId Struct, int64_t Offset, Value Is) {
    Buffers[Struct - region::FirstDeclared].Fields.push_back(
        {Offset, std::move(Is)});
  }
  std::optional<RegionId> addOnChipStack(uint64_t Size);
  RegionSet onChipStacks() const { return OnChipStacks; }
  RegionId addPublic(const Parameter &Argument);
  const Buffer &declared(RegionId Region) const {
    return Buffers[Region - region::FirstDeclared];
  }
  /// The regions and marks whose memory is declared to hold secrets.
  RegionSet secretBuffers() const {
    return SecretBuffers | setOf(region::SecretMark) |
           setOf(region::OnChipMark);
  }
  bool isDeclaredSecret(RegionId Region, int64_t Offset) const;

  /// Symbol is what the address was made from, if a relocation says so.
  Form imagePointer(uint64_t Address, uint64_t Symbol = 0) const;
  /// One of these, where 0 is null.
  Value imagePointers(llvm::ArrayRef<uint64_t> Addresses) const;
  Value withAddresses(Value Word) const override;
  void classify(Form &Pointer) const override;

  bool hasGlobals() const { return !Subject.Globals.empty(); }
  /// The GlobalKinds of a pointer that was made with this address.
  uint8_t globalKindsAt(uint64_t Address) const;
  const DeclaredGlobal *globalAt(uint64_t Address) const;
  /// The first declared variable that has secret bytes in this range.
  const DeclaredGlobal *secretGlobalIn(Wide Begin, Wide End) const;
  bool hasGlobalIn(uint32_t Unit) const;

private:
  bool isLabel(uint64_t Address) const;

  const Program &Subject;
  std::vector<Buffer> Buffers;
  RegionId NextPublic = region::FirstPublic, NextInteger = region::FirstInteger;
  RegionSet SecretBuffers = 0, OnChipStacks = 0;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_REGIONS_H
