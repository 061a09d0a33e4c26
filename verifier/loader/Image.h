//===- Image.h - An ELF file, as it would be in memory ----------*- C++ -*-===//
//
// Every file is presented as linked code: an object's sections are laid out and
// relocated, and each undefined symbol gets an address that holds nothing. A
// file that could be loaded anywhere is put at an arbitrary address, and
// fileAddress() leads back to what llvm-objdump prints.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_LOADER_IMAGE_H
#define ONSOC_VERIFIER_LOADER_IMAGE_H

#include "verifier/isa/Platform.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"
#include <deque>
#include <map>

namespace onsoc::verifier {

struct Section {
  llvm::StringRef Name;
  unsigned Index = 0;
  uint64_t Address = 0, Size = 0, FileAddress = 0;
  /// Relocated, and as in the file. Both are empty if it starts as zeros.
  llvm::ArrayRef<uint8_t> Bytes, FileBytes;
  bool Writable = false, Executable = false;

  uint64_t end() const { return Address + Size; }
  bool isPlt() const {
    return Name.starts_with(".plt") || Name.starts_with(".iplt");
  }
};

struct Symbol {
  /// Whether a compiler has split or specialised a function to make this one,
  /// which then has other parameters.
  bool isClone() const;

  llvm::StringRef Name;
  /// Without the Thumb bit.
  uint64_t Address = 0, Size = 0;
  bool IsFunction = false, IsThumb = false;
  bool IsLocal = false;
  /// Whether linking could put something different in its place.
  bool IsReplaceable = false;
  /// Whether it is offered to the dynamic linker.
  bool IsExported = false;
  /// Whether another file's import may bind to it.
  bool IsOffered = false;
  /// An older version of a symbol, which a linker no longer chooses.
  bool IsSuperseded = false;
};

/// A symbol that is undefined, or that an ifunc resolver chooses at run time.
struct Import {
  std::string Name;
  /// Where a branch to it goes, and what its address is.
  uint64_t Stub = 0, Data = 0;
  /// How large it is taken to be, should it be a variable.
  uint64_t Size = 0;
  /// Of an ifunc, with the Thumb bit; otherwise 0.
  uint64_t Resolver = 0;
  /// In Image::Imports.
  uint32_t Index = 0;
};

/// A word that holds an address.
struct Slot {
  uint64_t Target = 0;
  /// The symbol, if the dynamic linker could bind it to another file's.
  llvm::StringRef Preemptible;
  /// An entry of the GOT, which only the dynamic linker writes.
  bool IsBinding = false;
  /// Bound on first use, by code that saves the registers to the stack.
  bool IsLazy = false;
  bool MayBeNull = false;
};

/// A relocation in a loaded section.
struct Reference {
  uint64_t From, To;
  /// The function that it names, if it does, whatever the addend.
  uint64_t Function = 0;
  /// In a file that is not laid out: the address of the symbol, or of its slot
  /// in the GOT, without the addend.
  uint64_t Symbol = 0;
};

/// What the Linux kernel may make of its code.
struct CodePatches {
  /// Instead of the instruction at the key, execution may go on at the value.
  std::multimap<uint64_t, uint64_t> Detours;
  /// Running off the end of a replacement, at the key, leads to the value.
  std::map<uint64_t, uint64_t> Resumptions;
  /// In a vmlinux whose tables cannot be found.
  bool AreUnknown = false;
};

/// Where an exception leads from the calls before End.
struct LandingPad {
  uint64_t End, Target;
};

/// Where a file goes, if it could go anywhere.
struct Placement {
  /// Far from common constants.
  uint64_t Base = 0x13570000;
  /// About how many addresses its imports may take.
  uint64_t ImportSpace = 1 << 29;
};

struct AddressRange {
  uint64_t Begin, End;
};

class Image {
public:
  enum class Type : uint8_t { Object, KernelModule, Executable, Relocatable };

  /// Debug is a separate debug file, or empty. Both must outlive the image.
  static llvm::Expected<std::unique_ptr<Image>>
  load(llvm::MemoryBufferRef Buffer, Placement Where = {},
       llvm::MemoryBufferRef Debug = {});

  llvm::StringRef name() const { return Buffer.getBufferIdentifier(); }
  const Platform &platform() const { return *Target; }
  unsigned pointerSize() const { return Target->PointerSize; }
  bool isLinked() const { return Is != Type::Object; }
  /// Whether a linker has fixed the distances between its sections.
  bool isLaidOut() const { return Is >= Type::Executable; }
  /// Whether a plain number in the code can be an address in this file.
  bool isAbsoluteAddress(uint64_t Number) const;

  const Section *sectionAt(uint64_t Address) const;
  bool isCode(uint64_t Address) const;
  /// From Address to the end of its section.
  llvm::ArrayRef<uint8_t> bytesFrom(uint64_t Address) const;
  bool isWritable(uint64_t Address) const;
  /// Whether these bytes are known, and stay as they are.
  bool isConstant(uint64_t Address, uint64_t Size) const;
  /// Whether a relocation that could not be applied overlaps these bytes.
  bool isUnresolved(uint64_t Address, uint64_t Size) const;

  /// Where an exception in the call at this address leads.
  std::optional<uint64_t> landingPadFor(uint64_t Call) const;

  /// The symbol that holds Address, or else a label just before it.
  const Symbol *symbolAt(uint64_t Address) const;
  /// Whether Function has nothing from Address on, but for x86's `int3`
  /// padding.
  bool endsAt(const Symbol &Function, uint64_t Address) const;
  llvm::SmallVector<const Symbol *, 1> symbolsNamed(llvm::StringRef Name) const;
  /// Whether Name is defined at Address, or imported to there.
  bool hasSymbolAt(uint64_t Address, llvm::StringRef Name) const;
  /// The nearest that is known, from symbols or the unwinding table, or 0.
  uint64_t functionStartBefore(uint64_t Address) const;
  const Import *importAt(uint64_t Address) const;
  const Import *importNamed(llvm::StringRef Name) const;

  uint64_t withThumbBit(uint64_t Address) const;
  uint64_t withoutThumbBit(uint64_t Address) const {
    return Target->HasThumbBit ? Address & ~uint64_t(1) : Address;
  }
  uint64_t fromLinkAddress(uint64_t Address) const { return Address + Bias; }
  uint64_t fileAddress(uint64_t Address) const;
  /// `symbol+0x10`, or failing that the address in the file.
  std::string describe(uint64_t Address) const;

  /// The second holds the DWARF, and may be the same.
  llvm::MemoryBufferRef Buffer, DebugBuffer;
  Architecture Arch = Architecture::X86_64;
  /// That of Arch.
  const Platform *Target = &X86Platform;
  /// `Relocatable` is a shared library or a position-independent executable.
  Type Is = Type::Object;
  uint64_t Bias = 0;
  bool IsStripped = true;
  /// The number of source files that the symbol table names.
  unsigned SourceFiles = 0;
  /// The largest that a segment asks for: the linker's page size, as a rule.
  uint64_t SegmentAlignment = 4096;
  /// Of all sections, those that are empty or not loaded too.
  std::vector<llvm::StringRef> SectionNames;
  /// In an executable, the values of the symbols that start `__onsoc_`, which a
  /// linker script may define outside every section.
  llvm::StringMap<uint64_t> Constants;
  /// From the dynamic section.
  llvm::StringRef SharedName, RunPath;
  std::vector<llvm::StringRef> Needed;
  /// The addresses of its imports, after the last section.
  AddressRange ImportArea = {};
  /// All of these are in order of address. A cluster is a run of sections with
  /// no large gap.
  std::vector<AddressRange> Clusters;
  std::vector<Section> Sections;
  std::vector<Symbol> Symbols;
  std::deque<Import> Imports;
  std::map<uint64_t, Slot> Slots;
  /// From each mapping symbol on: `a` for A32, `t` for Thumb, `d` for data.
  std::map<uint64_t, char> Mapping;
  /// The start and size of each field that a relocation leaves unknown.
  std::map<uint64_t, uint64_t> Unresolved;
  /// Writable sections that are protected once they are relocated.
  uint64_t RelroBegin = 0, RelroEnd = 0;

  std::vector<Reference> References;
  CodePatches Patches;
  /// By the first address of the calls that it serves.
  std::map<uint64_t, LandingPad> LandingPads;
  /// Relocated.
  std::vector<llvm::ArrayRef<uint8_t>> AnnotationSections;
  /// Owns the bytes that differ from the file's.
  std::deque<std::vector<uint8_t>> Storage;

private:
  void index();

  llvm::DenseMap<llvm::StringRef, llvm::SmallVector<const Symbol *, 1>>
      SymbolsByName;
  llvm::DenseMap<llvm::StringRef, const Import *> ImportsByName;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_LOADER_IMAGE_H
