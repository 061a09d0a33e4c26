//===- Image.cpp - An ELF file, as it would be in memory ------------------===//

#include "verifier/loader/Image.h"
#include "verifier/Support.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace onsoc::verifier {

/// The last element of Sorted whose Key is at most Address.
template <typename Range, typename Element>
static const Element *lastUpTo(const Range &Sorted, uint64_t Element::*Key,
                               uint64_t Address) {
  auto After = partition_point(
      Sorted, [&](const Element &Each) { return Each.*Key <= Address; });
  return After == Sorted.begin() ? nullptr : &*std::prev(After);
}

bool Symbol::isClone() const {
  return any_of(ArrayRef<StringRef>{".cold", ".part.", ".isra.", ".constprop.",
                                    ".specialized.", ".localalias", "__pfx_",
                                    "__cfi_"},
                [&](StringRef Mark) { return Name.contains(Mark); });
}

bool Image::isAbsoluteAddress(uint64_t Number) const {
  if (Is == Type::Relocatable)
    return false;
  // Compilers fold a loop's first index into an array's address, which may then
  // lie outside the file.
  constexpr uint64_t Slack = 4096;
  return any_of(Clusters,
                [&](AddressRange Each) {
                  return Number >= std::max(Each.Begin, 2 * Slack) - Slack &&
                         Number <= Each.End + Slack;
                }) ||
         importAt(Number) || importAt(Number + Slack);
}

const Section *Image::sectionAt(uint64_t Address) const {
  const Section *Found = lastUpTo(Sections, &Section::Address, Address);
  return Found && Address < Found->end() ? Found : nullptr;
}

bool Image::isCode(uint64_t Address) const {
  const Section *Holder = sectionAt(Address);
  return Holder && Holder->Executable && !Holder->Bytes.empty();
}

ArrayRef<uint8_t> Image::bytesFrom(uint64_t Address) const {
  const Section *Holder = sectionAt(Address);
  if (!Holder || Holder->Bytes.empty())
    return {};
  return Holder->Bytes.drop_front(Address - Holder->Address);
}

bool Image::isConstant(uint64_t Address, uint64_t Size) const {
  const Section *Holder = sectionAt(Address);
  if (!Holder || Holder->Bytes.empty() || Size > Holder->end() - Address)
    return false;
  return !isWritable(Address) && !isWritable(Address + Size - 1) &&
         !isUnresolved(Address, Size);
}

bool Image::isWritable(uint64_t Address) const {
  const Section *Holder = sectionAt(Address);
  return !Holder ||
         (Holder->Writable && (Address < RelroBegin || Address >= RelroEnd));
}

bool Image::isUnresolved(uint64_t Address, uint64_t Size) const {
  auto After = Unresolved.lower_bound(Address + Size);
  if (After == Unresolved.begin())
    return false;
  auto [Start, Length] = *std::prev(After);
  return Start + Length > Address;
}

std::optional<uint64_t> Image::landingPadFor(uint64_t Call) const {
  auto After = LandingPads.upper_bound(Call);
  if (After == LandingPads.begin() || Call >= std::prev(After)->second.End)
    return std::nullopt;
  return std::prev(After)->second.Target;
}

const Symbol *Image::symbolAt(uint64_t Address) const {
  const Section *Holder = sectionAt(Address);
  const Symbol *Nearest = lastUpTo(Symbols, &Symbol::Address, Address);
  if (!Holder || !Nearest || Nearest->Address < Holder->Address)
    return nullptr;
  // Labels within a function have no size.
  const Symbol *Sized = Nearest;
  for (int Left = 64; Left && !Sized->Size && Sized != Symbols.data(); --Left)
    --Sized;
  if (Address - Sized->Address < Sized->Size)
    return Sized;
  return Nearest->Size ? nullptr : Nearest;
}

bool Image::endsAt(const Symbol &Function, uint64_t Address) const {
  constexpr uint8_t Int3 = 0xcc;
  const uint64_t Left = Function.Address + Function.Size - Address;
  if (!Function.IsFunction || Left >= Function.Size)
    return false;
  return all_of(bytesFrom(Address).take_front(Left), [&](uint8_t Byte) {
    return Arch == Architecture::X86_64 && Byte == Int3;
  });
}

uint64_t Image::functionStartBefore(uint64_t Address) const {
  const Symbol *Holder = symbolAt(Address);
  if (Holder && Holder->IsFunction)
    return Holder->Address;
  // As every linker writes it: pairs of 32-bit offsets from the table's start.
  constexpr uint8_t UsualHeader[] = {1, 0x1b, 3, 0x3b};
  constexpr size_t HeaderSize = 12;
  const auto Table = find_if(Sections, [](const Section &Each) {
    return Each.Name == ".eh_frame_hdr";
  });
  if (Table == Sections.end() || Table->Bytes.size() < HeaderSize ||
      Table->Bytes.take_front(4) != ArrayRef(UsualHeader))
    return 0;
  uint64_t Nearest = 0;
  for (size_t At = HeaderSize; At + 8 <= Table->Bytes.size(); At += 8)
    if (const uint64_t Start =
            Table->Address +
            int32_t(support::endian::read32le(&Table->Bytes[At]));
        Start <= Address)
      Nearest = std::max(Nearest, Start);
  return Nearest;
}

void Image::index() {
  SymbolsByName.reserve(Symbols.size());
  for (const Symbol &Each : Symbols)
    if (auto &Named = SymbolsByName[Each.Name];
        !Each.IsSuperseded &&
        (Named.empty() || Named.back()->Address != Each.Address))
      Named.push_back(&Each);
  for (const Import &Each : Imports)
    ImportsByName.try_emplace(Each.Name, &Each);
}

SmallVector<const Symbol *, 1> Image::symbolsNamed(StringRef Name) const {
  return SymbolsByName.lookup(Name);
}

bool Image::hasSymbolAt(uint64_t Address, StringRef Name) const {
  const Import *Elsewhere = importNamed(Name);
  return (Elsewhere && Elsewhere->Data == Address) ||
         any_of(symbolsNamed(Name),
                [&](const Symbol *Each) { return Each->Address == Address; });
}

const Import *Image::importAt(uint64_t Address) const {
  Address = withoutThumbBit(Address);
  if (const Import *Found = lastUpTo(Imports, &Import::Stub, Address);
      Found && Found->Stub == Address)
    return Found;
  const Import *Found = lastUpTo(Imports, &Import::Data, Address);
  return Found && Address - Found->Data < Found->Size ? Found : nullptr;
}

const Import *Image::importNamed(StringRef Name) const {
  return ImportsByName.lookup(Name);
}

uint64_t Image::withThumbBit(uint64_t Address) const {
  if (!Target->HasThumbBit || (Address & 1))
    return Address;
  if (Arch == Architecture::CortexM)
    return Address | isCode(Address);
  if (const Symbol *Holder = symbolAt(Address);
      Holder && Holder->IsFunction && Holder->Address == Address)
    return Address | Holder->IsThumb;
  auto After = Mapping.upper_bound(Address);
  return Address |
         (After != Mapping.begin() && std::prev(After)->second == 't');
}

uint64_t Image::fileAddress(uint64_t Address) const {
  const Section *Holder = sectionAt(Address);
  return Holder ? Address - Holder->Address + Holder->FileAddress
                : Address - Bias;
}

std::string Image::describe(uint64_t Address) const {
  if (const Import *Elsewhere = importAt(Address))
    return Elsewhere->Name;
  if (isCode(Address))
    Address = withoutThumbBit(Address);
  const Symbol *Holder = symbolAt(Address);
  if (!Holder)
    return hex(fileAddress(Address));
  const uint64_t Offset = Address - Holder->Address;
  return Holder->Name.str() + (Offset ? "+" + hex(Offset) : "");
}

} // namespace onsoc::verifier
