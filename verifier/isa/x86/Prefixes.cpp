//===- Prefixes.cpp - What an x86-64 instruction's prefixes say -----------===//

#include "verifier/isa/x86/Prefixes.h"
#include "verifier/isa/x86/Registers.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace onsoc::verifier::x86 {

/// Notes Byte if it is a legacy prefix, unless it conflicts with an earlier
/// one.
static bool readLegacy(uint8_t Byte, Encoding &Read) {
  switch (Byte) {
  case RepeatPrefix:
  case RepeatUnequalPrefix:
    if (Read.repeats())
      return false;
    Read.Repeats = Byte == RepeatPrefix ? Encoding::Repeat::WhileEqual
                                        : Encoding::Repeat::WhileUnequal;
    return true;
  case OperandSizePrefix:
    Read.ShortOperands = true;
    return true;
  case 0x67:
    Read.ShortAddresses = true;
    return true;
  case 0xf0:
    Read.Locked = true;
    return true;
  case 0x26: // ES, CS, SS and DS, which do nothing.
  case 0x2e:
  case 0x36:
  case 0x3e:
    return !Read.Segmented;
  case 0x64: // FS and GS.
  case 0x65:
    return !std::exchange(Read.Segmented, true);
  default:
    return false;
  }
}

static bool isRex(uint8_t Byte) { return (Byte & 0xf0) == 0x40; }

static bool isPrefix(uint8_t Byte) {
  Encoding Fresh;
  return isRex(Byte) || readLegacy(Byte, Fresh);
}

static bool readEvex(ArrayRef<uint8_t> Bytes, Encoding &Read) {
  // These bits were fixed until APX, which Capstone does not know.
  if (Bytes.size() < 4 || (Bytes[1] & 0x0c) || !(Bytes[2] & 0x04))
    return false;
  Read.Wide = Bytes[2] & 0x80;
  // From the top: z, L'L, b, V' and the mask.
  uint8_t Options = Bytes[3];
  Read.ZeroMasked = Options & 0x80;
  Read.BroadcastTo = Options & 0x10 ? 16 << (Options >> 5 & 3) : 0;
  if (Options & 7)
    Read.Mask = Masks[Options & 7];
  return Read.Mask || !Read.ZeroMasked;
}

std::optional<Encoding> readPrefixes(ArrayRef<uint8_t> Bytes) {
  constexpr uint8_t Escape = 0x0f, Evex = 0x62, Vex3 = 0xc4, Vex2 = 0xc5,
                    XopOrPop = 0x8f;
  Encoding Read;
  ArrayRef<uint8_t> Rest = Bytes;
  while (!Rest.empty() && readLegacy(Rest.front(), Read))
    Rest = Rest.drop_front();
  bool HasRex = !Rest.empty() && isRex(Rest.front());
  if (HasRex)
    Read.Wide = Rest.consume_front() & 8;
  if (Rest.empty() || isPrefix(Rest.front()))
    return std::nullopt;

  uint8_t First = Rest.front();
  if (First == Escape)
    Read.EscapeAt = Bytes.size() - Rest.size();
  // The ModRM.reg of `pop` is 0.
  Read.Extended = is_contained({Evex, Vex3, Vex2}, First) ||
                  (First == XopOrPop && Rest.size() > 1 && (Rest[1] & 0x38));
  if (Read.Extended && (HasRex || Read.ShortOperands || Read.repeats()))
    return std::nullopt;
  if (First == Evex && !readEvex(Rest, Read))
    return std::nullopt;
  return Read;
}

} // namespace onsoc::verifier::x86
