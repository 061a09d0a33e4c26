//===- Explorer.cpp - A sample of every instruction form ------------------===//

#include "test/isa/Explorer.h"
#include "llvm/ADT/STLExtras.h"
#include <deque>

using namespace llvm;

namespace onsoc::isatest {
namespace {

/// Encodings in which the bits of Free are random.
struct Space {
  uint32_t Fixed, Free;
  unsigned Tries;
};

// Besides everything, the corners where few bits are free. A Thumb word is
// written with its first halfword on top.
const Space AArch64Spaces[] = {
    {0x00000000, 0xffffffff, 60000}, {0x0e000000, 0xf1ffffff, 60000},
    {0x0e200800, 0x70dff3ff, 30000}, {0x1ac00000, 0xc001ffff, 5000},
    {0xd503201f, 0x00001fe0, 2000},  {0xd5000000, 0x003fffff, 2000},
    {0xd51b4000, 0x002007ff, 2000},  {0xd61f03c0, 0x00600c3f, 2000},
    {0xd4000000, 0x00e000e3, 200},   {0x1a810020, 0xc000f41f, 200},
    {0xce000000, 0x00ffffff, 20000}, {0xcec08000, 0x000007ff, 20},
    {0x13001c00, 0xc04063ff, 200},   {0x12800000, 0xc060001f, 50},
    {0x00000000, 0x0000ffff, 1}};
const Space A32Spaces[] = {
    {0x00000000, 0xffffffff, 40000}, {0xe0000000, 0x0fffffff, 60000},
    {0xf2000000, 0x01ffffff, 40000}, {0xf3b00000, 0x004fffef, 10000},
    {0xfe000a00, 0x00fff1ef, 5000},  {0xe1800c90, 0x007ff30f, 20000},
    {0xe6800f30, 0x007ff08f, 5000},  {0xe1000f00, 0x06ffff0f, 2000},
    {0xe320f000, 0x0000001f, 200},   {0xf57ff000, 0x0000007f, 1000},
    {0xf1080000, 0x000401c0, 50},    {0xe12fff10, 0x0000002f, 50},
    {0xe10f0000, 0x0000f000, 5},     {0xeee10a10, 0x0010f000, 100},
    {0xe7ffdefe, 0x00000000, 1}};
const Space ThumbSpaces[] = {
    {0x00000000, 0xffffffff, 20000}, {0xe8000000, 0x17ffffff, 80000},
    {0xef000000, 0x10ffffff, 40000}, {0xffb00000, 0x004fffef, 10000},
    {0xfe000a00, 0x00fff1ef, 5000},  {0xe8c00f0f, 0x001ff0f0, 2000},
    {0xfa00f000, 0x01ff0fff, 5000},  {0xf3af8000, 0x00100f7f, 2000},
    {0xf3af8000, 0x0000001f, 200},   {0xee000e90, 0x0010f00f, 50},
    {0xb6000000, 0x09ff0000, 2000},  {0xf3ef8000, 0x00000f00, 5},
    {0xf3808000, 0x000f0f00, 100},   {0xf3200000, 0x008f0f0f, 50},
    {0xeee10a10, 0x0010f000, 100},   {0xdefe0000, 0x00000000, 1}};
const Space RiscVSpaces[] = {
    {0x00000000, 0xffffffff, 30000}, {0x00000033, 0xffffff88, 30000},
    {0x00001013, 0xffffcf88, 30000}, {0x00000053, 0xfe1fff80, 10000},
    {0x0000202f, 0xfe0f9f80, 5000},  {0x00000073, 0x003fff80, 2000},
    {0x00000073, 0x00100000, 10},    {0x0000000f, 0x00001000, 10},
    {0x8330000f, 0x00000000, 1},     {0xc0001073, 0x00000000, 1},
    {0x00000000, 0x00000000, 1}};

Sample fromWord(uint32_t Word, bool Thumb, Random &Rng) {
  Sample Made;
  if (Thumb) {
    Word = Word << 16 | Word >> 16;
    // One time in four, the last of an IT block.
    Made.Mode = Rng() % 4 ? 1 : (Rng() % 14 << 4 | 8) << 8 | 1;
  }
  for (unsigned I = 0; I < 4; ++I)
    Made.Code.push_back(Word >> 8 * I);
  return Made;
}

/// Each way to lead up to an x86 opcode byte.
std::vector<SmallVector<uint8_t, 8>> x86Leads() {
  std::vector<SmallVector<uint8_t, 8>> Leads;
  const SmallVector<uint8_t, 2> Legacy[] = {{}, {0x66}, {0xf3}, {0xf2}};
  const SmallVector<uint8_t, 2> Escapes[] = {
      {}, {0x0f}, {0x0f, 0x38}, {0x0f, 0x3a}};
  for (uint8_t Prefix = 0; Prefix < 4; ++Prefix) {
    for (uint8_t Wide = 0; Wide < 2; ++Wide) {
      for (uint8_t Map = 0; Map < 4; ++Map) {
        Leads.emplace_back(ArrayRef(Legacy[Prefix]));
        Leads.back().append(Wide, 0x48);
        Leads.back().append(Escapes[Map]);
        if (Map == 0)
          continue;
        uint8_t Selector = Wide << 7 | 0x78 | Prefix, Long = Selector | 4;
        Leads.push_back({0xc4, static_cast<uint8_t>(0xe0 | Map), Selector});
        Leads.push_back({0xc4, static_cast<uint8_t>(0xe0 | Map), Long});
        Leads.push_back({0x62, static_cast<uint8_t>(0xf0 | Map), Long, 0x49});
      }
    }
  }
  Leads.insert(Leads.end(), {{0x67}, {0x8f, 0xe8, 0x78}, {0xf3, 0x0f, 0x1e}});
  return Leads;
}

void forEachX86Seed(Random &Rng, function_ref<void(Sample)> Visit) {
  for (const auto &Lead : x86Leads()) {
    for (unsigned Opcode = 0; Opcode < 256; ++Opcode) {
      // x87 and the system instructions take a whole ModRM byte as an opcode.
      bool Dense = (Opcode >= 0xd8 && Opcode <= 0xdf && Lead.empty()) ||
                   ((Opcode == 0x01 || Opcode == 0xae) && Lead.size() == 1);
      for (unsigned I = 0; I < (Dense ? 256 : 16); ++I) {
        // Registers differ where they can, as those of a gather must.
        uint8_t ModRm = Dense ? I : (I & 8 ? 0xc2 : 0x44) | (I + 3) % 8 << 3;
        Sample Made = {SmallVector<uint8_t, 16>(ArrayRef(Lead))};
        Made.Code.append({static_cast<uint8_t>(Opcode), ModRm, 0x0e});
        while (Made.Code.size() < 15)
          Made.Code.push_back(Rng() % 32);
        Visit(std::move(Made));
      }
    }
  }
}

void forEachSeed(const Subject &Tested, Random &Rng,
                 function_ref<void(Sample)> Visit) {
  if (Tested.Arch == Architecture::X86_64)
    return forEachX86Seed(Rng, Visit);
  ArrayRef<Space> Spaces =
      Tested.Arch == Architecture::AArch64   ? ArrayRef(AArch64Spaces)
      : Tested.Arch == Architecture::RiscV64 ? ArrayRef(RiscVSpaces)
      : Tested.Thumb                         ? ArrayRef(ThumbSpaces)
                                             : ArrayRef(A32Spaces);
  for (const Space &Encodings : Spaces)
    for (unsigned I = 0; I < Encodings.Tries; ++I)
      Visit(fromWord(Encodings.Fixed | (Rng() & Encodings.Free), Tested.Thumb,
                     Rng));
}

/// Has room to be a longer instruction than Original.
Sample flipped(const Subject &Tested, Sample Original, unsigned Bit) {
  Original.Code.resize(Tested.Arch == Architecture::X86_64 ? 15 : 4);
  Original.Code[Bit / 8] ^= 1 << Bit % 8;
  return Original;
}

/// The form of a sample that can be lifted, which is also cut to its length.
std::optional<std::string> classify(const Subject &Tested, Sample &Given) {
  Instruction Lifted = Tested.lift(Given);
  if (Lifted.Is != Instruction::Status::Lifted)
    return std::nullopt;
  Given.Code.resize(Lifted.Size);
  std::string Form = Tested.form(Given, Lifted);
  // The runner cannot set the base of an x86 segment.
  if (Tested.Arch == Architecture::X86_64 && StringRef(Form).contains(':'))
    return std::nullopt;
  // Nor RISC-V's gp and tp, which the rules treat like any other register.
  if (Tested.Arch == Architecture::RiscV64 && StringRef(Form).contains("sD"))
    return std::nullopt;
  return Form;
}

} // namespace

std::map<std::string, Sample> explore(const Subject &Tested, Random &Rng) {
  std::map<std::string, Sample> Found;
  std::deque<Sample> Unexpanded;
  auto Visit = [&](Sample Candidate) {
    std::optional<std::string> Form = classify(Tested, Candidate);
    if (!Form)
      return;
    auto [Place, IsNew] = Found.try_emplace(std::move(*Form), Candidate);
    if (IsNew)
      Unexpanded.push_back(std::move(Candidate));
    else if (Candidate.Code.size() < Place->second.Code.size())
      Place->second = std::move(Candidate); // It has no idle prefix.
  };

  forEachSeed(Tested, Rng, Visit);
  for (; !Unexpanded.empty(); Unexpanded.pop_front()) {
    const Sample &Known = Unexpanded.front();
    for (unsigned Bit = 0; Bit < 8 * Known.Code.size(); ++Bit)
      Visit(flipped(Tested, Known, Bit));
  }
  return Found;
}

Sample vary(const Subject &Tested, const Sample &Original, Random &Rng) {
  Sample Current = Original;
  std::optional<std::string> Form = classify(Tested, Current);
  bool TowardsZero = Rng() % 3 == 0;
  for (unsigned Step = 0; Step < (TowardsZero ? 48 : 12); ++Step) {
    unsigned Bit = Rng() % (8 * Current.Code.size());
    if (TowardsZero && !(Current.Code[Bit / 8] >> Bit % 8 & 1))
      continue;
    Sample Next = flipped(Tested, Current, Bit);
    if (classify(Tested, Next) == Form)
      Current = std::move(Next);
  }
  return Current;
}

} // namespace onsoc::isatest
