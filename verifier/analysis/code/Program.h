//===- Program.h - Files that see each other --------------------*- C++ -*-===//
//
// The files lie side by side in one address space. An import leads to every
// definition of its name in the others, since the order of the link is not
// known.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CODE_PROGRAM_H
#define ONSOC_VERIFIER_ANALYSIS_CODE_PROGRAM_H

#include "verifier/loader/Image.h"
#include "verifier/policy/Annotations.h"
#include "verifier/policy/Policy.h"

namespace onsoc::verifier {

/// An instruction, and how to decode it.
struct Position {
  uint64_t Address = 0;
  DecodeMode Mode = 0;

  auto key() const { return std::pair(Address, Mode); }
  bool operator<(const Position &Other) const { return key() < Other.key(); }
};

/// A file, and all that it declares.
struct LoadedFile {
  std::unique_ptr<Image> Contents;
  Annotations Notes;
};

/// Addresses, those of code with the Thumb bit.
using Targets = llvm::SmallVector<uint64_t, 1>;

/// Whether an import of this name may bind to a definition in Provider. What
/// the C library or the kernel has under a well-known name is not followed.
bool mayBind(llvm::StringRef Name, const Image &Provider);

class Program {
public:
  struct Variable {
    uint64_t Imported, Defined;
  };

  /// The files are for one target, and do not overlap.
  explicit Program(std::vector<const LoadedFile *> Members);

  /// That of the file which holds the address, or comes next after it.
  const Image &fileAt(uint64_t Address) const {
    return *Files[indexAt(Address)]->Contents;
  }
  const Annotations &notesAt(uint64_t Address) const {
    return Files[indexAt(Address)]->Notes;
  }
  Architecture arch() const { return Files.front()->Contents->Arch; }
  unsigned pointerSize() const {
    return Files.front()->Contents->pointerSize();
  }

  // As in Image.

  const Section *sectionAt(uint64_t Address) const {
    return fileAt(Address).sectionAt(Address);
  }
  const Symbol *symbolAt(uint64_t Address) const {
    return fileAt(Address).symbolAt(Address);
  }
  const Import *importAt(uint64_t Address) const {
    return fileAt(Address).importAt(Address);
  }
  bool isCode(uint64_t Address) const {
    return fileAt(Address).isCode(Address);
  }
  bool isConstant(uint64_t Address, uint64_t Size) const {
    return fileAt(Address).isConstant(Address, Size);
  }
  bool isAbsoluteAddress(uint64_t Number) const {
    return HasAbsoluteAddresses && fileAt(Number).isAbsoluteAddress(Number);
  }
  uint64_t withThumbBit(uint64_t Address) const {
    return fileAt(Address).withThumbBit(Address);
  }
  uint64_t withoutThumbBit(uint64_t Address) const {
    return Files.front()->Contents->withoutThumbBit(Address);
  }
  std::string describe(uint64_t Address) const {
    return fileAt(Address).describe(Address);
  }

  /// Numbers what a linker or a loader places as a whole: an import, a section
  /// of an object, or a linked file. It is 0 if there is nothing else.
  uint32_t unitOf(uint64_t Address) const;
  /// The import that is this unit, if it is a variable of another file.
  const Variable *variableOf(uint32_t Unit) const;
  /// Where the other files define an imported function.
  llvm::ArrayRef<uint64_t> definitionsOf(const Import &Callee) const;
  /// The import at this address, or the function there if it counts as one.
  const Import *calleeAt(uint64_t Address) const;
  void makeOpaque(const Symbol &Function);
  /// What the function's own file declares of it, or else one that calls it.
  const Signature *declarationOf(uint64_t Start) const;

  const std::vector<const LoadedFile *> Files;
  /// Those of all the files.
  std::vector<DeclaredGlobal> Globals;
  bool HasExecutable = false, HasAbsoluteAddresses = false;

  /// From `--resolve`: what a word may hold, and where an import may lead.
  std::map<uint64_t, Targets> ResolvedSlots;
  std::map<const Import *, Targets> ResolvedImports;
  World Pointers = World::Open;

private:
  size_t indexAt(uint64_t Address) const {
    return Files.size() == 1 ? 0 : searchFor(Address);
  }
  size_t searchFor(uint64_t Address) const;
  void bind(const LoadedFile &Importer, const Import &Wanted, Targets Found);

  /// The end of each run of addresses, in order, and the index of its file.
  std::vector<std::pair<uint64_t, size_t>> Ends;
  std::vector<uint32_t> FirstUnits;
  llvm::DenseMap<uint32_t, Variable> Variables;
  llvm::DenseMap<const Import *, Targets> Functions;
  std::map<uint64_t, const Signature *> DeclaredByCallers;
  std::map<uint64_t, Import> Opaque;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CODE_PROGRAM_H
