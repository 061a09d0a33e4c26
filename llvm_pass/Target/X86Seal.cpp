//===- X86Seal.cpp - A sealed stack on x86-64 -----------------------------===//
//
//   r10 address   xmm12 key       xmm14 pad     r11, xmm10 and xmm11: scratch
//                 xmm13 counter   xmm15 value   for the general routines
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Target/SealHooks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace onsoc;

static std::string constant(unsigned Entry) {
  return formatv(".L{0}+{1}(%rip)", SealConstants, 16 * Entry);
}

static std::string maskOf(unsigned Bytes) {
  return constant(seal_constants::Masks + Log2_32(Bytes));
}

static std::string nonce() { return formatv(".L{0}(%r10)", SealDistance); }

/// Turns the nonce in xmm14 into the pad of the granule at r10.
static std::string pad() {
  std::string Code = "pinsrq $$1, %r10, %xmm14\npxor %xmm12, %xmm14\n";
  for (const unsigned Round : seq(10))
    Code += formatv("aesenc{0} {1}, %xmm14\n", Round == 9 ? "last" : "",
                    constant(seal_constants::RoundKeys + Round));
  return Code + "pxor %xmm12, %xmm14\n";
}

static std::string unseal(StringRef Into) {
  return formatv("movq {0}, %xmm14\n{1}"
                 "movq (%r10), %{2}\n"
                 "pxor %xmm14, %{2}\n",
                 nonce(), pad(), Into);
}

static std::string seal(StringRef From) {
  return formatv("paddq {0}, %xmm13\n"
                 "movq %xmm13, {1}\n"
                 "movq %xmm13, %xmm14\n{2}"
                 "pxor %{3}, %xmm14\n"
                 "movq %xmm14, (%r10)\n",
                 constant(seal_constants::One), nonce(), pad(), From);
}

/// Goes to the label 1 for an address that is not sealed. Otherwise r10 is its
/// granule, and r11 the number of bits before it there.
static std::string locate() {
  return formatv("mov %r10, %r11\n"
                 "sub %rsp, %r11\n"
                 "cmp $$.L{0}, %r11\n"
                 "jae 1f\n"
                 "mov %r10d, %r11d\n"
                 "and $$-8, %r10\n"
                 "and $$7, %r11d\n"
                 "shl $$3, %r11d\n",
                 SealDistance);
}

/// Returns unless the access goes on in the next granule. Then r11 is the
/// number of bits that were in the first.
static std::string nextGranule(unsigned Bytes, StringRef Return) {
  return formatv("cmp $${0}, %r11d\n"
                 "ja 2f\n{1}"
                 "2: add $$8, %r10\n"
                 "neg %r11d\n"
                 "add $$64, %r11d\n",
                 64 - 8 * Bytes, Return);
}

static std::string load(unsigned Bytes, const std::string &Return) {
  static constexpr StringLiteral Plain[] = {
      "movzbl (%r10), %r11d\nmovd %r11d, %xmm15\n",
      "movzwl (%r10), %r11d\nmovd %r11d, %xmm15\n", "movd (%r10), %xmm15\n",
      "movq (%r10), %xmm15\n"};
  const std::string Finish =
      (Bytes < abi::SealGranule ? "pand " + maskOf(Bytes) + ", %xmm15\n" : "") +
      Return;
  std::string Code = locate() + unseal("xmm15") +
                     "movd %r11d, %xmm14\n"
                     "psrlq %xmm14, %xmm15\n";
  if (Bytes > 1)
    Code += nextGranule(Bytes, Finish) + unseal("xmm11") +
            "movd %r11d, %xmm14\n"
            "psllq %xmm14, %xmm11\n"
            "pxor %xmm11, %xmm15\n";
  return Code + Finish + "1: " + Plain[Log2_32(Bytes)].str() + Return;
}

/// Replaces part of a granule by the value, shifted by r11 bits.
static std::string merge(unsigned Bytes, StringRef Shift) {
  return unseal("xmm10") +
         formatv("movd %r11d, %xmm14\n"
                 "movq {0}, %xmm11\n"
                 "{1} %xmm14, %xmm11\n"
                 "por %xmm11, %xmm10\n"
                 "pxor %xmm11, %xmm10\n"
                 "movdqa %xmm15, %xmm11\n"
                 "{1} %xmm14, %xmm11\n"
                 "pxor %xmm11, %xmm10\n",
                 maskOf(Bytes), Shift)
             .str() +
         seal("xmm10");
}

static std::string store(unsigned Bytes, const std::string &Return) {
  static constexpr StringLiteral Plain[] = {
      "movd %xmm15, %r11d\nmov %r11b, (%r10)\n",
      "movd %xmm15, %r11d\nmov %r11w, (%r10)\n", "movd %xmm15, (%r10)\n",
      "movq %xmm15, (%r10)\n"};
  std::string Code = locate();
  if (Bytes == abi::SealGranule)
    Code += "cmp $$0, %r11d\njne 3f\n" + seal("xmm15") + Return + "3:\n";
  else
    Code += "pand " + maskOf(Bytes) + ", %xmm15\n";
  Code += merge(Bytes, "psllq");
  if (Bytes > 1)
    Code += nextGranule(Bytes, Return) + merge(Bytes, "psrlq");
  return Code + Return + "1: " + Plain[Log2_32(Bytes)].str() + Return;
}

/// These leave the flags alone.
static std::string loadAligned(unsigned Bytes) {
  if (Bytes == abi::SealGranule)
    return unseal("xmm15");
  return formatv("movq {0}, %xmm14\n{1}"
                 "movdqa %xmm14, %xmm15\n"
                 "lea 8(%r10), %r10\n"
                 "movq {0}, %xmm14\n{1}"
                 "punpcklqdq %xmm14, %xmm15\n"
                 "movq -8(%r10), %xmm14\n"
                 "movhps (%r10), %xmm14\n"
                 "pxor %xmm14, %xmm15\n",
                 nonce(), pad());
}

static std::string storeAligned(unsigned Bytes) {
  if (Bytes == abi::SealGranule)
    return seal("xmm15");
  return seal("xmm15") + "lea 8(%r10), %r10\npsrldq $$8, %xmm15\n" +
         seal("xmm15");
}

static std::string draw(StringRef Into) {
  return formatv("1: rdrand %{0}\n"
                 "jc 2f\n"
                 "sub $$1, %eax\n"
                 "jnz 1b\n"
                 "jmp 3f\n"
                 "2:\n",
                 Into);
}

/// Intel advises ten tries. Some AMD processors return all ones after a
/// suspend, and report success, so the halves of the key must differ.
static std::string drawKey(const std::string &Return) {
  return "mov $$10, %eax\n" + draw("r10") + draw("r11") +
         "cmp %r10, %r11\n"
         "je 3f\n"
         "movq %r10, %xmm12\n"
         "pinsrq $$1, %r11, %xmm12\n"
         "xor %r10d, %r10d\n"
         "xor %r11d, %r11d\n"
         "pxor %xmm13, %xmm13\n" +
         Return + "3: ud2\n";
}

/// The kernel aligns its stack to eight bytes only.
static std::string askForKey() {
  return formatv("call {0}\n"
                 "movq %rax, %xmm12\n"
                 "pinsrq $$1, %rdx, %xmm12\n"
                 "mov $$1, %eax\n"
                 "xor %edx, %edx\n"
                 "lock xadd %rax, (%rbx)\n"
                 "movq %rax, %xmm14\n"
                 "mov %rbx, %r10\n{1}"
                 "movdqa %xmm14, %xmm12\n"
                 "pxor %xmm14, %xmm14\n"
                 "pxor %xmm13, %xmm13\n",
                 abi::SealKeyFunction, pad());
}

/// The kernel may patch its return thunk, and the padding before a function,
/// with code that changes the flags.
static bool callsClobberFlags(const Function &F) {
  return F.hasFnAttribute(Attribute::FnRetThunkExtern) ||
         F.hasFnAttribute("patchable-function-prefix");
}

namespace {

class X86Seal final : public SealHooks {
public:
  const abi::SealRegisters &registers() const override { return abi::X86Seal; }
  ArrayRef<StringLiteral> reservedRegisters() const override {
    static constexpr StringLiteral Names[] = {"r10", "xmm12", "xmm13", "xmm14",
                                              "xmm15"};
    return Names;
  }
  StringRef routineFeatures() const override { return "+aes,+rdrnd,+sse4.1"; }
  StringRef impliedFeatures() const override { return "+sse4.1"; }

  std::string codeOf(SealRoutine Which, const Function &Body) const override;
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

std::string X86Seal::codeOf(SealRoutine Which, const Function &Body) const {
  const std::string Return = Body.hasFnAttribute(Attribute::FnRetThunkExtern)
                                 ? "jmp __x86_return_thunk\n"
                             : Body.getFnAttribute("target-features")
                                     .getValueAsString()
                                     .contains("+harden-sls-ret")
                                 ? "ret\nint3\n"
                                 : "ret\n";
  const bool Loads = Which.Does == SealRoutine::Load;
  if (Which.Does == SealRoutine::Open)
    return drawKey(Return);
  if (Which.Does == SealRoutine::OpenWithKernelKey)
    return askForKey() + Return;
  if (Which.IsAligned)
    return (Loads ? loadAligned : storeAligned)(Which.Bytes) + Return;
  return (Loads ? load : store)(Which.Bytes, Return);
}

Value *X86Seal::access(IRBuilderBase &B, SealRoutine Which, Value *Address,
                       Value *Stored) const {
  AccessAssembly Code{formatv(Stored ? "lea $0, %r10\n{0} $1, %xmm15\ncall {1}"
                                     : "lea $1, %r10\ncall {1}\n{0} %xmm15, $0",
                              Which.movesVector() ? "movaps" : "movq",
                              Which.name()),
                      "*m", Which.movesVector() ? "x" : "r", ""};
  if (!Which.IsAligned || callsClobberFlags(*B.GetInsertBlock()->getParent()))
    Code.MoreClobbers += ",~{flags}";
  if (!Which.IsAligned)
    Code.MoreClobbers +=
        Stored ? ",~{r11},~{xmm11},~{xmm10}" : ",~{r11},~{xmm11}";
  CallInst *Call = emit(B, Which, Code, Address, Stored);
  Call->addParamAttr(
      0, Attribute::get(B.getContext(), Attribute::ElementType, B.getInt8Ty()));
  return Call;
}

std::string X86Seal::callOf(SealRoutine Opener) const {
  const std::string Call = "mov $0, %r10\ncall " + Opener.name();
  return Opener.Does == SealRoutine::Open
             ? Call
             : formatv("lea .L{0}(%rip), %rbx\n{1}", SealCalls, Call);
}

std::string X86Seal::clobbersOf(SealRoutine Opener) const {
  std::string List = clobbers() + ",~{rax},~{r11},~{flags}";
  if (Opener.Does == SealRoutine::Open)
    return List;
  List += ",~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{r8},~{r9}";
  for (const unsigned Number : seq(12))
    List += ",~{xmm" + utostr(Number) + "}";
  return List;
}

MachineInstr *X86Seal::accessSlot(InsertionPoint At, const TargetHooks &T,
                                  const Function &Routine, int Slot,
                                  unsigned Offset) const {
  const MachineFunction &MF = *At.Block.getParent();
  const TargetSubtargetInfo &Subtarget = MF.getSubtarget();
  auto Assemble = [&](const char *Text) {
    T.emit(At, "INLINEASM")
        .addExternalSymbol(Text)
        .addImm(InlineAsm::Extra_HasSideEffects);
  };
  const bool SavesFlags =
      callsClobberFlags(MF.getFunction()) &&
      At.Block.computeRegisterLiveness(Subtarget.getRegisterInfo(),
                                       T.flagsRegister(), At.Before,
                                       UINT_MAX) != MachineBasicBlock::LQR_Dead;
  // They may be secret, so they wait beside the counter and not on the stack.
  if (SavesFlags)
    Assemble("mov %rax, %r10\nlahf\nseto %al\npinsrw $$4, %eax, %xmm13\n"
             "mov %r10, %rax");
  // Base, scale, index, displacement and segment.
  T.emit(At, "LEA64r")
      .addDef(T.reg("r10"))
      .addFrameIndex(Slot)
      .addImm(1)
      .addReg(0)
      .addImm(Offset)
      .addReg(0);
  MachineInstr *Call = T.emit(At, "CALL64pcrel32").addGlobalAddress(&Routine);
  if (SavesFlags)
    Assemble("mov %rax, %r10\npextrw $$4, %xmm13, %eax\nadd $$127, %al\nsahf\n"
             "mov %r10, %rax");
  return Call;
}

std::optional<VectorSpill> X86Seal::vectorIn(MCRegister Value, unsigned Bytes,
                                             const TargetHooks &T) const {
  if (!T.isInClass(Value, "VR128X") && !T.isInClass(Value, "VR256X") &&
      !T.isInClass(Value, "VR512"))
    return std::nullopt;
  return VectorSpill{Value, unsigned(divideCeil(Bytes, 16)),
                     std::min(Bytes, 16U)};
}

void X86Seal::movePart(InsertionPoint At, const TargetHooks &T,
                       VectorSpill Whole, unsigned Part, bool IsSpill) const {
  const MCRegister Carrier = T.reg("xmm15");
  if (Whole.Parts == 1)
    return At.Block.getParent()->getSubtarget().getInstrInfo()->copyPhysReg(
        At.Block, At.Before, {}, IsSpill ? Carrier : Whole.Value,
        IsSpill ? Whole.Value : Carrier, /*KillSrc=*/false);
  const StringRef Form = Whole.Parts == 4                    ? "F32X4Zrri"
                         : T.isInClass(Whole.Value, "VR256") ? "F128rri"
                                                             : "F32X4Z256rri";
  if (IsSpill)
    T.emit(At, "VEXTRACT" + Form, Carrier).addReg(Whole.Value).addImm(Part);
  else
    T.emit(At, "VINSERT" + Form, Whole.Value)
        .addReg(Whole.Value, getUndefRegState(!Part))
        .addReg(Carrier)
        .addImm(Part);
}

const SealHooks &onsoc::x86SealHooks() {
  static const X86Seal Hooks;
  return Hooks;
}
