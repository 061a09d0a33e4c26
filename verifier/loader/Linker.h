//===- Linker.h - Applies a file's relocations ------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_LOADER_LINKER_H
#define ONSOC_VERIFIER_LOADER_LINKER_H

#include "verifier/loader/Image.h"
#include "llvm/ADT/DenseMap.h"

namespace onsoc::verifier {

constexpr uint64_t PageSize = 4096;

/// The symbol that a relocation names.
struct LinkSymbol {
  enum class Is : uint8_t {
    Defined,
    /// A plain number: an absolute symbol, or none.
    Number,
    Imported,
    /// In a section that is not loaded, or thread-local.
    Unusable,
  };

  Is State = Is::Number;
  llvm::StringRef Name;
  /// With the Thumb bit.
  uint64_t Address = 0, Size = 0;
  const Import *From = nullptr;
  bool IsFunction = false, IsWeak = false;
};

struct Relocation {
  uint32_t Type;
  /// In an object, from the start of the section; otherwise as linked.
  uint64_t Offset;
  LinkSymbol Target;
  /// With none, the field holds it.
  std::optional<int64_t> Addend;
};

/// Does to an Image what the static and dynamic linkers would, as far as that
/// can be known. What cannot goes into Image::Unresolved.
class Linker {
public:
  /// Imports' stubs go at CodeEnd, and all else that is made up at DataEnd.
  Linker(Image &File, uint64_t CodeEnd, uint64_t DataEnd, size_t SymbolCount,
         uint64_t ImportSpace);

  /// The room to leave at CodeEnd.
  static uint64_t stubSpace(size_t SymbolCount) {
    return StubSize * (SymbolCount + 1);
  }

  const Import &import(llvm::StringRef Name, uint64_t Resolver = 0);
  /// Address is where Bytes are loaded, or 0 if they are not.
  llvm::Error applyStatic(const Relocation &Fixup,
                          llvm::MutableArrayRef<uint8_t> Bytes,
                          uint64_t Address);
  void applyDynamic(const Relocation &Fixup, bool BindsNow);
  /// Applies the relocations that wait for others, and adds the GOT that an
  /// object's relocations have asked for.
  void finish();

private:
  static constexpr uint64_t StubSize = 4;

  std::optional<int64_t> compute(RelocationType Type, const LinkSymbol &Target,
                                 int64_t Addend, uint64_t Place);
  void applyLowParts();
  uint64_t slotFor(const LinkSymbol &Target);

  /// A relocation that a Formula::Paired may name, and one that does.
  struct HighPart {
    int64_t Result;
    std::optional<Reference> Refers;
  };
  struct LowPart {
    const RelocatedField *Fills;
    uint8_t *Bytes;
    uint64_t Place, High;
  };

  Image &File;
  std::map<uint64_t, HighPart> HighParts;
  std::vector<LowPart> LowParts;
  uint64_t NextStub, UnknownSlot, Got, GotEnd, NextImportData, ImportSize;
  /// By name and resolver, since two local ifuncs may have one name.
  std::map<std::pair<std::string, uint64_t>, const Import *> Known;
  std::map<uint64_t, uint64_t> SlotsByTarget;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_LOADER_LINKER_H
