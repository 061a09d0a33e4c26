//===- Target.cpp - Decoding A32 and Thumb --------------------------------===//
//
// A DecodeMode holds the Thumb bit, and in its upper byte the architecture's
// ITSTATE: the condition of this instruction, then a mask for the rest of the
// IT block. Capstone keeps such a state too, but for code that is read in
// order, so it is only ever shown a block of one instruction.
//
//===----------------------------------------------------------------------===//

#include "verifier/isa/Decoder.h"
#include "verifier/isa/Platform.h"
#include "verifier/isa/arm/Lifter.h"
#include "verifier/isa/arm/Relocations.h"
#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;

namespace onsoc::verifier::arm {
namespace {

constexpr unsigned Always = 14;
constexpr StringLiteral ConditionNames[] = {"eq", "ne", "hs", "lo", "mi",
                                            "pl", "vs", "vc", "hi", "ls",
                                            "ge", "lt", "gt", "le"};

constexpr uint8_t HintOrIt = 0xbf;

const FamilyIndex<Lifter> &dataIndex() {
  static const FamilyIndex<Lifter> Index = {dataFamilies()};
  return Index;
}

const FamilyIndex<Lifter> &applicationIndex() {
  static const FamilyIndex<Lifter> Index = {dataFamilies(),   integerFamilies(),
                                            memoryFamilies(), controlFamilies(),
                                            vectorFamilies(), systemFamilies()};
  return Index;
}

const FamilyIndex<Lifter> &cortexMIndex() {
  static const FamilyIndex<Lifter> Index = {
      dataFamilies(),    integerFamilies(), memoryFamilies(),
      controlFamilies(), vectorFamilies(),  cortexMFamilies()};
  return Index;
}

bool isThumb(DecodeMode Mode) { return Mode & 1; }
uint8_t itState(DecodeMode Mode) { return Mode >> 8; }
DecodeMode thumbMode(uint8_t ItState) { return ItState << 8 | 1; }

bool isIt(ArrayRef<uint8_t> Code) {
  return Code.size() >= 2 && Code[1] == HintOrIt && (Code[0] & 0xf) != 0;
}

DecodeMode modeAfter(ArrayRef<uint8_t> Code, DecodeMode Mode) {
  if (!isThumb(Mode))
    return 0;
  if (isIt(Code))
    return thumbMode(Code[0]);
  uint8_t State = itState(Mode);
  return thumbMode((State & 7) == 0 ? 0 : (State & 0xe0) | (State << 1 & 0x1f));
}

/// The number of the condition that an instruction runs under, not counting
/// that of a Thumb branch outside an IT block.
unsigned conditionOf(ArrayRef<uint8_t> Code, DecodeMode Mode) {
  if (isThumb(Mode))
    return itState(Mode) == 0 ? Always : itState(Mode) >> 4;
  return Code.size() < 4 ? Always : Code[3] >> 4;
}

/// Thumb's `clz`, `rbit` and `rev` encode their source twice. Capstone reads
/// one copy, and a processor may read the other.
bool hasTwoSources(const Lifter &L, ArrayRef<uint8_t> Bytes) {
  return L.Thumb && Bytes.size() == 4 && (Bytes[0] & 0xf) != (Bytes[2] & 0xf) &&
         (L.Mnemonic == "clz" || L.Mnemonic == "rbit" ||
          L.Mnemonic.starts_with("rev"));
}

/// A32's `ldr r0, [sp], #4` is `pop {r0}`. Capstone also calls it that when the
/// offset is subtracted, which bit 23 says.
bool isFalsePop(const Lifter &L, ArrayRef<uint8_t> Bytes) {
  return !L.Thumb && L.Mnemonic == "pop" && !(Bytes[2] & 0x80);
}

/// Helium has NEON's mnemonics and much of its encoding space, with meanings of
/// its own. Of that space, a Cortex-M shares only scalar floating point.
bool isHelium(const Lifter &L, ArrayRef<uint8_t> Bytes) {
  if (!L.Mnemonic.starts_with("v"))
    return false;
  const bool IsFloat = Bytes.size() == 4 && (Bytes[1] & 3) != 3 &&
                       (Bytes[1] & 0xec) == 0xec && (Bytes[3] & 0xe) == 0xa;
  return !IsFloat || any_of(L.Terms, [](const Term &Given) {
    return Given.Name.starts_with("q");
  });
}

/// Splits `addseq.w` and `vaddne.f32` into their parts.
void readMnemonic(Lifter &L, StringRef Text, unsigned Cond) {
  std::tie(L.Mnemonic, L.Types) = Text.split('.');
  if (Cond < Always) {
    L.require(L.Mnemonic.consume_back(ConditionNames[Cond]));
    L.predicate(*parseCondition(ConditionNames[Cond]));
  }
  L.SetsFlags =
      L.Mnemonic.ends_with("s") && dataIndex().find(L.Mnemonic.drop_back());
  if (L.SetsFlags)
    L.Mnemonic = L.Mnemonic.drop_back();
  if (L.Thumb && L.Mnemonic.starts_with("it"))
    L.Mnemonic = "it";
}

class Arm final : public IsaWithRegisters {
public:
  explicit Arm(bool IsCortexM)
      : IsaWithRegisters(registers()), IsCortexM(IsCortexM),
        Rules(IsCortexM ? cortexMIndex() : applicationIndex()) {}

  Instruction lift(ArrayRef<uint8_t> Code, uint64_t Address,
                   DecodeMode Mode) override;

  std::string print(ArrayRef<uint8_t> Code, uint64_t Address,
                    DecodeMode Mode) override {
    return decode(Code, Address, Mode).text();
  }

  std::vector<StringRef> mnemonics() const override {
    return mnemonicsOf(Rules);
  }

private:
  Decoder::Decoded decode(ArrayRef<uint8_t> Code, uint64_t Address,
                          DecodeMode Mode);
  static Decoder::Decoded decodeThumb(Decoder &Reader, ArrayRef<uint8_t> Code,
                                      uint64_t Address, unsigned Cond);

  const bool IsCortexM;
  const FamilyIndex<Lifter> &Rules;
  Decoder ThumbM{Decoder::Dialect::ThumbM};
  // Only Armv8 has the crypto instructions, and it lacks some of `mcr`.
  Decoder ArmV8{Decoder::Dialect::ArmV8}, ArmV7{Decoder::Dialect::ArmV7},
      ThumbV8{Decoder::Dialect::ThumbV8}, ThumbV7{Decoder::Dialect::ThumbV7};
};

Decoder::Decoded Arm::decodeThumb(Decoder &Reader, ArrayRef<uint8_t> Code,
                                  uint64_t Address, unsigned Cond) {
  constexpr uint8_t Nop[] = {0, HintOrIt};
  if (Cond < Always)
    Reader.skip({static_cast<uint8_t>(Cond << 4 | 8), HintOrIt});
  Decoder::Decoded Insn = Reader.decode(Code, Address);
  // Feed Capstone nops until it leaves any IT or VPT block: the one opened
  // above, or one that this instruction begins.
  bool OpensBlock = isIt(Code) || Insn.Mnemonic.starts_with("vpt") ||
                    Insn.Mnemonic.starts_with("vpst");
  unsigned Pending = (Cond < Always ? 1 : 0) + (OpensBlock ? 4 : 0);
  for (unsigned I = 0; I < Pending; ++I)
    Reader.skip(Nop);
  return Insn;
}

Decoder::Decoded Arm::decode(ArrayRef<uint8_t> Code, uint64_t Address,
                             DecodeMode Mode) {
  if (IsCortexM)
    return isThumb(Mode)
               ? decodeThumb(ThumbM, Code, Address, conditionOf(Code, Mode))
               : Decoder::Decoded();
  if (!isThumb(Mode)) {
    Decoder::Decoded Insn = ArmV8.decode(Code, Address);
    return Insn ? Insn : ArmV7.decode(Code, Address);
  }
  unsigned Cond = conditionOf(Code, Mode);
  Decoder::Decoded Insn = decodeThumb(ThumbV8, Code, Address, Cond);
  return Insn ? Insn : decodeThumb(ThumbV7, Code, Address, Cond);
}

Instruction Arm::lift(ArrayRef<uint8_t> Code, uint64_t Address,
                      DecodeMode Mode) {
  Instruction Result;
  Decoder::Decoded Insn = decode(Code, Address, Mode);
  if (!Insn)
    return Result;
  Result.Size = Insn.Size;
  Result.NextMode = modeAfter(Code, Mode);

  Lifter L(abi(), Result);
  L.Thumb = isThumb(Mode);
  L.Address = Address;
  L.NextAddress = Address + Insn.Size;
  unsigned Cond = conditionOf(Code, Mode);
  readMnemonic(L, Insn.Mnemonic, Cond);
  // `it al` stops 16-bit instructions from setting flags, which the text hides.
  L.require(itState(Mode) == 0 || Cond < Always);
  ArrayRef<uint8_t> Bytes = Code.take_front(Insn.Size);
  L.require(!hasTwoSources(L, Bytes) && !isFalsePop(L, Bytes));
  if (L.require(!Insn.Unpredictable && parseTerms(Insn.Operands, L.Terms))) {
    L.resolveTerms();
    // There is no A32 for a `blx` to switch to.
    L.require(!IsCortexM || !(isHelium(L, Bytes) ||
                              (L.Mnemonic == "blx" && L.term(0).isInteger())));
    Result.Mnemonic = Lifter::apply(Rules, L);
  }
  L.finish();
  return Result;
}

} // namespace
} // namespace onsoc::verifier::arm

namespace onsoc::verifier {

static constexpr CallRules Aapcs32 = {/*IsAapcs=*/true,
                                      /*Splits=*/true,
                                      /*SlotSize=*/4,
                                      /*Slots=*/16,
                                      /*NarrowestResult=*/4,
                                      /*ResultsAsArguments=*/true,
                                      "q0"};

constexpr Platform ArmPlatform = {"arm-linux-gnueabihf",
                                  ELF::EM_ARM,
                                  /*PointerSize=*/4,
                                  /*CodeAlignment=*/2,
                                  /*HasThumbBit=*/true,
                                  arm::Relocations,
                                  Aapcs32,
                                  []() -> std::unique_ptr<Isa> {
                                    return std::make_unique<arm::Arm>(
                                        /*IsCortexM=*/false);
                                  }};

constexpr Platform CortexMPlatform = {"thumbv7em-none-eabihf",
                                      ELF::EM_ARM,
                                      /*PointerSize=*/4,
                                      /*CodeAlignment=*/2,
                                      /*HasThumbBit=*/true,
                                      arm::Relocations,
                                      Aapcs32,
                                      []() -> std::unique_ptr<Isa> {
                                        return std::make_unique<arm::Arm>(
                                            /*IsCortexM=*/true);
                                      }};

} // namespace onsoc::verifier
