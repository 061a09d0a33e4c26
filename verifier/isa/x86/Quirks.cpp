//===- Quirks.cpp - What Capstone gets wrong on x86-64 --------------------===//

#include "verifier/isa/x86/Quirks.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include <capstone/capstone.h>

using namespace llvm;

namespace onsoc::verifier::x86 {

StringRef mnemonicOf(const Decoder::Decoded &Insn) {
  return Insn.Mnemonic.substr(Insn.Mnemonic.rfind(' ') + 1);
}

/// Far calls and jumps get the names of near ones.
static bool isFar(const Lifter &L, const cs_x86 &Detail) {
  unsigned Extension = Detail.modrm >> 3 & 7;
  return !L.Encoded.Extended && Detail.opcode[0] == 0xff &&
         (Extension == 3 || Extension == 5);
}

/// Only 0F 1F is sure to stay a no-op. Its neighbours become prefetches.
static bool isReservedHint(const Lifter &L, const cs_x86 &Detail) {
  return L.Mnemonic == "nop" && L.count() != 0 && Detail.opcode[1] != 0x1f;
}

/// The operand-size prefix may win over REX.W, or hide an F2 or F3.
static bool misreadsSizePrefix(const Lifter &L) {
  if (!L.Encoded.ShortOperands)
    return false;
  if (L.Encoded.repeats() && L.Encoded.EscapeAt)
    return !is_contained({"popcnt", "lzcnt", "tzcnt", "crc32"}, L.Mnemonic) ||
           L.Encoded.Wide;
  auto IsWord = [](const Argument &Given) { return Given.Size == 2; };
  return L.Encoded.Wide &&
         (any_of(L.Arguments, IsWord) || L.Mnemonic == "movnti");
}

/// The elements that GFNI broadcasts are taken for bytes.
static void correctBroadcast(Lifter &L, const cs_x86 &Detail) {
  for (Argument &Given : L.Arguments) {
    if (!Given.isMemory() ||
        !L.require(L.Encoded.BroadcastTo <= Vectors.Size) || Given.Size != 1)
      continue;
    Given.Size = L.Encoded.Wide ? 8 : 4;
    bool DisplacementIsScaled = Detail.modrm >> 6 == 1;
    if (DisplacementIsScaled)
      Given.Value *= Given.Size;
  }
}

Decoder::Decoded decode(Decoder &Reader, ArrayRef<uint8_t> Code,
                        uint64_t Address) {
  static constexpr struct {
    uint8_t Opcode;
    bool IsWide;
    StringLiteral Mnemonic;
  } Missing[] = {{0x50, false, "vpdpbusd"},   {0x51, false, "vpdpbusds"},
                 {0x52, false, "vpdpwssd"},   {0x53, false, "vpdpwssds"},
                 {0xb4, true, "vpmadd52luq"}, {0xb5, true, "vpmadd52huq"}};
  // A three-byte VEX prefix for 66 0F 38.
  if (Code.size() > 4 && Code[0] == 0xc4 && (Code[1] & 0x1f) == 2 &&
      (Code[2] & 3) == 1)
    for (const auto &Each : Missing)
      if (Code[3] == Each.Opcode && bool(Code[2] & 0x80) == Each.IsWide) {
        // It has the same operands as `vfmadd231ps`.
        constexpr size_t Longest = 15;
        SmallVector<uint8_t, Longest> Twin(Code.take_front(Longest));
        Twin[3] = 0xb8;
        Decoder::Decoded Insn = Reader.decode(Twin, Address);
        Insn.Mnemonic = Each.Mnemonic;
        return Insn;
      }
  return Reader.decode(Code, Address);
}

void correct(Lifter &L, const Decoder::Decoded &Insn) {
  const cs_x86 &Detail = Insn.Raw->detail->x86;
  L.require(!isFar(L, Detail) && !isReservedHint(L, Detail) &&
            !misreadsSizePrefix(L));
  // With REX.W, `jecxz` is called `jrcxz`.
  L.require(L.Mnemonic != "jrcxz" || !L.Encoded.ShortAddresses);
  L.require(!L.Encoded.Locked || L.argument(0).isMemory());
  if (L.Encoded.BroadcastTo)
    correctBroadcast(L, Detail);

  // Two names are both string and SSE instructions.
  if ((L.Mnemonic == "movsd" || L.Mnemonic == "cmpsd") &&
      L.argument(0).isMemory() && L.argument(1).isMemory())
    L.Mnemonic = L.Mnemonic == "movsd" ? "movsl" : "cmpsl";
}

/// String instructions take `rep`. So do branches, as `bnd` or as padding.
static bool takesRepeatPrefix(const Lifter &L) {
  StringRef Name = L.Mnemonic;
  bool IsString =
      !L.Encoded.EscapeAt &&
      is_contained({"movs", "stos", "lods", "cmps", "scas"}, Name.drop_back());
  return IsString || Name.starts_with("j") ||
         is_contained({"call", "ret", "pause"}, Name);
}

bool ignoresPrefix(const Lifter &L, const Decoder::Decoded &Insn,
                   Decoder &Reader) {
  bool Repeats = L.Encoded.repeats();
  if (Repeats && takesRepeatPrefix(L))
    return false;
  if (!L.Encoded.EscapeAt || !(Repeats || L.Encoded.ShortOperands))
    return Repeats;

  SmallVector<uint8_t, 16> Without;
  for (auto [I, Byte] : enumerate(ArrayRef(Insn.Raw->bytes, Insn.Size))) {
    bool Selects = Repeats ? Byte == RepeatPrefix || Byte == RepeatUnequalPrefix
                           : Byte == OperandSizePrefix;
    if (!Selects || I > L.Encoded.EscapeAt)
      Without.push_back(Byte);
  }
  SmallString<16> Mnemonic = L.Mnemonic;
  SmallString<96> Operands = Insn.Operands;
  Decoder::Decoded Plain = Reader.decode(Without, L.Address);
  return Mnemonic == mnemonicOf(Plain) &&
         (Repeats || Operands == Plain.Operands);
}

} // namespace onsoc::verifier::x86
