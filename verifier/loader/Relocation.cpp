//===- Relocation.cpp - The relocations of object files -------------------===//

#include "verifier/loader/Relocation.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace llvm::support::endian;

namespace onsoc::verifier {

namespace {
struct Row {
  uint32_t Type;
  RelocationType Means;
};
} // namespace

static constexpr Row X86Relocations[] = {
    {R_X86_64_NONE, {Formula::Ignored}},
    {R_X86_64_64, {Formula::Absolute, Field::Word64}},
    {R_X86_64_32, {Formula::Absolute}},
    {R_X86_64_32S, {Formula::Absolute}},
    {R_X86_64_PC32, {Formula::Relative}},
    {R_X86_64_PC64, {Formula::Relative, Field::Word64}},
    {R_X86_64_PLT32, {Formula::Branch}},
    {R_X86_64_GOTPCREL, {Formula::GotRelative}},
    {R_X86_64_GOTPCRELX, {Formula::GotRelative}},
    {R_X86_64_REX_GOTPCRELX, {Formula::GotRelative}},
    {R_X86_64_GOT64, {Formula::GotOffset, Field::Word64}},
    {R_X86_64_GOTOFF64, {Formula::FromGot, Field::Word64}},
    {R_X86_64_PLTOFF64, {Formula::FromGot, Field::Word64}},
    {R_X86_64_GOTPC32, {Formula::ToGot}},
    {R_X86_64_GOTPC64, {Formula::ToGot, Field::Word64}},
    {R_X86_64_TPOFF32, {Formula::Ignored}},
    {R_X86_64_DTPOFF32, {Formula::Ignored}},
    {R_X86_64_GOTTPOFF, {Formula::UnknownSlot}},
    {R_X86_64_TLSGD, {Formula::UnknownSlot}},
    {R_X86_64_TLSLD, {Formula::UnknownSlot}},
};

static constexpr Row AArch64Relocations[] = {
    {R_AARCH64_NONE, {Formula::Ignored}},
    {R_AARCH64_ABS64, {Formula::Absolute, Field::Word64}},
    {R_AARCH64_ABS32, {Formula::Absolute}},
    {R_AARCH64_PREL64, {Formula::Relative, Field::Word64}},
    {R_AARCH64_PREL32, {Formula::Relative}},
    {R_AARCH64_PLT32, {Formula::Branch}},
    {R_AARCH64_CALL26, {Formula::Branch, Field::A64Branch26}},
    {R_AARCH64_JUMP26, {Formula::Branch, Field::A64Branch26}},
    {R_AARCH64_CONDBR19, {Formula::Branch, Field::A64Branch19}},
    {R_AARCH64_TSTBR14, {Formula::Branch, Field::A64Branch14}},
    {R_AARCH64_LD_PREL_LO19, {Formula::Relative, Field::A64Branch19}},
    {R_AARCH64_ADR_PREL_LO21, {Formula::Relative, Field::A64Adr}},
    {R_AARCH64_ADR_PREL_PG_HI21, {Formula::Page, Field::A64AdrPage}},
    {R_AARCH64_ADR_PREL_PG_HI21_NC, {Formula::Page, Field::A64AdrPage}},
    {R_AARCH64_ADD_ABS_LO12_NC, {Formula::Absolute, Field::A64Low12}},
    {R_AARCH64_LDST8_ABS_LO12_NC, {Formula::Absolute, Field::A64Low12}},
    {R_AARCH64_LDST16_ABS_LO12_NC, {Formula::Absolute, Field::A64Low12, 1}},
    {R_AARCH64_LDST32_ABS_LO12_NC, {Formula::Absolute, Field::A64Low12, 2}},
    {R_AARCH64_LDST64_ABS_LO12_NC, {Formula::Absolute, Field::A64Low12, 3}},
    {R_AARCH64_LDST128_ABS_LO12_NC, {Formula::Absolute, Field::A64Low12, 4}},
    {R_AARCH64_MOVW_UABS_G0_NC, {Formula::Absolute, Field::A64MoveWide}},
    {R_AARCH64_MOVW_UABS_G1_NC, {Formula::Absolute, Field::A64MoveWide, 16}},
    {R_AARCH64_MOVW_UABS_G2_NC, {Formula::Absolute, Field::A64MoveWide, 32}},
    {R_AARCH64_MOVW_UABS_G3, {Formula::Absolute, Field::A64MoveWide, 48}},
    {R_AARCH64_ADR_GOT_PAGE, {Formula::GotPage, Field::A64AdrPage}},
    {R_AARCH64_LD64_GOT_LO12_NC, {Formula::GotAbsolute, Field::A64Low12, 3}},
    {R_AARCH64_GOT_LD_PREL19, {Formula::GotRelative, Field::A64Branch19}},
    {R_AARCH64_TLSLE_ADD_TPREL_HI12, {Formula::Ignored}},
    {R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, {Formula::Ignored}},
    {R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
     {Formula::UnknownSlotPage, Field::A64AdrPage}},
    {R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC, {Formula::Ignored}},
};

static constexpr Row ArmRelocations[] = {
    {R_ARM_NONE, {Formula::Ignored}},
    {R_ARM_V4BX, {Formula::Ignored}},
    {R_ARM_ABS32, {Formula::Absolute}},
    {R_ARM_TARGET1, {Formula::Absolute}},
    {R_ARM_REL32, {Formula::Relative}},
    {R_ARM_PREL31, {Formula::Relative, Field::Prel31}},
    {R_ARM_GOT_PREL, {Formula::GotRelative}},
    {R_ARM_GOT_BREL, {Formula::GotOffset}},
    {R_ARM_GOTOFF32, {Formula::FromGot}},
    {R_ARM_BASE_PREL, {Formula::ToGot}},
    {R_ARM_CALL, {Formula::Branch, Field::A32Branch}},
    {R_ARM_JUMP24, {Formula::Branch, Field::A32Branch}},
    {R_ARM_PC24, {Formula::Branch, Field::A32Branch}},
    {R_ARM_PLT32, {Formula::Branch, Field::A32Branch}},
    {R_ARM_MOVW_ABS_NC, {Formula::Absolute, Field::A32MoveWide}},
    {R_ARM_MOVT_ABS, {Formula::Absolute, Field::A32MoveWide, 16}},
    {R_ARM_MOVW_PREL_NC, {Formula::Relative, Field::A32MoveWide}},
    {R_ARM_MOVT_PREL, {Formula::Relative, Field::A32MoveWide, 16}},
    {R_ARM_THM_CALL, {Formula::Branch, Field::ThumbBranch24}},
    {R_ARM_THM_JUMP24, {Formula::Branch, Field::ThumbBranch24}},
    {R_ARM_THM_JUMP19, {Formula::Branch, Field::ThumbBranch20}},
    {R_ARM_THM_JUMP11, {Formula::Branch, Field::ThumbBranch11}},
    {R_ARM_THM_MOVW_ABS_NC, {Formula::Absolute, Field::ThumbMoveWide}},
    {R_ARM_THM_MOVT_ABS, {Formula::Absolute, Field::ThumbMoveWide, 16}},
    {R_ARM_THM_MOVW_PREL_NC, {Formula::Relative, Field::ThumbMoveWide}},
    {R_ARM_THM_MOVT_PREL, {Formula::Relative, Field::ThumbMoveWide, 16}},
};

std::optional<RelocationType> findRelocationType(Architecture Arch,
                                                 uint32_t Type) {
  const ArrayRef<Row> Tables[] = {X86Relocations, AArch64Relocations,
                                  ArmRelocations};
  for (const Row &Each : Tables[to_underlying(Arch)])
    if (Each.Type == Type)
      return Each.Means;
  return std::nullopt;
}

DynamicRelocation findDynamicRelocation(Architecture Arch, uint32_t Type) {
  // In the order of DynamicRelocation.
  static constexpr uint32_t Types[][6] = {
      {R_X86_64_NONE, R_X86_64_RELATIVE, R_X86_64_64, R_X86_64_GLOB_DAT,
       R_X86_64_JUMP_SLOT, R_X86_64_IRELATIVE},
      {R_AARCH64_NONE, R_AARCH64_RELATIVE, R_AARCH64_ABS64, R_AARCH64_GLOB_DAT,
       R_AARCH64_JUMP_SLOT, R_AARCH64_IRELATIVE},
      {R_ARM_NONE, R_ARM_RELATIVE, R_ARM_ABS32, R_ARM_GLOB_DAT, R_ARM_JUMP_SLOT,
       R_ARM_IRELATIVE}};
  const auto &Known = Types[to_underlying(Arch)];
  return static_cast<DynamicRelocation>(find(Known, Type) - Known);
}

unsigned RelocationType::size() const {
  if (Fills == Field::ThumbBranch11)
    return 2;
  return Fills == Field::Word64 ? 8 : 4;
}

static uint32_t bits(uint64_t From, unsigned Low, unsigned Count) {
  return (From >> Low) & maskTrailingOnes<uint32_t>(Count);
}

/// Replaces Count bits of a little-endian word. In a 32-bit Thumb instruction,
/// bits 0 to 15 are the first halfword.
static void setBits(uint8_t *Bytes, unsigned Low, unsigned Count, uint64_t To) {
  const uint32_t Mask = maskTrailingOnes<uint32_t>(Count) << Low;
  write32le(Bytes, (read32le(Bytes) & ~Mask) | ((To << Low) & Mask));
}

int64_t RelocationType::readAddend(const uint8_t *Bytes) const {
  if (Fills == Field::ThumbBranch11)
    return SignExtend64<12>(read16le(Bytes) << 1);
  const uint32_t Word = read32le(Bytes), Sign = bits(Word, 10, 1);
  const uint32_t J1 = bits(Word, 29, 1), J2 = bits(Word, 27, 1);
  switch (Fills) {
  case Field::Prel31:
    return SignExtend64<31>(Word);
  case Field::A32Branch:
    return SignExtend64<26>(Word << 2);
  case Field::A32MoveWide:
    return SignExtend64<16>(bits(Word, 16, 4) << 12 | bits(Word, 0, 12));
  case Field::ThumbBranch24:
    return SignExtend64<25>(Sign << 24 | (J1 == Sign) << 23 |
                            (J2 == Sign) << 22 | bits(Word, 0, 10) << 12 |
                            bits(Word, 16, 11) << 1);
  case Field::ThumbBranch20:
    return SignExtend64<21>(Sign << 20 | J2 << 19 | J1 << 18 |
                            bits(Word, 0, 6) << 12 | bits(Word, 16, 11) << 1);
  case Field::ThumbMoveWide:
    return SignExtend64<16>(bits(Word, 0, 4) << 12 | Sign << 11 |
                            bits(Word, 28, 3) << 8 | bits(Word, 16, 8));
  default:
    return SignExtend64<32>(Word);
  }
}

/// Like a linker, turns `bl` into `blx` or back to suit the target.
static bool writeA32Branch(uint8_t *Bytes, int64_t Offset) {
  const uint32_t Opcode = Bytes[3];
  const bool IsCall = Opcode == 0xeb || (Opcode & 0xfe) == 0xfa;
  if (IsCall)
    Bytes[3] = Offset & 1 ? 0xfa | bits(Offset, 1, 1) : 0xeb;
  setBits(Bytes, 0, 24, Offset >> 2);
  return isInt<26>(Offset) && (IsCall || !(Offset & 1));
}

static bool writeThumbBranch(uint8_t *Bytes, int64_t Offset, uint64_t Place) {
  const bool IsCall = bits(read32le(Bytes), 30, 1), ToThumb = Offset & 1;
  if (IsCall)
    setBits(Bytes, 28, 1, ToThumb);
  if (!ToThumb) // `blx` counts from a multiple of 4.
    Offset += Place & 2;
  const uint32_t Sign = bits(Offset, 24, 1);
  setBits(Bytes, 0, 10, Offset >> 12);
  setBits(Bytes, 10, 1, Sign);
  setBits(Bytes, 16, 11, Offset >> 1);
  setBits(Bytes, 27, 1, bits(Offset, 22, 1) == Sign);
  setBits(Bytes, 29, 1, bits(Offset, 23, 1) == Sign);
  return isInt<25>(Offset) && (IsCall || ToThumb);
}

bool RelocationType::write(uint8_t *Bytes, int64_t Result,
                           uint64_t Place) const {
  const int64_t Shifted = Result >> Shift;
  switch (Fills) {
  case Field::Word32:
    write32le(Bytes, Result);
    return isInt<32>(Result);
  case Field::Word64:
    write64le(Bytes, Result);
    return true;
  case Field::Prel31:
    setBits(Bytes, 0, 31, Result);
    return isInt<31>(Result);
  case Field::A64AdrPage:
    Result >>= 12;
    [[fallthrough]];
  case Field::A64Adr:
    setBits(Bytes, 29, 2, Result);
    setBits(Bytes, 5, 19, Result >> 2);
    return isInt<21>(Result);
  case Field::A64Low12:
    setBits(Bytes, 10, 12, (Result & 0xfff) >> Shift);
    return true;
  case Field::A64MoveWide:
    setBits(Bytes, 5, 16, Shifted);
    return true;
  case Field::A64Branch26:
    setBits(Bytes, 0, 26, Result >> 2);
    return isInt<28>(Result);
  case Field::A64Branch19:
    setBits(Bytes, 5, 19, Result >> 2);
    return isInt<21>(Result);
  case Field::A64Branch14:
    setBits(Bytes, 5, 14, Result >> 2);
    return isInt<16>(Result);
  case Field::A32Branch:
    return writeA32Branch(Bytes, Result);
  case Field::A32MoveWide:
    setBits(Bytes, 0, 12, Shifted);
    setBits(Bytes, 16, 4, Shifted >> 12);
    return true;
  case Field::ThumbBranch24:
    return writeThumbBranch(Bytes, Result, Place);
  case Field::ThumbBranch20:
    setBits(Bytes, 0, 6, Result >> 12);
    setBits(Bytes, 10, 1, Result >> 20);
    setBits(Bytes, 16, 11, Result >> 1);
    setBits(Bytes, 27, 1, Result >> 19);
    setBits(Bytes, 29, 1, Result >> 18);
    return isInt<21>(Result) && (Result & 1);
  case Field::ThumbBranch11:
    write16le(Bytes, (read16le(Bytes) & 0xf800) | bits(Result, 1, 11));
    return isInt<12>(Result) && (Result & 1);
  case Field::ThumbMoveWide:
    setBits(Bytes, 0, 4, Shifted >> 12);
    setBits(Bytes, 10, 1, Shifted >> 11);
    setBits(Bytes, 16, 8, Shifted);
    setBits(Bytes, 28, 3, Shifted >> 8);
    return true;
  }
  return false;
}

} // namespace onsoc::verifier
