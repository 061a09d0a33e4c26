//===- Target.cpp - Decoding x86-64 ---------------------------------------===//

#include "verifier/isa/Decoder.h"
#include "verifier/isa/Targets.h"
#include "verifier/isa/x86/Vector.h"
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
      break;
    case 0x62: // EVEX; its last byte is z, L'L, b, V' and the mask.
      if (Bytes.size() < 4)
        return std::nullopt;
      if (Bytes[3] & 7)
        Read.Mask = Masks[Bytes[3] & 7];
      Read.ZeroMasked = Bytes[3] & 0x80;
      Read.BroadcastTo = Bytes[3] & 0x10 ? 16 << (Bytes[3] >> 5 & 3) : 0;
      [[fallthrough]];
    case 0xc4: // VEX
    case 0xc5:
      Read.Extended = true;
      return Read;
    default:
      if ((Byte & 0xf0) != 0x40) {
        // XOP shares its first byte with `pop`, whose ModRM.reg is 0.
        Read.Extended = Byte == 0x8f && Bytes.size() > 1 && (Bytes[1] & 0x38);
        return Read;
      }
      if (std::exchange(HasRex, true))
        return std::nullopt;
      Read.ShortOperands &= !(Byte & 8);
      continue;
    }
    if (HasRex)
      return std::nullopt;
  }
  return std::nullopt;
}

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

Instruction X86::lift(ArrayRef<uint8_t> Code, uint64_t Address, DecodeMode) {
  Instruction Result;
  Decoder::Decoded Insn = Intel.decode(Code, Address);
  if (!Insn)
    return Result;
  Result.Size = Insn.Size;

  Lifter L(abi(), Result);
  // Capstone's instruction ids confuse the comparisons, so go by name, which
  // comes after any `lock` or `rep`.
  L.Mnemonic = Insn.Mnemonic.substr(Insn.Mnemonic.rfind(' ') + 1);
  L.Address = Address;
  L.NextAddress = Address + Insn.Size;
  if (auto Encoded = readPrefixes(Code.take_front(Insn.Size))) {
    L.Encoded = *Encoded;
    readOperands(L, Insn.Raw->detail->x86);
    Result.Mnemonic = applyRule(L);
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
