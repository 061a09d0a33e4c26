//===- KernelPatches.cpp - Code that Linux rewrites -----------------------===//

#include "verifier/loader/KernelPatches.h"
#include "verifier/Support.h"
#include "verifier/loader/Image.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace onsoc::verifier {

namespace {

/// Reads the tables. In a module their fields are found by their relocations,
/// which also say where a field leads. In vmlinux each is a 32-bit distance.
class PatchReader {
public:
  explicit PatchReader(Image &File) : File(File) {
    if (!File.isLaidOut())
      for (const Reference &Each : File.References)
        TargetsByField[Each.From] = Each.To;
  }

  Error read();

private:
  using EntryReader = void (PatchReader::*)(uint64_t Site, uint64_t Entry);

  Error readTable(const Section &Table, unsigned EntrySize, EntryReader Read);
  bool hasEntriesOf(const Section &Table, unsigned EntrySize) const;
  template <unsigned EntrySize>
  void readAlternative(uint64_t Site, uint64_t Entry);
  void readStaticBranch(uint64_t Site, uint64_t Entry);
  void readExceptionHandler(uint64_t Site, uint64_t Entry);
  void readWarnings(const Section &Table);
  std::optional<uint8_t> bugFlags(uint64_t Entry) const;
  std::optional<uint8_t> flagsInLinkedKernel(uint64_t Entry) const;
  void distrustSites(const Section &Table);
  Error readSection(const Section &Table);
  Error readLinkedKernel();
  std::optional<Section> between(StringRef Start, StringRef Stop) const;

  bool isX86() const { return File.Arch == Architecture::X86_64; }
  uint64_t targetOf(uint64_t Field) const {
    if (const ArrayRef<uint8_t> Bytes = File.bytesFrom(Field); File.isLaidOut())
      return Bytes.size() < 4
                 ? 0
                 : Field + int32_t(support::endian::read32le(Bytes.data()));
    auto Found = TargetsByField.find(Field);
    return Found == TargetsByField.end() ? 0 : Found->second;
  }
  uint64_t codeAt(uint64_t Field) const {
    const uint64_t Target = targetOf(Field);
    return File.isCode(Target) ? File.withoutThumbBit(Target) : 0;
  }
  void detour(uint64_t Site, uint64_t To) {
    if (To)
      File.Patches.Detours.emplace(Site, To);
    else
      File.Unresolved[Site] = 1;
  }

  Image &File;
  std::map<uint64_t, uint64_t> TargetsByField;
  /// In vmlinux, where it is known from the table as a whole.
  unsigned BugEntrySize = 0;
};

} // namespace

/// Every layout starts with the two addresses and ends with their lengths.
template <unsigned EntrySize>
void PatchReader::readAlternative(uint64_t Site, uint64_t Entry) {
  const ArrayRef<uint8_t> Bytes = File.bytesFrom(Entry);
  constexpr unsigned Lengths = EntrySize - 2;
  const uint64_t Resume = Site + Bytes[Lengths];
  const unsigned Length = Bytes[Lengths + 1];
  if (Length) {
    const uint64_t Replacement = codeAt(Entry + 4);
    auto Known = File.Patches.Resumptions.emplace(Replacement + Length, Resume);
    detour(Site, Known.first->second == Resume ? Replacement : 0);
    return;
  }
  // On AArch64 a function writes the replacement, and only one is understood.
  const bool IsNops =
      isX86() || File.hasSymbolAt(targetOf(Entry + 4), "alt_cb_patch_nops");
  detour(Site, IsNops ? Resume : 0);
}

void PatchReader::readStaticBranch(uint64_t Site, uint64_t Entry) {
  // The site is a jump or a no-op, and may become the other.
  const uint8_t Opcode = File.bytesFrom(Site).front();
  const unsigned Size = !isX86() ? 4 : Opcode == 0xeb || Opcode == 0x66 ? 2 : 5;
  detour(Site, Site + Size);
  detour(Site, codeAt(Entry + 4));
}

void PatchReader::readExceptionHandler(uint64_t Site, uint64_t Entry) {
  detour(Site, codeAt(Entry + 4));
}

std::optional<uint8_t> PatchReader::flagsInLinkedKernel(uint64_t Entry) const {
  const ArrayRef<uint8_t> Bytes = File.bytesFrom(Entry);
  const bool HasFormat =
      BugEntrySize == 12 && isX86() &&
      File.bytesFrom(targetOf(Entry + 4)).take_front() == ArrayRef<uint8_t>(0);
  return Bytes[BugEntrySize == 8 ? 4 : HasFormat ? 8 : BugEntrySize - 2];
}

/// A bug_entry has the site, then a format (newer x86 kernels), then a file
/// and a line (CONFIG_DEBUG_BUGVERBOSE), then the flags.
std::optional<uint8_t> PatchReader::bugFlags(uint64_t Entry) const {
  if (File.isLaidOut())
    return flagsInLinkedKernel(Entry);
  unsigned Strings = 0;
  while (targetOf(Entry + 4 + 4 * Strings))
    ++Strings;
  bool HasLine = Strings != 0;
  if (Strings == 1 && isX86()) {
    // Without a file, a trap's format is empty, which no file's name is.
    const ArrayRef<uint8_t> Text = File.bytesFrom(targetOf(Entry + 4));
    if (Text.empty())
      return std::nullopt;
    HasLine = Text.front() != 0;
  }
  const ArrayRef<uint8_t> Flags =
      File.bytesFrom(Entry + 4 + 4 * Strings + (HasLine ? 2 : 0));
  if (Strings > 2 || Flags.empty())
    return std::nullopt;
  return Flags.front();
}

/// WARN() is a trap after which execution goes on.
void PatchReader::readWarnings(const Section &Table) {
  constexpr uint8_t WarningFlag = 1;
  constexpr uint8_t Ud2[] = {0x0f, 0x0b};
  for (uint64_t Entry = Table.Address; Entry < Table.end();
       Entry += std::max(BugEntrySize, 1U)) {
    const uint64_t Site = codeAt(Entry);
    if (!Site || !(bugFlags(Entry).value_or(WarningFlag) & WarningFlag))
      continue;
    // On x86 a warning with arguments is a call, and its site is no trap.
    if (!isX86())
      detour(Site, Site + 4);
    else if (File.bytesFrom(Site).take_front(2) == ArrayRef(Ud2))
      detour(Site, Site + 2);
  }
}

void PatchReader::distrustSites(const Section &Table) {
  for (uint64_t Field = Table.Address; Field < Table.end(); Field += 4)
    if (const uint64_t Site = codeAt(Field))
      File.Unresolved[Site] = 1;
}

/// No table fits two sizes, since their relocations would overlap.
bool PatchReader::hasEntriesOf(const Section &Table, unsigned EntrySize) const {
  for (uint64_t Entry = Table.Address; Entry < Table.end(); Entry += EntrySize)
    if (!codeAt(Entry))
      return false;
  return Table.Size % EntrySize == 0;
}

Error PatchReader::readTable(const Section &Table, unsigned EntrySize,
                             EntryReader Read) {
  if (!hasEntriesOf(Table, EntrySize))
    return failure(Table.Name + " is not laid out as in Linux 6.1 to 7.3");
  for (uint64_t Entry = Table.Address; Entry < Table.end(); Entry += EntrySize)
    (this->*Read)(codeAt(Entry), Entry);
  return Error::success();
}

Error PatchReader::readSection(const Section &Table) {
  const bool IsArm = File.pointerSize() == 4;
  // Linux 6.3 gave x86's entries two bytes of flags.
  if (Table.Name == ".altinstructions")
    return isX86() && hasEntriesOf(Table, 14)
               ? readTable(Table, 14, &PatchReader::readAlternative<14>)
               : readTable(Table, 12, &PatchReader::readAlternative<12>);
  if (Table.Name == "__jump_table")
    return readTable(Table, IsArm ? 12 : 16, &PatchReader::readStaticBranch);
  if (Table.Name == "__ex_table")
    return readTable(Table, IsArm ? 8 : 12, &PatchReader::readExceptionHandler);
  if (Table.Name == "__bug_table")
    readWarnings(Table);
  else if (is_contained({".alt.smp.init", ".pv_table", ".parainstructions"},
                        Table.Name))
    distrustSites(Table);
  else if (Table.Name == ".static_call.text")
    File.Unresolved[Table.Address] = Table.Size;
  return Error::success();
}

std::optional<Section> PatchReader::between(StringRef Start,
                                            StringRef Stop) const {
  const auto First = File.symbolsNamed(Start), Last = File.symbolsNamed(Stop);
  if (First.size() != 1 || Last.size() != 1)
    return std::nullopt;
  Section Table;
  Table.Address = First[0]->Address;
  Table.Size = Last[0]->Address - Table.Address;
  if (Table.Size > File.bytesFrom(Table.Address).size())
    return std::nullopt;
  return Table;
}

/// The linker script has put some tables among other data.
Error PatchReader::readLinkedKernel() {
  if (File.IsStripped || File.pointerSize() == 4 ||
      is_contained(File.SectionNames, ".parainstructions")) {
    File.Patches.AreUnknown = true;
    return Error::success();
  }
  if (auto Stubs =
          between("__static_call_text_start", "__static_call_text_end"))
    File.Unresolved[Stubs->Address] = Stubs->Size;
  if (auto Calls =
          between("__start_static_call_sites", "__stop_static_call_sites"))
    for (uint64_t Entry = Calls->Address; Entry < Calls->end(); Entry += 8)
      File.Unresolved[targetOf(Entry)] = 1;
  if (auto Bugs = between("__start___bug_table", "__stop___bug_table")) {
    for (const unsigned Size : {16, 12, 8})
      if (hasEntriesOf(*Bugs, Size))
        BugEntrySize = Size;
    File.Patches.AreUnknown = !BugEntrySize;
    if (BugEntrySize)
      readWarnings(*Bugs);
  }
  if (auto Branches = between("__start___jump_table", "__stop___jump_table")) {
    Branches->Name = "__jump_table";
    if (Error E = readSection(*Branches))
      return E;
  }
  if (auto Handlers = between("__start___ex_table", "__stop___ex_table")) {
    Handlers->Name = "__ex_table";
    if (Error E = readSection(*Handlers))
      return E;
  }
  for (const Section &Table : File.Sections)
    if (Table.Name == ".altinstructions" && !Table.Bytes.empty())
      return readSection(Table);
  return Error::success();
}

Error PatchReader::read() {
  if (File.Arch == Architecture::RiscV64) {
    File.Patches.AreUnknown =
        File.isLaidOut() || any_of(File.SectionNames, [](StringRef Name) {
          return is_contained(
              {".alternative", "__jump_table", "__ex_table", "__bug_table"},
              Name);
        });
    return Error::success();
  }
  if (File.isLaidOut())
    return readLinkedKernel();
  for (const Section &Table : File.Sections)
    if (!Table.Bytes.empty())
      if (Error E = readSection(Table))
        return E;
  return Error::success();
}

Error readKernelPatches(Image &File) { return PatchReader(File).read(); }

} // namespace onsoc::verifier
