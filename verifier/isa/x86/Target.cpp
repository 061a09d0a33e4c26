//===- Target.cpp - Decoding x86-64 ---------------------------------------===//

#include "verifier/isa/Decoder.h"
#include "verifier/isa/Targets.h"
#include "verifier/isa/x86/Vector.h"
#include "llvm/ADT/SmallString.h"
#include <capstone/capstone.h>

using namespace llvm;

namespace onsoc::verifier::x86 {
namespace {

const FamilyIndex<Lifter> &scalarIndex() {
  static const FamilyIndex<Lifter> Index = {
      integerFamilies(), bitFamilies(),  transferFamilies(),
      controlFamilies(), maskFamilies(), floatStateFamilies()};
  return Index;
}

const FamilyIndex<VectorOperation> &vectorIndex() {
  static const FamilyIndex<VectorOperation> Index = {arithmeticFamilies(),
                                                     shuffleFamilies()};
  return Index;
}

/// Reads the prefixes itself, since Capstone loses some broadcasts and repeats.
/// Fails on the orders that no assembler writes, which Capstone may misread.
std::optional<Encoding> readPrefixes(ArrayRef<uint8_t> Bytes) {
  Encoding Read;
  size_t Size = Bytes.size();
  bool HasRex = false;
  for (; !Bytes.empty(); Bytes = Bytes.drop_front()) {
    uint8_t Byte = Bytes.front();
    switch (Byte) {
    case X86_PREFIX_REPE:
    case X86_PREFIX_REPNE:
      if (Read.Repeats != Encoding::Repeat::Once)
        return std::nullopt;
      Read.Repeats = Byte == X86_PREFIX_REPE ? Encoding::Repeat::WhileEqual
                                             : Encoding::Repeat::WhileUnequal;
      break;
    case X86_PREFIX_OPSIZE:
      Read.ShortOperands = true;
      break;
    case X86_PREFIX_ADDRSIZE:
      Read.ShortAddresses = true;
      break;
    case X86_PREFIX_FS:
    case X86_PREFIX_GS:
    case X86_PREFIX_CS:
    case X86_PREFIX_DS:
    case X86_PREFIX_ES:
    case X86_PREFIX_SS:
      if (Read.Segmented)
        return std::nullopt;
      Read.Segmented = Byte == X86_PREFIX_FS || Byte == X86_PREFIX_GS;
      break;
    case X86_PREFIX_LOCK:
      Read.Locked = true;
      break;
    case 0x62: // EVEX; its last byte is z, L'L, b, V' and the mask.
               // The fixed bits are APX's, which Capstone does not know.
      if (Bytes.size() < 4 || (Bytes[1] & 0x0c) || !(Bytes[2] & 0x04))
        return std::nullopt;
      Read.Wide = Bytes[2] & 0x80;
      if (Bytes[3] & 7)
        Read.Mask = Masks[Bytes[3] & 7];
      Read.ZeroMasked = Bytes[3] & 0x80;
      Read.BroadcastTo = Bytes[3] & 0x10 ? 16 << (Bytes[3] >> 5 & 3) : 0;
      [[fallthrough]];
    case 0xc4: // VEX
    case 0xc5:
      Read.Extended = true;
      if (HasRex || Read.ShortOperands ||
          Read.Repeats != Encoding::Repeat::Once)
        return std::nullopt;
      return Read;
    default:
      if ((Byte & 0xf0) != 0x40) {
        Read.EscapeAt = Byte == 0x0f ? Size - Bytes.size() : 0;
        // XOP shares its first byte with `pop`, whose ModRM.reg is 0.
        Read.Extended = Byte == 0x8f && Bytes.size() > 1 && (Bytes[1] & 0x38);
        return Read;
      }
      if (std::exchange(HasRex, true))
        return std::nullopt;
      Read.Wide = Byte & 8;
      continue;
    }
    if (HasRex)
      return std::nullopt;
  }
  return std::nullopt;
}

/// A mnemonic without any `lock` or `rep`.
StringRef lastWord(StringRef Text) { return Text.substr(Text.rfind(' ') + 1); }

class X86 final : public IsaWithRegisters {
public:
  X86() : IsaWithRegisters(registers()) {
    for (unsigned Id = 1; Id < X86_REG_ENDING; ++Id)
      Slices[Id] = findRegister(Intel.registerName(Id)).value_or(Slice());
  }

  Instruction lift(ArrayRef<uint8_t> Code, uint64_t Address,
                   DecodeMode) override;

  std::string print(ArrayRef<uint8_t> Code, uint64_t Address,
                    DecodeMode) override {
    return Att.decode(Code, Address).text();
  }

  std::vector<StringRef> mnemonics() const override {
    std::vector<StringRef> Names;
    scalarIndex().appendMnemonics(Names);
    vectorIndex().appendMnemonics(Names);
    return Names;
  }

private:
  Argument convert(Lifter &L, const cs_x86_op &Given) const;
  void readOperands(Lifter &L, const cs_x86 &Detail) const;
  bool ignoresPrefix(const Decoder::Decoded &Insn, const Encoding &Encoded);

  Decoder Intel{Decoder::Dialect::X86}, Att{Decoder::Dialect::X86Att};
  /// By Capstone's number; empty for a register that is not modelled.
  Slice Slices[X86_REG_ENDING];
};

Argument X86::convert(Lifter &L, const cs_x86_op &Given) const {
  auto Modelled = [&](x86_reg Id) {
    L.require(Id == X86_REG_INVALID || Id == X86_REG_RIZ || Id == X86_REG_EIZ ||
              !Slices[Id].empty());
    return Slices[Id];
  };

  Argument Converted;
  Converted.Size = Given.size;
  if (Given.type == X86_OP_IMM) {
    Converted.Is = Argument::Kind::Immediate;
    Converted.Value = Given.imm;
  } else if (Given.type == X86_OP_MEM) {
    Converted.Is = Argument::Kind::Memory;
    Converted.Value = Given.mem.disp;
    Converted.RipRelative = Given.mem.base == X86_REG_RIP;
    if (!Converted.RipRelative)
      Converted.Bytes = Modelled(Given.mem.base);
    Converted.Index = Modelled(Given.mem.index);
    Converted.Scale = Given.mem.scale;
    if (Given.mem.segment == X86_REG_FS || Given.mem.segment == X86_REG_GS)
      Converted.Segment = Given.mem.segment == X86_REG_FS ? FsBase : GsBase;
  } else if (Given.reg >= X86_REG_ST0 && Given.reg <= X86_REG_ST7) {
    Converted.Is = Argument::Kind::X87Register;
  } else {
    Converted.Is = Argument::Kind::Register;
    Converted.Bytes = Modelled(Given.reg);
    Converted.Size = Converted.Bytes.Size;
  }
  return Converted;
}

void X86::readOperands(Lifter &L, const cs_x86 &Detail) const {
  for (const cs_x86_op &Given : ArrayRef(Detail.operands, Detail.op_count))
    L.Arguments.push_back(convert(L, Given));
  // Capstone lists a write mask as the second operand.
  if (L.Encoded.Mask && L.require(L.argument(1).Bytes == L.Encoded.Mask.Bytes))
    L.Arguments.erase(L.Arguments.begin() + 1);
}

/// Puts right, or rejects, what Capstone is known to get wrong.
void correct(Lifter &L, const cs_x86 &Detail) {
  // It gives far calls and jumps the names of near ones.
  unsigned Extension = Detail.modrm >> 3 & 7;
  L.require(L.Encoded.Extended || Detail.opcode[0] != 0xff ||
            (Extension != 3 && Extension != 5));

  // Only 0F 1F is sure to stay a no-op; its neighbours become prefetches.
  L.require(L.Mnemonic != "nop" || L.count() == 0 || Detail.opcode[1] == 0x1f);
  // It accepts these, which processors do not.
  L.require(!L.Encoded.ZeroMasked || L.Encoded.Mask);
  L.require(!L.Encoded.Locked || L.argument(0).isMemory());

  // It may let a stray prefix win over REX.W.
  if (L.Encoded.Wide && L.count() != 0) {
    bool Overridden = L.Encoded.ShortOperands && L.size(0) == 2;
    bool Narrowed =
        (L.Mnemonic == "movbe" || L.Mnemonic == "movnti") && L.size(0) != 8;
    L.require(!Overridden && !Narrowed);
  }

  for (Argument &Given : L.Arguments) {

    L.require(!Given.isMemory() || L.Encoded.BroadcastTo <= Vectors.Size);
    // It takes GFNI's broadcast elements for bytes.
    if (Given.isMemory() && L.Encoded.BroadcastTo && Given.Size == 1) {
      Given.Size = L.Encoded.Wide ? 8 : 4;
      if (Detail.modrm >> 6 == 1)
        Given.Value *= Given.Size;
    }
  }
}

/// Applies the rule for L's mnemonic, and returns the table's own copy of it.
StringRef applyRule(Lifter &L) {
  // Two names are both string and SSE instructions.
  if ((L.Mnemonic == "movsd" || L.Mnemonic == "cmpsd") &&
      L.argument(0).isMemory() && L.argument(1).isMemory())
    L.Mnemonic = L.Mnemonic == "movsd" ? "movsl" : "cmpsl";

  if (const auto *Found = scalarIndex().find(L.Mnemonic)) {
    L.Row = Found->second->With;
    Found->second->Rule(L);
    return Found->getKey();
  }
  if (const auto *Found = vectorIndex().find(L.Mnemonic)) {
    L.Row = Found->second->With;
    VectorOperation Operation(L);
    Found->second->Rule(Operation);
    Operation.commit();
    return Found->getKey();
  }
  L.reject();
  return {};
}

/// Extensions make new instructions by putting 66, F2 or F3 before old ones. If
/// Capstone does not know the new one, it decodes the old. This overwrites
/// Insn.
bool X86::ignoresPrefix(const Decoder::Decoded &Insn, const Encoding &Encoded) {
  bool Repeats = Encoded.Repeats != Encoding::Repeat::Once;
  if (!Encoded.EscapeAt || !(Repeats || Encoded.ShortOperands))
    return false;
  SmallVector<uint8_t, 16> Without;
  for (auto [I, Byte] : enumerate(ArrayRef(Insn.Raw->bytes, Insn.Size))) {
    bool Selects = Repeats ? Byte == X86_PREFIX_REPE || Byte == X86_PREFIX_REPNE
                           : Byte == X86_PREFIX_OPSIZE;
    if (!Selects || I > Encoded.EscapeAt)
      Without.push_back(Byte);
  }
  SmallString<96> With = {lastWord(Insn.Mnemonic), Insn.Operands};
  Decoder::Decoded Plain = Intel.decode(Without, Insn.Raw->address);
  return With == SmallString<96>({lastWord(Plain.Mnemonic), Plain.Operands});
}

Instruction X86::lift(ArrayRef<uint8_t> Code, uint64_t Address, DecodeMode) {
  Instruction Result;
  Decoder::Decoded Insn = Intel.decode(Code, Address);
  if (!Insn)
    return Result;
  Result.Size = Insn.Size;

  Lifter L(abi(), Result);
  // Capstone's instruction ids confuse the comparisons, so go by name.
  L.Mnemonic = lastWord(Insn.Mnemonic);
  L.Address = Address;
  L.NextAddress = Address + Insn.Size;
  if (auto Encoded = readPrefixes(Code.take_front(Insn.Size))) {
    L.Encoded = *Encoded;
    readOperands(L, Insn.Raw->detail->x86);
    correct(L, Insn.Raw->detail->x86);
    Result.Mnemonic = applyRule(L);
    L.require(!ignoresPrefix(Insn, *Encoded));
  } else {
    L.reject();
  }
  L.finish();
  return Result;
}

} // namespace
} // namespace onsoc::verifier::x86

std::unique_ptr<onsoc::verifier::Isa> onsoc::verifier::createX86() {
  return std::make_unique<x86::X86>();
}
