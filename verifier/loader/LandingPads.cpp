//===- LandingPads.cpp - Where exceptions lead ----------------------------===//

#include "verifier/loader/LandingPads.h"
#include "verifier/Support.h"
#include "verifier/loader/Image.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/DebugInfo/DWARF/DWARFDataExtractor.h"
#include "llvm/DebugInfo/DWARF/DWARFDebugFrame.h"

using namespace llvm;

namespace onsoc::verifier {

static DataExtractor readerAt(const Image &File, uint64_t Address) {
  return {File.bytesFrom(Address), /*IsLittleEndian=*/true,
          uint8_t(File.pointerSize())};
}

/// A function whose table is not understood cannot be analysed.
static void readCallSites(Image &File, uint64_t Function, uint64_t Table) {
  const DataExtractor Data = readerAt(File, Table);
  DataExtractor::Cursor At(0);
  const bool HasOwnBase = Data.getU8(At) != dwarf::DW_EH_PE_omit;
  if (Data.getU8(At) != dwarf::DW_EH_PE_omit)
    Data.getULEB128(At); // The types that are caught.
  const uint8_t Encoding = Data.getU8(At);
  const bool IsUnderstood =
      !HasOwnBase && (Encoding == dwarf::DW_EH_PE_uleb128 ||
                      Encoding == dwarf::DW_EH_PE_udata4);
  auto Number = [&]() -> uint64_t {
    return Encoding == dwarf::DW_EH_PE_uleb128 ? Data.getULEB128(At)
                                               : Data.getU32(At);
  };
  const uint64_t Size = Data.getULEB128(At), End = At.tell() + Size;
  while (IsUnderstood && At && At.tell() < End) {
    const uint64_t Begin = Function + Number(), Length = Number(),
                   Pad = Number();
    Data.getULEB128(At); // The action.
    if (Pad)
      File.LandingPads[Begin] = {Begin + Length, Function + Pad};
  }
  if (errorToBool(At.takeError()) || !IsUnderstood ||
      File.isUnresolved(Table, End))
    File.Unresolved[Function] = 1;
}

static Error readFrames(Image &File, const Section &Frames) {
  DWARFDebugFrame Parsed(File.Arch == Architecture::X86_64 ? Triple::x86_64
                                                           : Triple::aarch64,
                         /*IsEH=*/true, Frames.Address);
  if (Error E = Parsed.parse(DWARFDataExtractor(toStringRef(Frames.Bytes),
                                                /*IsLittleEndian=*/true,
                                                File.pointerSize())))
    return failure(Frames.Name, std::move(E));
  for (const dwarf::FrameEntry &Each : Parsed.entries())
    if (const auto *Function = dyn_cast<dwarf::FDE>(&Each))
      if (const uint64_t Table = Function->getLSDAAddress().value_or(0);
          File.sectionAt(Table) && File.sectionAt(Table) != &Frames)
        readCallSites(File, Function->getInitialLocation(), Table);
  return Error::success();
}

static void readArmIndex(Image &File, const Section &Index) {
  constexpr uint32_t IsCompact = 1U << 31, CannotUnwind = 1;
  auto WordAt = [&](uint64_t Address) {
    uint64_t Offset = 0;
    return readerAt(File, Address).getU32(&Offset);
  };
  auto Follow = [&](uint64_t Address) {
    return Address + SignExtend64<31>(WordAt(Address));
  };
  for (uint64_t Entry = Index.Address; Entry + 8 <= Index.end(); Entry += 8) {
    if (const uint32_t Data = WordAt(Entry + 4);
        Data == CannotUnwind || (Data & IsCompact))
      continue;
    // The personality routine, then unwinding instructions, then the table.
    const uint64_t Personality = Follow(Entry + 4);
    if (!(WordAt(Personality) & IsCompact))
      readCallSites(File, File.withoutThumbBit(Follow(Entry)),
                    Personality + 8 + 4 * (WordAt(Personality + 4) >> 24));
  }
}

Error readLandingPads(Image &File) {
  const bool HasTables = any_of(File.Sections, [](const Section &Each) {
    return Each.Name.starts_with(".gcc_except_table");
  });
  for (const Section &Each : File.Sections) {
    if (Each.Name.starts_with(".ARM.exidx") && !Each.Bytes.empty())
      readArmIndex(File, Each);
    else if (Each.Name == ".eh_frame" && HasTables)
      if (Error E = readFrames(File, Each))
        return E;
  }
  return Error::success();
}

} // namespace onsoc::verifier
