//===- X86.cpp - x86-64 ---------------------------------------------------===//

#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/Target/SealHooks.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace onsoc;

static bool usesHalves(const Function &F) {
  auto IsHalf = [](const Value *V) {
    return V->getType()->getScalarType()->isHalfTy();
  };
  return any_of(instructions(F), [&](const Instruction &I) {
    return IsHalf(&I) || any_of(I.operand_values(), IsHalf);
  });
}

namespace {

class X86Target final : public TargetHooks {
public:
  X86Target(const Function &F, const TargetSubtargetInfo &STI)
      : TargetHooks(F, STI), HasSSE41(has("sse4.1")),
        HasAVX512(has("avx512vl") && has("avx512dq")), V(has("avx") ? "V" : ""),
        UsesZmm(has("avx512f") && F.getFnAttributeAsParsedInteger(
                                      "min-legal-vector-width", 512) >= 512) {}

  Convention convention(const Function &) const override {
    static constexpr StringLiteral Arguments[] = {"rdi", "rsi", "rdx",
                                                  "rcx", "r8",  "r9"};
    static constexpr StringLiteral Results[] = {"rax", "rdx"};
    Convention C{};
    C.WordBytes = 8;
    C.Arguments = Arguments;
    C.Results = Results;
    C.NarrowestResult = 1;
    C.VectorSlots = 8;
    C.VectorName = [](unsigned Slot, unsigned Bytes) {
      return (Bytes > 32   ? "zmm"
              : Bytes > 16 ? "ymm"
                           : "xmm") +
             std::to_string(Slot);
    };
    return C;
  }

  const abi::SubroutineConvention &subroutineRegisters() const override {
    return abi::X86Subroutines;
  }
  CallingConv::ID subroutineConvention() const override {
    return CallingConv::X86_RegCall;
  }
  void tuneForSubroutines(Function &F) const override {
    if (!isSubroutine(F))
      return;
    reserveFramePointer(F);
    // Its caller may have parked secrets in the upper halves.
    changeFeatures(F, "-vzeroupper");
  }

  unsigned generalBytes() const override { return 15 * 8; }

  StringRef vectorConstraint(unsigned Bytes) const override {
    const bool Exists = (Bytes == 16 && has("sse2")) ||
                        (Bytes == 32 && has("avx")) || (Bytes == 64 && UsesZmm);
    return Exists ? "v" : "";
  }

  bool dividesInline(unsigned Bits, bool) const override { return Bits <= 64; }
  bool convertsUnsigned() const override { return has("avx512f"); }
  bool hasByteLanes() const override { return HasSSE41; }

  bool masksLoads() const override { return has("avx512f"); }

  /// The first two branch to a narrower division if the operands allow it. The
  /// rest make up APX.
  void tune(Function &F) const override {
    changeFeatures(F, "-idivq-to-divl,-idivl-to-divb,"
                      "-egpr,-ndd,-nf,-ccmp,-cf,-push2pop2,-ppx,-zu");
    if (has("avxvnniint8") && !usesIntrinsics(F, {".avx2.vpdp", ".avx10."}))
      changeFeatures(F, "-avxvnniint8,-avxvnniint16,-avx10.2");
    if (has("xop") && !usesIntrinsics(F, {".xop."}))
      changeFeatures(F, "-xop");
    // With FP16, 16-bit integers are moved by its `vmovw` too.
    if (has("avx512fp16") && !usesHalves(F) && !usesIntrinsics(F, {".avx10."}))
      changeFeatures(F, "-avx512fp16");
  }

  const SealHooks *sealing() const override {
    return has("sse2") && mayAddVectorCode() ? &x86SealHooks() : nullptr;
  }

  bool hasGenerator() const override { return has("rdrnd"); }

  SmallVector<ParkingArea, 2> parkingAreas() const override {
    SmallVector<ParkingArea, 2> Areas;
    if (!has("sse2") || !mayAddVectorCode())
      return Areas;
    Areas.push_back({{}, 16, !HasSSE41});
    appendRegisters(Areas.back().Registers, "XMM", 0, 15);
    if (HasAVX512) {
      for (auto [Prefix, Bytes] :
           {std::pair("XMM", 16U), {"YMM", 32}, {"ZMM", 64}}) {
        Areas.push_back({{}, Bytes, Bytes > 16});
        appendRegisters(Areas.back().Registers, Prefix, 0, 31);
      }
    } else if (has("avx2")) {
      Areas.push_back({{}, 32, true});
      appendRegisters(Areas.back().Registers, "YMM", 0, 15);
    }
    return Areas;
  }

  unsigned laneBytes(MCRegister Value, unsigned Bytes) const override {
    return generalRegisterOf(Value) && !isInClass(Value, "GR8_ABCD_H")
               ? std::max(Bytes, 4U)
               : 0;
  }

  MCRegister overwrittenWith(MCRegister Value) const override {
    return isInClass(Value, "GR8") || isInClass(Value, "GR16")
               ? generalRegisterOf(Value)
               : Value;
  }

  /// Without FP16, a half is spilled by pseudo-instructions.
  Register unreportedSpill(const MachineInstr &MI) const override {
    if (!nameOf(MI).starts_with("MOVSHP"))
      return {};
    return MI.getOperand(MI.mayLoad() ? 0 : MI.getNumExplicitOperands() - 1)
        .getReg();
  }

  ParkingArea areaForVector(MCRegister Value) const override {
    if (!HasSSE41 || !isInClass(Value, "VR128"))
      return {};
    return {generalRegisters(), 8, false};
  }

  bool clearsUpperHalf(MCRegister R) const override {
    return isInClass(R, "GR32");
  }

  void park(InsertionPoint At, const LaneMove &Move) const override;
  void unpark(InsertionPoint At, const LaneMove &Move) const override;

  SmallVector<MCRegister, 32> generalRegisters() const override {
    SmallVector<MCRegister, 32> List;
    for (StringRef Name : {"rcx", "rdx", "rsi", "rdi", "rax", "rbx", "rbp"})
      List.push_back(reg(Name));
    appendRegisters(List, "R", 8, 15);
    return List;
  }

  SmallVector<MCRegister, 32> otherRegisters() const override {
    SmallVector<MCRegister, 32> List;
    if (has("sse"))
      appendRegisters(List, "XMM", 0, has("avx512f") ? 31 : 15);
    if (has("avx512f"))
      appendRegisters(List, "K", 0, 7);
    return List;
  }

  MCRegister flagsRegister() const override { return reg("EFLAGS"); }
  void scrub(InsertionPoint At, const Scrub &What) const override;

  std::optional<StatusRegister> statusRegister() const override {
    if (!has("sse"))
      return std::nullopt;
    return StatusRegister{"^V?(CVT|RCP|RSQRT|FPCLASS)",
                          "cvt|(add|sub|mul|div|min|max|sqrt|rcp|round|cmp|"
                          "comi|dp)[a-z0-9_]*[ps][sd][[:space:]]",
                          "^V?LDMXCSR$"};
  }

  MachineInstr *saveStatus(InsertionPoint At, int Slot) const override {
    return accessSlot(At, V + "STMXCSR", Slot, MachineMemOperand::MOStore);
  }

  MachineInstr *restoreStatus(InsertionPoint At, int Slot) const override {
    return accessSlot(At, V + "LDMXCSR", Slot, MachineMemOperand::MOLoad);
  }

  /// The prologue aligns the stack by pushing whatever rax holds.
  void scrubPrologue(MachineBasicBlock &Entry) const override {
    for (MachineInstr &MI : make_early_inc_range(Entry))
      if (MI.getFlag(MachineInstr::FrameSetup) && nameOf(MI) == "PUSH64r" &&
          MI.getOperand(0).isUndef()) {
        emit({Entry, MI.getIterator()}, "PUSH64i8")
            .addImm(0)
            .setMIFlag(MachineInstr::FrameSetup);
        MI.eraseFromParent();
      }
  }

  bool isWriteBack(const MachineOperand &) const override { return false; }

  bool keepsDefinedRegisters(const MachineInstr &MI) const override {
    return nameOf(MI) == "VZEROUPPER";
  }

private:
  MCRegister generalRegisterOf(MCRegister R) const {
    for (MCRegister Whole : Subtarget.getRegisterInfo()->superregs_inclusive(R))
      if (isInClass(Whole, "GR64"))
        return Whole;
    return {};
  }

  /// The 32- or 64-bit register that \p R is, or is a part of.
  MCRegister resized(MCRegister R, unsigned Bytes) const {
    const MCRegister Whole = generalRegisterOf(R);
    if (Bytes == 8)
      return Whole;
    return *find_if(Subtarget.getRegisterInfo()->subregs(Whole),
                    [&](MCRegister Part) { return isInClass(Part, "GR32"); });
  }

  MCRegister xmm(MCRegister R) const { return reg("XMM" + Twine(numberOf(R))); }

  void moveToLowLane(InsertionPoint At, MCRegister Vector,
                     const LaneMove &Move) const {
    emit(At, laneOpcode(Move.Bytes == 8 ? "MOV64toPQI" : "MOVDI2PDI", "rr"),
         xmm(Vector))
        .addReg(resized(Move.Value, Move.Bytes));
  }

  MachineInstr *accessSlot(InsertionPoint At, const Twine &Opcode, int Slot,
                           MachineMemOperand::Flags Access) const {
    MachineFunction &MF = *At.Block.getParent();
    // Base, scale, index, displacement and segment.
    return emit(At, Opcode)
        .addFrameIndex(Slot)
        .addImm(1)
        .addReg(0)
        .addImm(0)
        .addReg(0)
        .addMemOperand(MF.getMachineMemOperand(
            MachinePointerInfo::getFixedStack(MF, Slot), Access, 4, Align(4)));
  }

  /// Names the AVX-512 form of a move to or from a lane, if there is one: only
  /// that reaches all 32 registers. LLVM later shortens it where it can.
  std::string laneOpcode(StringRef Stem, StringRef Operands) const {
    return (V + Stem + (HasAVX512 ? "Z" : "") + Operands).str();
  }

  /// The width of \p R, as the opcodes that move a 16-byte part of it spell it.
  StringRef widthOf(MCRegister R) const {
    return isInClass(R, "VR512") ? "Z" : "Z256";
  }

  void insertLane(InsertionPoint At, MCRegister To, MCRegister From,
                  bool IsUndefined, const LaneMove &Move) const {
    emit(At, laneOpcode(Move.Bytes == 8 ? "PINSRQ" : "PINSRD", "rri"), xmm(To))
        .addReg(xmm(From), getUndefRegState(IsUndefined))
        .addReg(resized(Move.Value, Move.Bytes))
        .addImm(Move.Offset % 16 / Move.Bytes);
  }

  /// Copies to the scratch register the 16 bytes that the lane lies in.
  void extractPart(InsertionPoint At, const LaneMove &Move) const {
    emit(At,
         HasAVX512 ? ("VEXTRACTI32X4" + widthOf(Move.Parking) + "rri").str()
                   : "VEXTRACTI128rri",
         xmm(Move.Scratch))
        .addReg(Move.Parking)
        .addImm(Move.Offset / 16);
  }

  void insertByPart(InsertionPoint At, const LaneMove &Move) const;
  void blendIntoLane(InsertionPoint At, const LaneMove &Move) const;
  void shuffleIntoLane(InsertionPoint At, const LaneMove &Move) const;
  void clear(InsertionPoint At, MCRegister R, bool MayChangeFlags) const;

  const bool HasSSE41, HasAVX512;
  /// The prefix of the VEX forms, which AVX code must use to avoid stalls.
  const StringRef V;
  const bool UsesZmm;
};

} // namespace

/// A blend would need a mask register.
void X86Target::insertByPart(InsertionPoint At, const LaneMove &Move) const {
  const bool IsAlone = Move.OthersEnd <= alignDown(Move.Offset, 16);
  const bool IsLowest = Move.Offset < 16;
  if (!IsAlone && !IsLowest)
    extractPart(At, Move);
  if (IsAlone && Move.Offset % 16 == 0)
    moveToLowLane(At, Move.Scratch, Move);
  else
    insertLane(At, Move.Scratch, IsLowest ? Move.Parking : Move.Scratch,
               IsAlone, Move);
  emit(At, "VINSERTI32X4" + widthOf(Move.Parking) + "rri", Move.Parking)
      .addReg(Move.Parking, getUndefRegState(!Move.OthersEnd))
      .addReg(xmm(Move.Scratch))
      .addImm(Move.Offset / 16);
}

/// Any 128-bit VEX instruction would clear the upper half.
void X86Target::blendIntoLane(InsertionPoint At, const LaneMove &Move) const {
  moveToLowLane(At, Move.Scratch, Move);
  emit(At, Move.Bytes == 8 ? "VPBROADCASTQYrr" : "VPBROADCASTDYrr",
       Move.Scratch)
      .addReg(xmm(Move.Scratch));
  emit(At, "VPBLENDDYrri", Move.Parking)
      .addReg(Move.Parking, getUndefRegState(!Move.OthersEnd))
      .addReg(Move.Scratch)
      .addImm(maskTrailingOnes<unsigned>(Move.Bytes / 4) << Move.Offset / 4);
}

/// SSE2 can replace only the lowest lane, so the wanted one is swapped there.
void X86Target::shuffleIntoLane(InsertionPoint At, const LaneMove &Move) const {
  static constexpr uint8_t SwapWithLowest[] = {0xe4, 0xe1, 0xc6, 0x27};
  const unsigned State = getUndefRegState(!Move.OthersEnd);
  moveToLowLane(At, Move.Scratch, Move);
  if (Move.Bytes == 8 || !Move.Offset) {
    emit(At,
         Move.Offset       ? "PUNPCKLQDQrr"
         : Move.Bytes == 8 ? "MOVSDrr"
                           : "MOVSSrr",
         Move.Parking)
        .addReg(Move.Parking, State)
        .addReg(Move.Scratch);
    return;
  }
  const uint8_t Swap = SwapWithLowest[Move.Offset / 4];
  emit(At, "PSHUFDri", Move.Parking).addReg(Move.Parking, State).addImm(Swap);
  emit(At, "MOVSSrr", Move.Parking).addReg(Move.Parking).addReg(Move.Scratch);
  emit(At, "PSHUFDri", Move.Parking).addReg(Move.Parking).addImm(Swap);
}

/// Half a vector in a general register is the usual move, the other way round.
static LaneMove mirrored(const LaneMove &Move) {
  return {Move.Parking,    Move.Value, {}, Move.ValueOffset, Move.Bytes, 0,
          Move.ValueOffset};
}

void X86Target::park(InsertionPoint At, const LaneMove &Move) const {
  if (generalRegisterOf(Move.Parking))
    return unpark(At, mirrored(Move));
  if (!Move.Offset && !Move.OthersEnd)
    return moveToLowLane(At, Move.Parking, Move);
  if (Move.Offset >= 16 || Move.OthersEnd > 16)
    return HasAVX512 ? insertByPart(At, Move) : blendIntoLane(At, Move);
  if (!HasSSE41)
    return shuffleIntoLane(At, Move);
  insertLane(At, Move.Parking, Move.Parking, !Move.OthersEnd, Move);
}

void X86Target::unpark(InsertionPoint At, const LaneMove &Move) const {
  if (generalRegisterOf(Move.Parking))
    return park(At, mirrored(Move));
  const bool IsWide = Move.Bytes == 8;
  const MCRegister Value = resized(Move.Value, Move.Bytes);
  MCRegister Source = xmm(Move.Parking);
  unsigned Offset = Move.Offset;
  if (Offset >= 16) {
    Source = xmm(Move.Scratch);
    extractPart(At, Move);
    Offset %= 16;
  } else if (Offset && !HasSSE41) {
    Source = Move.Scratch;
    const unsigned Lane = std::exchange(Offset, 0) / 4;
    emit(At, "PSHUFDri", Source)
        .addReg(Move.Parking)
        .addImm(Lane | (Lane + 1) % 4 << 2);
  }
  if (Offset)
    emit(At, laneOpcode(IsWide ? "PEXTRQ" : "PEXTRD", "rri"), Value)
        .addReg(Source)
        .addImm(Offset / Move.Bytes);
  else
    emit(At, laneOpcode(IsWide ? "MOVPQIto64" : "MOVPDI2DI", "rr"), Value)
        .addReg(Source);
}

void X86Target::clear(InsertionPoint At, MCRegister R,
                      bool MayChangeFlags) const {
  auto Xor = [&](const Twine &Opcode, MCRegister Part) {
    emit(At, Opcode, Part)
        .addReg(Part, RegState::Undef)
        .addReg(Part, RegState::Undef);
  };
  if (generalRegisterOf(R) && MayChangeFlags)
    Xor("XOR32rr", resized(R, 4));
  else if (generalRegisterOf(R))
    emit(At, "MOV32ri", resized(R, 4)).addImm(0);
  else if (isInClass(R, "VR128"))
    Xor(V + "XORPSrr", R);
  else if (isInClass(R, "VR128X") && has("avx512vl"))
    Xor("VPXORDZ128rr", R);
  else if (isInClass(R, "VR128X"))
    Xor("VPXORDZrr", reg("ZMM" + Twine(numberOf(R))));
  else
    Xor("KXORWkk", R);
}

void X86Target::scrub(InsertionPoint At, const Scrub &What) const {
  for (MCRegister R : What.NarrowResults)
    if (generalRegisterOf(R) && !isInClass(R, "GR64"))
      emit(At,
           isInClass(R, "GR8")    ? "MOVZX32rr8"
           : isInClass(R, "GR16") ? "MOVZX32rr16"
                                  : "MOV32rr",
           resized(R, 4))
          .addReg(R);
  for (MCRegister R : What.Registers)
    clear(At, R, What.FlagsAreDead);
  // Clearing a general register clears the flags too.
  if (What.FlagsAreDead && What.Spare &&
      none_of(What.Registers,
              [&](MCRegister R) { return generalRegisterOf(R).isValid(); }))
    clear(At, What.Spare, true);
}

std::unique_ptr<TargetHooks>
onsoc::createX86Target(const Function &F, const TargetSubtargetInfo &STI) {
  return std::make_unique<X86Target>(F, STI);
}
