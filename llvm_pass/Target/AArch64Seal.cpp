//===- AArch64Seal.cpp - A sealed stack on AArch64 ------------------------===//
//
//   x15 address    v28 key       v30 pad     x16, v26 and v27: scratch
//   x17 distance   v29 counter   v31 value   x12 to x14: for the general ones
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Target/SealHooks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace onsoc;

static std::string distance() {
  return formatv("movz x17, #:abs_g1:.L{0}\n"
                 "movk x17, #:abs_g0_nc:.L{0}\n",
                 SealDistance);
}

/// Turns the nonce in v30 into the pad of the granule at x15. `aese` starts
/// with its XOR.
static std::string pad() {
  std::string Code = formatv("mov v30.d[1], x15\n"
                             "adrp x16, .L{0}\n"
                             "add x16, x16, :lo12:.L{0}\n"
                             "aese v30.16b, v28.16b\n"
                             "aesmc v30.16b, v30.16b\n",
                             SealConstants);
  for (const unsigned Pair : seq(5)) {
    Code += formatv("ldp q26, q27, [x16, #{0}]\n"
                    "aese v30.16b, v26.16b\n",
                    16 * (seal_constants::RoundKeys + 2 * Pair));
    if (Pair < 4)
      Code += "aesmc v30.16b, v30.16b\n"
              "aese v30.16b, v27.16b\n"
              "aesmc v30.16b, v30.16b\n";
  }
  return Code + "eor v30.16b, v30.16b, v27.16b\n"
                "eor v30.16b, v30.16b, v28.16b\n";
}

static std::string unseal(StringRef Into) {
  return formatv("ldr d30, [x15, x17]\n{0}"
                 "ldr d26, [x15]\n"
                 "eor {1}.8b, v26.8b, v30.8b\n",
                 pad(), Into);
}

/// Seals the low half of the value.
static std::string seal() {
  return "fmov x16, d29\n"
         "add x16, x16, #1\n"
         "fmov d29, x16\n"
         "str x16, [x15, x17]\n"
         "fmov d30, x16\n" +
         pad() +
         "eor v30.8b, v30.8b, v31.8b\n"
         "str d30, [x15]\n";
}

/// Goes to the label 1 for an address that is not sealed. Otherwise x15 is its
/// granule, and x14 the number of bits before it there.
static constexpr StringLiteral Locate = "mov x16, sp\n"
                                        "sub x16, x15, x16\n"
                                        "cmp x16, x17\n"
                                        "b.hs 1f\n"
                                        "and x14, x15, #7\n"
                                        "and x15, x15, #-8\n"
                                        "lsl x14, x14, #3\n";

/// Goes to the label 2 unless the access goes on in the next granule. Then x14
/// shifts by the number of bits that were in the first.
static std::string nextGranule(unsigned Bytes) {
  return formatv("cmp x14, #{0}\n"
                 "b.ls 2f\n"
                 "add x15, x15, #8\n"
                 "neg x14, x14\n",
                 64 - 8 * Bytes);
}

static std::string plain(StringRef Mnemonic, unsigned Bytes) {
  return formatv("1: {0} {1}31, [x15]\nret\n", Mnemonic,
                 "bhsd"[Log2_32(Bytes)]);
}

static std::string load(unsigned Bytes) {
  std::string Code = Locate.str() + unseal("v30") +
                     "fmov x13, d30\n"
                     "lsr x13, x13, x14\n";
  if (Bytes > 1)
    Code += nextGranule(Bytes) + unseal("v30") +
            "fmov x16, d30\n"
            "lsl x16, x16, x14\n"
            "eor x13, x13, x16\n";
  Code += "2:\n";
  if (Bytes < abi::SealGranule)
    Code += formatv("and x13, x13, #{0:x}\n",
                    maskTrailingOnes<uint64_t>(8 * Bytes));
  return Code + "fmov d31, x13\nret\n" + plain("ldr", Bytes);
}

/// Replaces part of a granule by x13, shifted by x14 bits.
static std::string merge(unsigned Bytes, StringRef Shift) {
  return unseal("v30") +
         formatv("fmov x12, d30\n"
                 "mov x16, #{0:x}\n"
                 "{1} x16, x16, x14\n"
                 "bic x12, x12, x16\n"
                 "{1} x16, x13, x14\n"
                 "eor x12, x12, x16\n"
                 "fmov d31, x12\n",
                 maskTrailingOnes<uint64_t>(8 * Bytes), Shift)
             .str() +
         seal();
}

static std::string store(unsigned Bytes) {
  std::string Code = Locate.str();
  if (Bytes == abi::SealGranule)
    Code += "cbnz x14, 3f\n" + seal() + "ret\n3: fmov x13, d31\n";
  else
    Code += formatv("umov w13, v31.{0}[0]\n", "bhs"[Log2_32(Bytes)]);
  Code += merge(Bytes, "lsl");
  if (Bytes > 1)
    Code += nextGranule(Bytes) + merge(Bytes, "lsr");
  return Code + "2: ret\n" + plain("str", Bytes);
}

static std::string loadAligned(unsigned Bytes) {
  std::string Code = unseal("v31");
  if (Bytes > abi::SealGranule)
    Code += "add x15, x15, #8\n" + unseal("v30") + "mov v31.d[1], v30.d[0]\n";
  return Code + "ret\n";
}

static std::string storeAligned(unsigned Bytes) {
  std::string Code = seal();
  if (Bytes > abi::SealGranule)
    Code += "add x15, x15, #8\nmov d31, v31.d[1]\n" + seal();
  return Code + "ret\n";
}

static std::string drawKey() {
  const std::string Draw = "1: mrs x16, rndr\n"
                           "b.ne 2f\n"
                           "subs w15, w15, #1\n"
                           "b.ne 1b\n"
                           "b 3f\n"
                           "2:\n";
  return "mov w15, #10\n" + Draw + "fmov d28, x16\n" + Draw +
         "mov v28.d[1], x16\nmov x16, #0\nfmov d29, x16\nret\n3: brk #1\n";
}

/// x18 may be reserved, and so cannot be listed as clobbered.
static std::string askForKey() {
  return formatv("mov x19, x30\n"
                 "mov x20, x18\n"
                 "bl {0}\n"
                 "fmov d28, x0\n"
                 "mov v28.d[1], x1\n"
                 "mov x0, #0\n"
                 "mov x1, #0\n"
                 "fmov d29, x0\n"
                 "1: ldxr x15, [x21]\n"
                 "add x16, x15, #1\n"
                 "stxr w17, x16, [x21]\n"
                 "cbnz w17, 1b\n"
                 "fmov d30, x15\n"
                 "mov x15, x21\n{1}"
                 "mov v28.16b, v30.16b\n"
                 "movi v30.2d, #0\n"
                 "mov x18, x20\n"
                 "mov x30, x19\n"
                 "ret\n",
                 abi::SealKeyFunction, pad());
}

namespace {

class AArch64Seal final : public SealHooks {
public:
  const abi::SealRegisters &registers() const override {
    return abi::AArch64Seal;
  }
  ArrayRef<StringLiteral> reservedRegisters() const override {
    static constexpr StringLiteral Names[] = {
        "x15", "x16", "x17", "lr", "q26", "q27", "q28", "q29", "q30", "q31"};
    return Names;
  }
  StringRef routineFeatures() const override { return "+aes,+rand"; }

  std::string codeOf(SealRoutine Which, const Function &) const override;
  Value *access(IRBuilderBase &B, SealRoutine Which, Value *Address,
                Value *Stored) const override;
  std::string clobbersOf(SealRoutine Opener) const override;
  std::string callOf(SealRoutine Opener) const override;
  MachineInstr *accessSlot(InsertionPoint At, const TargetHooks &T,
                           const Function &Routine, int Slot,
                           unsigned Offset) const override;
  std::optional<VectorSpill> vectorIn(MCRegister Value, unsigned Bytes,
                                      const TargetHooks &T) const override;
  void movePart(InsertionPoint At, const TargetHooks &T, VectorSpill Whole,
                unsigned Part, bool IsSpill) const override;
};

} // namespace

std::string AArch64Seal::codeOf(SealRoutine Which, const Function &) const {
  const bool Loads = Which.Does == SealRoutine::Load;
  // An assembler that reads the output does not know the function's features.
  const std::string Extensions = ".arch_extension aes\n.arch_extension rng\n";
  if (Which.Does == SealRoutine::Open)
    return Extensions + drawKey();
  if (Which.Does == SealRoutine::OpenWithKernelKey)
    return Extensions + askForKey();
  if (Which.IsAligned)
    return Extensions + distance() +
           (Loads ? loadAligned : storeAligned)(Which.Bytes);
  return Extensions + distance() + (Loads ? load : store)(Which.Bytes);
}

Value *AArch64Seal::access(IRBuilderBase &B, SealRoutine Which, Value *Address,
                           Value *Stored) const {
  // Otherwise each field's address would take a register, or be spilled.
  APInt Offset(64, 0);
  Value *Base = Address->stripAndAccumulateConstantOffsets(
      B.GetInsertBlock()->getDataLayout(), Offset, /*AllowNonInbounds=*/true);
  if (!Offset.isIntN(12))
    std::tie(Base, Offset) = std::pair(Address, APInt(64, 0));
  const std::string Call =
      formatv("add x15, ${0}, #{1}\nbl {2}", Stored ? 0 : 1,
              Offset.getZExtValue(), Which.name());
  const bool IsVector = Which.movesVector();
  const std::string Text =
      Stored
          ? (IsVector ? "mov v31.16b, $1.16b\n" : "dup v31.2d, $1\n") + Call
          : Call + (IsVector ? "\nmov $0.16b, v31.16b" : "\nmov $0, v31.d[0]");
  return emit(B, Which,
              {Text, "r", IsVector ? "w" : "r",
               Which.IsAligned ? "" : ",~{x12},~{x13},~{x14},~{cc}"},
              Base, Stored);
}

std::string AArch64Seal::callOf(SealRoutine Opener) const {
  const std::string Call = "mov x15, $0\nbl " + Opener.name();
  return Opener.Does == SealRoutine::Open
             ? Call
             : formatv("adrp x21, .L{0}\nadd x21, x21, :lo12:.L{0}\n{1}",
                       SealCalls, Call);
}

std::string AArch64Seal::clobbersOf(SealRoutine Opener) const {
  std::string List = clobbers() + ",~{cc}";
  if (Opener.Does == SealRoutine::Open)
    return List;
  List += ",~{x19},~{x20},~{x21}";
  for (const unsigned Number : seq(15))
    List += ",~{x" + utostr(Number) + "}";
  for (const unsigned Number : seq(26))
    List += ",~{q" + utostr(Number) + "}";
  return List;
}

MachineInstr *AArch64Seal::accessSlot(InsertionPoint At, const TargetHooks &T,
                                      const Function &Routine, int Slot,
                                      unsigned Offset) const {
  T.emit(At, "ADDXri", T.reg("x15"))
      .addFrameIndex(Slot)
      .addImm(Offset)
      .addImm(0);
  return T.emit(At, "BL").addGlobalAddress(&Routine);
}

/// A list of up to four registers is spilled by `st1`.
std::optional<VectorSpill> AArch64Seal::vectorIn(MCRegister Value,
                                                 unsigned Bytes,
                                                 const TargetHooks &T) const {
  for (const StringRef Class : {"FPR8", "FPR16", "FPR128", "QQ", "QQQ", "QQQQ"})
    if (T.isInClass(Value, Class))
      return VectorSpill{Value, unsigned(divideCeil(Bytes, 16)),
                         std::min(Bytes, 16U)};
  for (const StringRef Class : {"DD", "DDD", "DDDD"})
    if (T.isInClass(Value, Class))
      return VectorSpill{Value, Bytes / 8, 8};
  return std::nullopt;
}

void AArch64Seal::movePart(InsertionPoint At, const TargetHooks &T,
                           VectorSpill Whole, unsigned Part,
                           bool IsSpill) const {
  const unsigned Number = (T.numberOf(Whole.Value) + Part) % 32;
  const MCRegister Own = T.reg("Q" + Twine(Number)), Carrier = T.reg("q31");
  // A load clears the rest of the register.
  if (!IsSpill && Whole.PartBytes < 16) {
    const char Width = "BHSD"[Log2_32(Whole.PartBytes)];
    T.emit(At, "DUPi" + Twine(8 * Whole.PartBytes),
           T.reg(Twine(Width) + Twine(Number)))
        .addReg(Carrier)
        .addImm(0);
    return;
  }
  const MCRegister From = IsSpill ? Own : Carrier;
  MachineInstrBuilder Move =
      T.emit(At, "ORRv16i8", IsSpill ? Carrier : Own).addReg(From).addReg(From);
  if (IsSpill)
    Move.addReg(Whole.Value, RegState::Implicit);
}

const SealHooks &onsoc::aarch64SealHooks() {
  static const AArch64Seal Hooks;
  return Hooks;
}
