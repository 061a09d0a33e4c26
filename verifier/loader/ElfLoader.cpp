//===- ElfLoader.cpp - Reads an ELF file into an Image --------------------===//

#include "abi/AnnotationSection.h"
#include "verifier/Support.h"
#include "verifier/loader/Identify.h"
#include "verifier/loader/Image.h"
#include "verifier/loader/KernelPatches.h"
#include "verifier/loader/LandingPads.h"
#include "verifier/loader/Layout.h"
#include "verifier/loader/Linker.h"
#include "llvm/Object/ELF.h"

using namespace llvm;
using namespace llvm::ELF;

namespace onsoc::verifier {

static constexpr uint64_t MaxObjectSize = 1 << 30;

namespace {

template <typename ELFT> class ElfLoader {
  using Header = typename ELFT::Shdr;
  using ElfSymbol = typename ELFT::Sym;

public:
  ElfLoader(const object::ELFFile<ELFT> &Elf, Image &File, Placement Where)
      : Elf(Elf), File(File), Where(Where) {}

  Error load();

private:
  bool isObject() const { return Elf.getHeader().e_type == ET_REL; }
  size_t indexOf(const Header &Each) const { return &Each - Headers.data(); }

  Error identify();
  Error layOutObject();
  Error loadSections();
  Error readSegments();
  Error readDynamicSection(const Header &Table);
  Error readSymbols(const Header &Table);
  Error readDebugSymbols();
  Expected<LinkSymbol> resolve(const ElfSymbol &Raw, StringRef Name,
                               uint32_t SectionIndex);
  void addSymbol(const ElfSymbol &Raw, const LinkSymbol &Resolved);
  Error readRelocations(const Header &Table);
  Error apply(const Header &Table, Relocation Fixup, uint32_t SymbolIndex);

  const object::ELFFile<ELFT> &Elf;
  Image &File;
  const Placement Where;
  ArrayRef<Header> Headers;
  std::optional<Linker> Link;
  size_t SymbolCount = 0;
  uint64_t CodeEnd = 0, DataEnd = 0;
  bool BindsNow = true;
  /// By section index. The address is 0 for one that is not loaded.
  std::vector<uint64_t> Addresses;
  std::vector<MutableArrayRef<uint8_t>> Patchable;
  std::vector<std::vector<LinkSymbol>> SymbolTables;
};

} // namespace

template <typename Header> static bool isLoaded(const Header &Section) {
  return (Section.sh_flags & SHF_ALLOC) && !(Section.sh_flags & SHF_TLS);
}

/// A temporary label stays in the symbol table if a relocation uses it, which
/// on RISC-V even a branch does.
template <typename Sym>
static bool isAssemblerLabel(const Sym &Raw, StringRef Name,
                             const Image &File) {
  return Raw.getBinding() == STB_LOCAL &&
         ((File.Arch == Architecture::RiscV64 &&
           (Name.starts_with(".L") || Name.starts_with("$x"))) ||
          Name.starts_with(".Ltmp") || Name.starts_with(".Lonsoc."));
}

/// Among symbols at one address, the preferred one sorts last: one that can be
/// interposed, since a call may have named it, and then the shortest name,
/// which is usually the public one.
static bool comesBefore(const Symbol &A, const Symbol &B) {
  auto Rank = [](const Symbol &Each) {
    return std::tuple(Each.Address, Each.IsReplaceable, Each.Size != 0,
                      Each.IsExported, ~Each.Name.size());
  };
  return std::pair(Rank(A), B.Name) < std::pair(Rank(B), A.Name);
}

static std::vector<AddressRange> clustersOf(ArrayRef<Section> Sections) {
  constexpr uint64_t LargeGap = 1 << 28;
  std::vector<AddressRange> Clusters;
  for (const Section &Each : Sections)
    if (Clusters.empty() || Each.Address - Clusters.back().End > LargeGap)
      Clusters.push_back({Each.Address, Each.end()});
    else
      Clusters.back().End = Each.end();
  return Clusters;
}

template <typename ELFT> Error ElfLoader<ELFT>::identify() {
  if (Error E = identifyTarget(Elf).moveInto(File.Arch))
    return E;
  File.Target = &platformOf(File.Arch);

  switch (Elf.getHeader().e_type) {
  case ET_REL:
    File.Is = Image::Type::Object;
    return Error::success();
  case ET_EXEC:
    File.Is = Image::Type::Executable;
    return Error::success();
  case ET_DYN:
    File.Is = Image::Type::Relocatable;
    File.Bias = Where.Base;
    return Error::success();
  default:
    return failure("not an object, an executable or a shared library");
  }
}

/// Code comes first, so that every branch reaches the stubs after it.
template <typename ELFT> Error ElfLoader<ELFT>::layOutObject() {
  uint64_t Next = Where.Base;
  for (const bool Code : {true, false}) {
    for (const Header &Each : Headers) {
      if (!isLoaded(Each) || bool(Each.sh_flags & SHF_EXECINSTR) != Code)
        continue;
      // A gap keeps the end of one section from being the start of the next.
      const uint64_t Gap = Code ? 4 : 512;
      const uint64_t Alignment =
          std::clamp<uint64_t>(Each.sh_addralign, 4, 1 << 16);
      Addresses[indexOf(Each)] = alignTo(Next + Gap, Alignment);
      Next = Addresses[indexOf(Each)] + Each.sh_size;
      if (Each.sh_size > MaxObjectSize || Next > Where.Base + MaxObjectSize)
        return failure("its sections take more than 1 GiB");
    }
    if (Code) {
      CodeEnd = Next;
      Next += Linker::stubSpace(SymbolCount);
    }
  }
  DataEnd = Next;
  return Error::success();
}

template <typename ELFT> Error ElfLoader<ELFT>::loadSections() {
  uint64_t Copied = 0;
  for (const Header &Each : Headers) {
    const size_t Index = indexOf(Each);
    Section Loaded;
    if (Error E = Elf.getSectionName(Each).moveInto(Loaded.Name))
      return E;
    File.SectionNames.push_back(Loaded.Name);
    const bool IsAnnotations = Loaded.Name == abi::AnnotationSection;
    if (!isLoaded(Each) && !IsAnnotations)
      continue;
    if (Each.sh_type != SHT_NOBITS)
      if (Error E = Elf.getSectionContents(Each).moveInto(Loaded.FileBytes))
        return E;
    Loaded.Bytes = Loaded.FileBytes;
    if (isObject()) {
      Copied += Loaded.Bytes.size();
      if (Copied > Elf.getBufSize())
        return failure("its sections overlap");
      Patchable[Index] = File.Storage.emplace_back(Loaded.Bytes.vec());
      Loaded.Bytes = Patchable[Index];
    }
    if (IsAnnotations) {
      File.AnnotationSections.push_back(Loaded.Bytes);
      Addresses[Index] = 0;
      continue;
    }
    if (isObject() && Loaded.Name == ".gnu.linkonce.this_module")
      File.Is = Image::Type::KernelModule;
    if (!isObject())
      Addresses[Index] = File.fromLinkAddress(Each.sh_addr);

    Loaded.Index = Index;
    Loaded.Address = Addresses[Index];
    Loaded.FileAddress = Each.sh_addr;
    Loaded.Size = Each.sh_size;
    Loaded.Executable = Each.sh_flags & SHF_EXECINSTR;
    Loaded.Writable = (Each.sh_flags & SHF_WRITE) &&
                      !(isObject() && Loaded.Name.starts_with(".data.rel.ro"));
    if (Loaded.end() < Loaded.Address)
      return failure("section " + Loaded.Name + " runs past the last address");
    if (Loaded.Size)
      File.Sections.push_back(Loaded);
  }
  sort(File.Sections, [](const Section &A, const Section &B) {
    return A.Address < B.Address;
  });
  for (size_t I = 1; I < File.Sections.size(); ++I)
    if (File.Sections[I].Address < File.Sections[I - 1].end())
      return failure("its sections overlap");
  return Error::success();
}

template <typename ELFT>
Error ElfLoader<ELFT>::readDynamicSection(const Header &Table) {
  auto Tags = Elf.template getSectionContentsAsArray<typename ELFT::Dyn>(Table);
  if (!Tags)
    return Tags.takeError();
  const StringRef Strings =
      expectedToOptional(Elf.getLinkAsStrtab(Table)).value_or("");
  BindsNow = false;
  for (const typename ELFT::Dyn &Each : *Tags) {
    const int64_t Tag = Each.getTag();
    const StringRef Text = Strings.substr(Each.getVal()).split('\0').first;
    BindsNow |= Tag == DT_BIND_NOW ||
                (Tag == DT_FLAGS && (Each.getVal() & DF_BIND_NOW)) ||
                (Tag == DT_FLAGS_1 && (Each.getVal() & DF_1_NOW));
    if (Tag == DT_NEEDED)
      File.Needed.push_back(Text);
    else if (Tag == DT_SONAME)
      File.SharedName = Text;
    else if (Tag == DT_RUNPATH || (Tag == DT_RPATH && File.RunPath.empty()))
      File.RunPath = Text;
  }
  return Error::success();
}

template <typename ELFT> Error ElfLoader<ELFT>::readSegments() {
  auto Segments = Elf.program_headers();
  if (!Segments)
    return Segments.takeError();
  for (const auto &Segment : *Segments)
    if (Segment.p_type == PT_LOAD) {
      File.SegmentAlignment =
          std::max<uint64_t>(File.SegmentAlignment, Segment.p_align);
    } else if (Segment.p_type == PT_GNU_RELRO) {
      File.RelroBegin = File.fromLinkAddress(Segment.p_vaddr);
      File.RelroEnd = File.RelroBegin + Segment.p_memsz;
    }

  for (const Header &Each : Headers)
    if (Each.sh_type == SHT_DYNAMIC)
      if (Error E = readDynamicSection(Each))
        return E;
  CodeEnd = File.Sections.empty() ? 0 : File.Sections.back().end() + PageSize;
  DataEnd = CodeEnd + Linker::stubSpace(SymbolCount);
  return Error::success();
}

template <typename ELFT>
Expected<LinkSymbol> ElfLoader<ELFT>::resolve(const ElfSymbol &Raw,
                                              StringRef Name,
                                              uint32_t SectionIndex) {
  LinkSymbol Result;
  Result.Name = Name;
  Result.Address = Raw.st_value;
  Result.Size = Raw.st_size;
  Result.IsWeak = Raw.getBinding() == STB_WEAK;
  Result.IsFunction = Raw.getType() == STT_FUNC;
  const bool IsIfunc = Raw.getType() == STT_GNU_IFUNC;
  if (Raw.isAbsolute() || (Raw.isUndefined() && Name.empty()))
    return Result;

  Result.State = LinkSymbol::Is::Unusable;
  if (Raw.getType() == STT_TLS)
    return Result;
  auto Import = [&](uint64_t Resolver) {
    Result.State = LinkSymbol::Is::Imported;
    // .symtab spells a versioned symbol `name@version`, and .dynsym `name`.
    Result.From = &Link->import(Name.split('@').first, Resolver);
    return Result;
  };
  if (Raw.isUndefined() || Raw.isCommon())
    return Import(0);
  if (SectionIndex >= Headers.size())
    return failure("symbol '" + Name + "' is in a section that does not exist");
  Result.Address += isObject() ? Addresses[SectionIndex] : File.Bias;
  if (IsIfunc)
    return Import(Result.Address);
  if (Addresses[SectionIndex])
    Result.State = LinkSymbol::Is::Defined;
  return Result;
}

template <typename ELFT>
void ElfLoader<ELFT>::addSymbol(const ElfSymbol &Raw,
                                const LinkSymbol &Resolved) {
  const StringRef Name = Resolved.Name;
  const bool IsIfunc = Resolved.From && Resolved.From->Resolver;
  if ((Resolved.State != LinkSymbol::Is::Defined && !IsIfunc) || Name.empty() ||
      Raw.getType() == STT_SECTION || isAssemblerLabel(Raw, Name, File))
    return;
  if (File.Arch != Architecture::X86_64 && Name.size() > 1 && Name[0] == '$' &&
      (Name.size() == 2 || Name[2] == '.')) {
    File.Mapping[Resolved.Address] = Name[1];
    return;
  }
  Symbol &Added = File.Symbols.emplace_back();
  Added.Name = Name;
  Added.IsFunction = Resolved.IsFunction || IsIfunc;
  Added.Address = Added.IsFunction ? File.withoutThumbBit(Resolved.Address)
                                   : Resolved.Address;
  Added.IsThumb = Added.Address != Resolved.Address;
  Added.Size = Raw.st_size;
  // The copies of an inline function or variable, in groups, are all alike.
  Added.IsReplaceable = File.Is == Image::Type::Object && Resolved.IsWeak &&
                        (Raw.st_shndx >= Headers.size() ||
                         !(Headers[Raw.st_shndx].sh_flags & SHF_GROUP));
  if (Added.IsReplaceable && !File.isCode(Added.Address))
    File.Unresolved[Added.Address] = Added.Size;
  Added.IsLocal =
      Raw.getBinding() == STB_LOCAL && Raw.getVisibility() == STV_DEFAULT;
}

template <typename ELFT>
Error ElfLoader<ELFT>::readSymbols(const Header &Table) {
  auto Symbols = Elf.symbols(&Table);
  if (!Symbols)
    return Symbols.takeError();
  Expected<StringRef> Names = Elf.getStringTableForSymtab(Table);
  if (!Names)
    return Names.takeError();

  File.IsStripped &= Table.sh_type != SHT_SYMTAB;
  const bool IsOffered =
      !File.isLaidOut() || isLinuxItself(File) ||
      (Table.sh_type == SHT_DYNSYM && File.Is == Image::Type::Relocatable);

  ArrayRef<typename ELFT::Word> LargeIndices;
  ArrayRef<typename ELFT::Versym> Versions;
  for (const Header &Each : Headers) {
    if (Each.sh_link != indexOf(Table))
      continue;
    if (Each.sh_type == SHT_SYMTAB_SHNDX)
      if (Error E = Elf.getSHNDXTable(Each).moveInto(LargeIndices))
        return E;
    if (Each.sh_type == SHT_GNU_versym)
      if (Error E =
              Elf.template getSectionContentsAsArray<typename ELFT::Versym>(
                     Each)
                  .moveInto(Versions))
        return E;
  }

  for (auto [Index, Raw] : enumerate(*Symbols)) {
    Expected<StringRef> Name = Raw.getName(*Names);
    if (!Name)
      return Name.takeError();
    const bool IsLarge =
        Raw.st_shndx == SHN_XINDEX && Index < LargeIndices.size();
    Expected<LinkSymbol> Resolved = resolve(
        Raw, *Name, IsLarge ? uint32_t(LargeIndices[Index]) : Raw.st_shndx);
    if (!Resolved)
      return Resolved.takeError();
    SymbolTables[indexOf(Table)].push_back(*Resolved);
    File.SourceFiles += Raw.getType() == STT_FILE;
    if (File.Is == Image::Type::Executable && Raw.isDefined() &&
        Name->starts_with("__onsoc_"))
      File.Constants[*Name] = Raw.st_value;

    const size_t Before = File.Symbols.size();
    addSymbol(Raw, *Resolved);
    if (File.Symbols.size() == Before)
      continue;
    File.Symbols.back().IsExported = Table.sh_type == SHT_DYNSYM;
    File.Symbols.back().IsOffered = Raw.getBinding() != STB_LOCAL && IsOffered;
    File.Symbols.back().IsSuperseded =
        Index < Versions.size() && (Versions[Index].vs_index & VERSYM_HIDDEN);
  }
  return Error::success();
}

template <typename ELFT> Error ElfLoader<ELFT>::readDebugSymbols() {
  auto Debug = object::ELFFile<ELFT>::create(File.DebugBuffer.getBuffer());
  if (!Debug)
    return Debug.takeError();
  auto Tables = Debug->sections();
  if (!Tables)
    return Tables.takeError();
  for (const Header &Table : *Tables) {
    if (Table.sh_type != SHT_SYMTAB)
      continue;
    auto Symbols = Debug->symbols(&Table);
    if (!Symbols)
      return Symbols.takeError();
    Expected<StringRef> Names = Debug->getStringTableForSymtab(Table);
    if (!Names)
      return Names.takeError();
    for (const ElfSymbol &Raw : *Symbols) {
      LinkSymbol Named{LinkSymbol::Is::Defined, "",
                       File.fromLinkAddress(Raw.st_value)};
      Named.IsFunction = Raw.getType() == STT_FUNC;
      if (Error E = Raw.getName(*Names).moveInto(Named.Name))
        return E;
      if (Raw.isDefined() && !Raw.isAbsolute() && Raw.getType() <= STT_FUNC &&
          File.sectionAt(Named.Address))
        addSymbol(Raw, Named);
    }
  }
  return Error::success();
}

template <typename ELFT>
Error ElfLoader<ELFT>::apply(const Header &Table, Relocation Fixup,
                             uint32_t SymbolIndex) {
  if (SymbolIndex) {
    if (Table.sh_link >= Headers.size() ||
        SymbolIndex >= SymbolTables[Table.sh_link].size())
      return failure("a relocation names a symbol that does not exist");
    Fixup.Target = SymbolTables[Table.sh_link][SymbolIndex];
  }
  if (isObject())
    return Link->applyStatic(Fixup, Patchable[Table.sh_info],
                             Addresses[Table.sh_info]);
  Link->applyDynamic(Fixup, BindsNow);
  return Error::success();
}

template <typename ELFT>
Error ElfLoader<ELFT>::readRelocations(const Header &Table) {
  if (isObject() && Table.sh_info >= Headers.size())
    return failure("relocations name a section that does not exist");
  if (isObject() ? Patchable[Table.sh_info].empty() : !isLoaded(Table))
    return Error::success();

  auto ApplyAll = [&](auto Entries) -> Error {
    if (!Entries)
      return Entries.takeError();
    for (const auto &Raw : *Entries) {
      Relocation Fixup{Raw.getType(false), Raw.r_offset, {}, std::nullopt};
      if constexpr (std::decay_t<decltype(Raw)>::HasAddend)
        Fixup.Addend = Raw.r_addend;
      if (Error E = apply(Table, Fixup, Raw.getSymbol(false)))
        return E;
    }
    return Error::success();
  };
  if (Table.sh_type == SHT_RELA)
    return ApplyAll(Elf.relas(Table));
  if (Table.sh_type == SHT_REL)
    return ApplyAll(Elf.rels(Table));
  if (Table.sh_type != SHT_RELR)
    return failure("packed relocations (CREL, Android) are not supported");
  auto Packed = Elf.relrs(Table);
  if (!Packed)
    return Packed.takeError();
  return ApplyAll(
      Expected<std::vector<typename ELFT::Rel>>(Elf.decode_relrs(*Packed)));
}

template <typename ELFT> Error ElfLoader<ELFT>::load() {
  if (Error E = identify())
    return E;
  if (Error E = Elf.sections().moveInto(Headers))
    return failure("truncated or corrupt", std::move(E));
  if (Headers.empty())
    return failure("its section headers have been removed");
  Addresses.resize(Headers.size());
  Patchable.resize(Headers.size());
  SymbolTables.resize(Headers.size());

  auto OfType = [&](std::initializer_list<uint32_t> Types) {
    return to_vector(
        make_pointer_range(make_filter_range(Headers, [&](const Header &Each) {
          return is_contained(Types, Each.sh_type);
        })));
  };
  const auto Symbols = OfType({SHT_SYMTAB, SHT_DYNSYM});
  const auto Relocations =
      OfType({SHT_RELA, SHT_REL, SHT_RELR, SHT_CREL, SHT_ANDROID_REL,
              SHT_ANDROID_RELA, SHT_ANDROID_RELR});
  uint64_t TableBytes = 0;
  for (const Header *Table : concat<const Header *const>(Symbols, Relocations))
    TableBytes += std::min<uint64_t>(Table->sh_size, Elf.getBufSize() + 1);
  if (TableBytes > Elf.getBufSize() || Symbols.size() > 2)
    return failure("truncated or corrupt: its tables do not fit in it");
  // In a linked file, a relocation can bring an import of its own: an ifunc.
  for (const Header *Table : Symbols)
    SymbolCount += Table->sh_size / sizeof(ElfSymbol);
  if (!isObject())
    SymbolCount += TableBytes / sizeof(typename ELFT::Rel);

  auto Read = [&]() -> Error {
    if (isObject())
      if (Error E = layOutObject())
        return E;
    if (Error E = loadSections())
      return E;
    if (!isObject())
      if (Error E = readSegments())
        return E;
    File.Clusters = clustersOf(File.Sections);
    Link.emplace(File, CodeEnd, DataEnd, SymbolCount, Where.ImportSpace);
    for (const Header *Table : Symbols)
      if (Error E = readSymbols(*Table))
        return E;
    if (File.IsStripped && File.isLaidOut() && File.DebugBuffer != File.Buffer)
      if (Error E = readDebugSymbols())
        return failure(File.DebugBuffer.getBufferIdentifier(), std::move(E));
    sort(File.Symbols, comesBefore);
    for (const Header *Table : Relocations)
      if (Error E = readRelocations(*Table))
        return E;
    Link->finish();
    // That may have added a GOT.
    File.Clusters = clustersOf(File.Sections);
    // The program never reads its records, so they give no address away.
    erase_if(File.References, [&](const Reference &Each) {
      const Section *Holder = File.sectionAt(Each.From);
      return Holder && Holder->Name == abi::RecordSection;
    });
    return readLandingPads(File);
  };
  if (Error E = Read())
    return failure("cannot be loaded", std::move(E));
  return Error::success();
}

template <typename ELFT> static Error loadAs(Image &File, Placement Where) {
  auto Elf = object::ELFFile<ELFT>::create(File.Buffer.getBuffer());
  if (!Elf)
    return failure("truncated", Elf.takeError());
  return ElfLoader<ELFT>(*Elf, File, Where).load();
}

Expected<std::unique_ptr<Image>>
Image::load(MemoryBufferRef Buffer, Placement Where, MemoryBufferRef Debug) {
  const StringRef Bytes = Buffer.getBuffer();
  if (!Bytes.starts_with(ElfMagic))
    return failure("not an ELF file");
  if (Bytes.size() < EI_NIDENT)
    return failure("truncated in its ELF header");
  const auto [Class, Order] = object::getElfArchType(Bytes);
  if (Order == ELFDATA2MSB)
    return failure("big-endian code is not supported");
  if (Order != ELFDATA2LSB || (Class != ELFCLASS32 && Class != ELFCLASS64))
    return failure("its ELF header is corrupt");

  auto File = std::make_unique<Image>();
  File->Buffer = Buffer;
  File->DebugBuffer = Debug.getBufferSize() ? Debug : Buffer;
  if (Error E = Class == ELFCLASS64 ? loadAs<object::ELF64LE>(*File, Where)
                                    : loadAs<object::ELF32LE>(*File, Where))
    return E;
  File->index();
  if (!File->isLaidOut() || isLinuxItself(*File))
    if (Error E = readKernelPatches(*File))
      return failure("cannot be loaded", std::move(E));
  return File;
}

} // namespace onsoc::verifier
