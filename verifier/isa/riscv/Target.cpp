//===- Target.cpp - Decoding RV64 -----------------------------------------===//
//
// The two instructions of a `call` or `tail` are lifted as one, so that its
// target is known as a direct branch's is.
//
//===----------------------------------------------------------------------===//

#include "verifier/isa/Decoder.h"
#include "verifier/isa/Platform.h"
#include "verifier/isa/riscv/Lifter.h"
#include "verifier/isa/riscv/Relocations.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace onsoc::verifier::riscv {
namespace {

const FamilyIndex<Lifter> &index() {
  static const FamilyIndex<Lifter> Index = {integerFamilies(), memoryFamilies(),
                                            floatFamilies(), controlFamilies()};
  return Index;
}

/// If Code starts with an `auipc` and a `jalr` through its result, that result.
std::optional<uint64_t> upperOfFarTransfer(ArrayRef<uint8_t> Code,
                                           uint64_t Address) {
  constexpr uint32_t Auipc = 0x17, Jalr = 0x67;
  if (Code.size() < 8)
    return std::nullopt;
  const uint32_t First = support::endian::read32le(Code.data()),
                 Second = support::endian::read32le(Code.data() + 4);
  const uint32_t Register = bits(First, 7, 5);
  if (bits(First, 0, 7) != Auipc || (Second & 0x707f) != Jalr || !Register ||
      bits(Second, 15, 5) != Register)
    return std::nullopt;
  return Address + SignExtend64<32>(First & ~0xfffU);
}

class RiscV final : public IsaWithRegisters {
public:
  RiscV() : IsaWithRegisters(registers()) {}

  Instruction lift(ArrayRef<uint8_t> Code, uint64_t Address,
                   DecodeMode) override {
    Instruction Result;
    const std::optional<uint64_t> Upper = upperOfFarTransfer(Code, Address);
    const unsigned Skipped = Upper ? 4 : 0;
    const Decoder::Decoded Insn =
        Reader.decode(Code.drop_front(Skipped), Address + Skipped);
    if (!Insn || Address % 2)
      return Result;
    Result.Size = Skipped + Insn.Size;

    Lifter L(abi(), Result, Insn.Operands);
    L.Mnemonic = Insn.Mnemonic;
    L.Address = Address;
    L.NextAddress = Address + Result.Size;
    if (const auto *Found = index().find(L.Mnemonic);
        L.require(Found && !Insn.Unpredictable)) {
      Result.Mnemonic = Found->getKey();
      L.Row = Found->second->With;
      if (Upper)
        farTransfer(L, *Upper);
      else
        Found->second->Rule(L);
    }
    L.finish();
    return Result;
  }

  std::string print(ArrayRef<uint8_t> Code, uint64_t Address,
                    DecodeMode) override {
    std::string Text = Printer.decode(Code, Address).text();
    if (upperOfFarTransfer(Code, Address))
      Text += "; " + Printer.decode(Code.drop_front(4), Address + 4).text();
    return Text;
  }

  std::vector<StringRef> mnemonics() const override {
    return mnemonicsOf(index());
  }

private:
  Decoder Reader{Decoder::Dialect::RiscV},
      Printer{Decoder::Dialect::RiscVAliases};
};

} // namespace
} // namespace onsoc::verifier::riscv

namespace onsoc::verifier {

constexpr Platform RiscVPlatform = {
    "riscv64-linux-gnu",
    ELF::EM_RISCV,
    /*PointerSize=*/8,
    /*CodeAlignment=*/2,
    /*HasThumbBit=*/false,
    riscv::Relocations,
    {/*IsAapcs=*/false, /*Splits=*/true, /*SlotSize=*/8, /*Slots=*/8,
     /*NarrowestResult=*/8, /*ResultsAsArguments=*/false, "fa0",
     /*FloatsFallBack=*/true, /*CopiesLargeStructs=*/true},
    []() -> std::unique_ptr<Isa> { return std::make_unique<riscv::RiscV>(); }};

} // namespace onsoc::verifier
