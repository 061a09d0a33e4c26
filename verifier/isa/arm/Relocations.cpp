//===- Relocations.cpp - 32-bit Arm's relocations -------------------------===//
//
// In a 32-bit Thumb instruction, bits 0 to 15 are the first halfword.
//
//===----------------------------------------------------------------------===//

#include "verifier/isa/arm/Relocations.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace llvm::support::endian;

namespace onsoc::verifier::arm {
namespace {

int64_t readPrel31(const uint8_t *Bytes) {
  return SignExtend64<31>(read32le(Bytes));
}

bool writePrel31(uint8_t *Bytes, int64_t Offset, uint64_t) {
  setBits(Bytes, 0, 31, Offset);
  return isInt<31>(Offset);
}

int64_t readA32Branch(const uint8_t *Bytes) {
  return SignExtend64<26>(read32le(Bytes) << 2);
}

/// Like a linker, turns `bl` into `blx` or back to suit the target.
bool writeA32Branch(uint8_t *Bytes, int64_t Offset, uint64_t) {
  const uint32_t Opcode = Bytes[3];
  const bool IsCall = Opcode == 0xeb || (Opcode & 0xfe) == 0xfa;
  if (IsCall)
    Bytes[3] = Offset & 1 ? 0xfa | bits(Offset, 1, 1) : 0xeb;
  setBits(Bytes, 0, 24, Offset >> 2);
  return isInt<26>(Offset) && (IsCall || !(Offset & 1));
}

int64_t readThumbBranch24(const uint8_t *Bytes) {
  const uint32_t Word = read32le(Bytes), Sign = bits(Word, 10, 1);
  return SignExtend64<25>(Sign << 24 | (bits(Word, 29, 1) == Sign) << 23 |
                          (bits(Word, 27, 1) == Sign) << 22 |
                          bits(Word, 0, 10) << 12 | bits(Word, 16, 11) << 1);
}

bool writeThumbBranch24(uint8_t *Bytes, int64_t Offset, uint64_t Place) {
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

int64_t readThumbBranch20(const uint8_t *Bytes) {
  const uint32_t Word = read32le(Bytes);
  return SignExtend64<21>(bits(Word, 10, 1) << 20 | bits(Word, 27, 1) << 19 |
                          bits(Word, 29, 1) << 18 | bits(Word, 0, 6) << 12 |
                          bits(Word, 16, 11) << 1);
}

bool writeThumbBranch20(uint8_t *Bytes, int64_t Offset, uint64_t) {
  setBits(Bytes, 0, 6, Offset >> 12);
  setBits(Bytes, 10, 1, Offset >> 20);
  setBits(Bytes, 16, 11, Offset >> 1);
  setBits(Bytes, 27, 1, Offset >> 19);
  setBits(Bytes, 29, 1, Offset >> 18);
  return isInt<21>(Offset) && (Offset & 1);
}

int64_t readThumbBranch11(const uint8_t *Bytes) {
  return SignExtend64<12>(read16le(Bytes) << 1);
}

bool writeThumbBranch11(uint8_t *Bytes, int64_t Offset, uint64_t) {
  write16le(Bytes, (read16le(Bytes) & 0xf800) | bits(Offset, 1, 11));
  return isInt<12>(Offset) && (Offset & 1);
}

int64_t readA32MoveWide(const uint8_t *Bytes) {
  const uint32_t Word = read32le(Bytes);
  return SignExtend64<16>(bits(Word, 16, 4) << 12 | bits(Word, 0, 12));
}

bool writeA32MoveWide(uint8_t *Bytes, int64_t Part, uint64_t) {
  setBits(Bytes, 0, 12, Part);
  setBits(Bytes, 16, 4, Part >> 12);
  return true;
}

int64_t readThumbMoveWide(const uint8_t *Bytes) {
  const uint32_t Word = read32le(Bytes);
  return SignExtend64<16>(bits(Word, 0, 4) << 12 | bits(Word, 10, 1) << 11 |
                          bits(Word, 28, 3) << 8 | bits(Word, 16, 8));
}

bool writeThumbMoveWide(uint8_t *Bytes, int64_t Part, uint64_t) {
  setBits(Bytes, 0, 4, Part >> 12);
  setBits(Bytes, 10, 1, Part >> 11);
  setBits(Bytes, 16, 8, Part);
  setBits(Bytes, 28, 3, Part >> 8);
  return true;
}

constexpr RelocatedField Prel31 = {4, writePrel31, readPrel31},
                         A32Branch = {4, writeA32Branch, readA32Branch},
                         A32MoveWide = {4, writeA32MoveWide, readA32MoveWide},
                         ThumbBranch24 = {4, writeThumbBranch24,
                                          readThumbBranch24, true},
                         ThumbBranch20 = {4, writeThumbBranch20,
                                          readThumbBranch20, true},
                         ThumbBranch11 = {2, writeThumbBranch11,
                                          readThumbBranch11, true},
                         ThumbMoveWide = {4, writeThumbMoveWide,
                                          readThumbMoveWide};

constexpr RelocationRow Rows[] = {
    {R_ARM_NONE, {Formula::Ignored}},
    {R_ARM_V4BX, {Formula::Ignored}},
    {R_ARM_ABS32, {Formula::Absolute}},
    {R_ARM_TARGET1, {Formula::Absolute}},
    {R_ARM_REL32, {Formula::Relative}},
    {R_ARM_PREL31, {Formula::Relative, &Prel31}},
    {R_ARM_GOT_PREL, {Formula::GotRelative}},
    {R_ARM_GOT_BREL, {Formula::GotOffset}},
    {R_ARM_GOTOFF32, {Formula::FromGot}},
    {R_ARM_BASE_PREL, {Formula::ToGot}},
    {R_ARM_CALL, {Formula::Branch, &A32Branch}},
    {R_ARM_JUMP24, {Formula::Branch, &A32Branch}},
    {R_ARM_PC24, {Formula::Branch, &A32Branch}},
    {R_ARM_PLT32, {Formula::Branch, &A32Branch}},
    {R_ARM_MOVW_ABS_NC, {Formula::Absolute, &A32MoveWide}},
    {R_ARM_MOVT_ABS, {Formula::Absolute, &A32MoveWide, 16}},
    {R_ARM_MOVW_PREL_NC, {Formula::Relative, &A32MoveWide}},
    {R_ARM_MOVT_PREL, {Formula::Relative, &A32MoveWide, 16}},
    {R_ARM_THM_CALL, {Formula::Branch, &ThumbBranch24}},
    {R_ARM_THM_JUMP24, {Formula::Branch, &ThumbBranch24}},
    {R_ARM_THM_JUMP19, {Formula::Branch, &ThumbBranch20}},
    {R_ARM_THM_JUMP11, {Formula::Branch, &ThumbBranch11}},
    {R_ARM_THM_MOVW_ABS_NC, {Formula::Absolute, &ThumbMoveWide}},
    {R_ARM_THM_MOVT_ABS, {Formula::Absolute, &ThumbMoveWide, 16}},
    {R_ARM_THM_MOVW_PREL_NC, {Formula::Relative, &ThumbMoveWide}},
    {R_ARM_THM_MOVT_PREL, {Formula::Relative, &ThumbMoveWide, 16}},
};

} // namespace

constexpr RelocationTable Relocations = {Rows,
                                         {R_ARM_NONE, R_ARM_RELATIVE,
                                          R_ARM_ABS32, R_ARM_GLOB_DAT,
                                          R_ARM_JUMP_SLOT, R_ARM_IRELATIVE}};

} // namespace onsoc::verifier::arm
