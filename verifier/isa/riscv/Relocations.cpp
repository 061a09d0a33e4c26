//===- Relocations.cpp - RISC-V's relocations -----------------------------===//
//
// An object is taken as a linker that does not relax would leave it.
//
//===----------------------------------------------------------------------===//

#include "verifier/isa/riscv/Relocations.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace llvm::ELF;

namespace onsoc::verifier::riscv {
namespace {

/// The low part is signed, so the high part is rounded.
bool writeHigh20(uint8_t *Bytes, int64_t Result, uint64_t) {
  const uint64_t Rounded = uint64_t(Result) + 0x800;
  setBits(Bytes, 12, 20, Rounded >> 12);
  return isInt<32>(Rounded);
}

bool writeLow12(uint8_t *Bytes, int64_t Result, uint64_t) {
  setBits(Bytes, 20, 12, Result);
  return true;
}

bool writeStoreLow12(uint8_t *Bytes, int64_t Result, uint64_t) {
  setBits(Bytes, 7, 5, Result);
  setBits(Bytes, 25, 7, Result >> 5);
  return true;
}

bool writeCall(uint8_t *Bytes, int64_t Offset, uint64_t Place) {
  return writeHigh20(Bytes, Offset, Place) &&
         writeLow12(Bytes + 4, Offset, Place);
}

/// Some bits of an offset, and where an instruction has them.
struct Run {
  uint8_t From, Count, To;
};

template <unsigned Size, unsigned Width, const auto &Runs>
bool scatter(uint8_t *Bytes, int64_t Offset, uint64_t) {
  uint8_t Word[4] = {};
  std::copy_n(Bytes, Size, Word);
  for (const Run Each : Runs)
    setBits(Word, Each.To, Each.Count, Offset >> Each.From);
  std::copy_n(Word, Size, Bytes);
  return isShiftedInt<Width - 1, 1>(Offset);
}

constexpr Run BranchBits[] = {{1, 4, 8}, {5, 6, 25}, {11, 1, 7}, {12, 1, 31}},
              JumpBits[] = {{1, 10, 21}, {11, 1, 20}, {12, 8, 12}, {20, 1, 31}},
              ShortBranchBits[] = {{1, 2, 3},
                                   {3, 2, 10},
                                   {5, 1, 2},
                                   {6, 2, 5},
                                   {8, 1, 12}},
              ShortJumpBits[] = {{1, 3, 3},  {4, 1, 11}, {5, 1, 2},
                                 {6, 1, 7},  {7, 1, 6},  {8, 2, 9},
                                 {10, 1, 8}, {11, 1, 12}};

constexpr RelocatedField High20 = {4, writeHigh20},
                         PairedHigh20 = {4, writeHigh20, nullptr, false,
                                         /*IsHighPart=*/true},
                         Low12 = {4, writeLow12},
                         StoreLow12 = {4, writeStoreLow12},
                         Call = {8, writeCall},
                         Branch = {4, scatter<4, 13, BranchBits>},
                         Jump = {4, scatter<4, 21, JumpBits>},
                         ShortBranch = {2, scatter<2, 9, ShortBranchBits>},
                         ShortJump = {2, scatter<2, 12, ShortJumpBits>};

constexpr RelocationRow Rows[] = {
    {R_RISCV_NONE, {Formula::Ignored}},
    {R_RISCV_RELAX, {Formula::Ignored}},
    {R_RISCV_ALIGN, {Formula::Ignored}},
    {R_RISCV_64, {Formula::Absolute, &Word64}},
    {R_RISCV_32, {Formula::Absolute}},
    {R_RISCV_32_PCREL, {Formula::Relative}},
    {R_RISCV_PLT32, {Formula::Branch}},
    {R_RISCV_ADD32, {Formula::Added}},
    {R_RISCV_SUB32, {Formula::Subtracted}},
    {R_RISCV_ADD64, {Formula::Added, &Word64}},
    {R_RISCV_SUB64, {Formula::Subtracted, &Word64}},
    {R_RISCV_BRANCH, {Formula::Branch, &Branch}},
    {R_RISCV_JAL, {Formula::Branch, &Jump}},
    {R_RISCV_RVC_BRANCH, {Formula::Branch, &ShortBranch}},
    {R_RISCV_RVC_JUMP, {Formula::Branch, &ShortJump}},
    {R_RISCV_CALL, {Formula::Branch, &Call}},
    {R_RISCV_CALL_PLT, {Formula::Branch, &Call}},
    {R_RISCV_HI20, {Formula::Absolute, &High20}},
    {R_RISCV_LO12_I, {Formula::Absolute, &Low12}},
    {R_RISCV_LO12_S, {Formula::Absolute, &StoreLow12}},
    {R_RISCV_PCREL_HI20, {Formula::Relative, &PairedHigh20}},
    {R_RISCV_GOT_HI20, {Formula::GotRelative, &PairedHigh20}},
    {R_RISCV_TLS_GOT_HI20, {Formula::UnknownSlot, &PairedHigh20}},
    {R_RISCV_TLS_GD_HI20, {Formula::UnknownSlot, &PairedHigh20}},
    {R_RISCV_PCREL_LO12_I, {Formula::Paired, &Low12}},
    {R_RISCV_PCREL_LO12_S, {Formula::Paired, &StoreLow12}},
    {R_RISCV_TPREL_HI20, {Formula::Ignored}},
    {R_RISCV_TPREL_LO12_I, {Formula::Ignored}},
    {R_RISCV_TPREL_LO12_S, {Formula::Ignored}},
    {R_RISCV_TPREL_ADD, {Formula::Ignored}},
};

} // namespace

constexpr RelocationTable Relocations = {
    Rows,
    {R_RISCV_NONE, R_RISCV_RELATIVE, R_RISCV_64,
     /* A GOT entry is a plain word. */ R_RISCV_NONE, R_RISCV_JUMP_SLOT,
     R_RISCV_IRELATIVE}};

} // namespace onsoc::verifier::riscv
