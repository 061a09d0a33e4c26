//===- Relocations.cpp - AArch64's relocations ----------------------------===//

#include "verifier/isa/aarch64/Relocations.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace llvm::ELF;

namespace onsoc::verifier::aarch64 {
namespace {

bool writeAdr(uint8_t *Bytes, int64_t Offset, uint64_t) {
  setBits(Bytes, 29, 2, Offset);
  setBits(Bytes, 5, 19, Offset >> 2);
  return isInt<21>(Offset);
}

bool writeAdrPage(uint8_t *Bytes, int64_t Offset, uint64_t Place) {
  return writeAdr(Bytes, Offset >> 12, Place);
}

/// The offset is scaled as for an access of 2^Scale bytes.
template <unsigned Scale>
bool writeLow12(uint8_t *Bytes, int64_t Address, uint64_t) {
  setBits(Bytes, 10, 12, (Address & 0xfff) >> Scale);
  return true;
}

bool writeMoveWide(uint8_t *Bytes, int64_t Part, uint64_t) {
  setBits(Bytes, 5, 16, Part);
  return true;
}

template <unsigned Low, unsigned Count>
bool writeBranch(uint8_t *Bytes, int64_t Offset, uint64_t) {
  setBits(Bytes, Low, Count, Offset >> 2);
  return isInt<Count + 2>(Offset);
}

constexpr RelocatedField Adr = {4, writeAdr}, AdrPage = {4, writeAdrPage},
                         MoveWide = {4, writeMoveWide},
                         Branch26 = {4, writeBranch<0, 26>},
                         Branch19 = {4, writeBranch<5, 19>},
                         Branch14 = {4, writeBranch<5, 14>};
template <unsigned Scale>
constexpr RelocatedField Low12 = {4, writeLow12<Scale>};

constexpr RelocationRow Rows[] = {
    {R_AARCH64_NONE, {Formula::Ignored}},
    {R_AARCH64_ABS64, {Formula::Absolute, &Word64}},
    {R_AARCH64_ABS32, {Formula::Absolute}},
    {R_AARCH64_PREL64, {Formula::Relative, &Word64}},
    {R_AARCH64_PREL32, {Formula::Relative}},
    {R_AARCH64_PLT32, {Formula::Branch}},
    {R_AARCH64_CALL26, {Formula::Branch, &Branch26}},
    {R_AARCH64_JUMP26, {Formula::Branch, &Branch26}},
    {R_AARCH64_CONDBR19, {Formula::Branch, &Branch19}},
    {R_AARCH64_TSTBR14, {Formula::Branch, &Branch14}},
    {R_AARCH64_LD_PREL_LO19, {Formula::Relative, &Branch19}},
    {R_AARCH64_ADR_PREL_LO21, {Formula::Relative, &Adr}},
    {R_AARCH64_ADR_PREL_PG_HI21, {Formula::Page, &AdrPage}},
    {R_AARCH64_ADR_PREL_PG_HI21_NC, {Formula::Page, &AdrPage}},
    {R_AARCH64_ADD_ABS_LO12_NC, {Formula::Absolute, &Low12<0>}},
    {R_AARCH64_LDST8_ABS_LO12_NC, {Formula::Absolute, &Low12<0>}},
    {R_AARCH64_LDST16_ABS_LO12_NC, {Formula::Absolute, &Low12<1>}},
    {R_AARCH64_LDST32_ABS_LO12_NC, {Formula::Absolute, &Low12<2>}},
    {R_AARCH64_LDST64_ABS_LO12_NC, {Formula::Absolute, &Low12<3>}},
    {R_AARCH64_LDST128_ABS_LO12_NC, {Formula::Absolute, &Low12<4>}},
    {R_AARCH64_MOVW_UABS_G0_NC, {Formula::Absolute, &MoveWide}},
    {R_AARCH64_MOVW_UABS_G1_NC, {Formula::Absolute, &MoveWide, 16}},
    {R_AARCH64_MOVW_UABS_G2_NC, {Formula::Absolute, &MoveWide, 32}},
    {R_AARCH64_MOVW_UABS_G3, {Formula::Absolute, &MoveWide, 48}},
    {R_AARCH64_ADR_GOT_PAGE, {Formula::GotPage, &AdrPage}},
    {R_AARCH64_LD64_GOT_LO12_NC, {Formula::GotAbsolute, &Low12<3>}},
    {R_AARCH64_GOT_LD_PREL19, {Formula::GotRelative, &Branch19}},
    {R_AARCH64_TLSLE_ADD_TPREL_HI12, {Formula::Ignored}},
    {R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, {Formula::Ignored}},
    {R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, {Formula::UnknownSlotPage, &AdrPage}},
    {R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC, {Formula::Ignored}},
};

} // namespace

constexpr RelocationTable Relocations = {
    Rows,
    {R_AARCH64_NONE, R_AARCH64_RELATIVE, R_AARCH64_ABS64, R_AARCH64_GLOB_DAT,
     R_AARCH64_JUMP_SLOT, R_AARCH64_IRELATIVE}};

} // namespace onsoc::verifier::aarch64
