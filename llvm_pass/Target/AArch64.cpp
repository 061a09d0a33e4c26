//===- AArch64.cpp - AArch64 ----------------------------------------------===//

#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/Target/SealHooks.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace onsoc;

namespace {

class AArch64Target final : public TargetHooks {
public:
  AArch64Target(const Function &F, const TargetSubtargetInfo &STI)
      : TargetHooks(F, STI) {}

  Convention convention(const Function &) const override {
    static constexpr StringLiteral Arguments[] = {"x0", "x1", "x2", "x3",
                                                  "x4", "x5", "x6", "x7"};
    Convention C{};
    C.WordBytes = 8;
    C.Arguments = C.Results = Arguments;
    C.ResultAddress = "x8";
    C.NarrowestResult = 4;
    C.IsAAPCS = true;
    C.VectorSlots = has("fp-armv8") ? 8 : 0;
    C.VectorName = [](unsigned Slot, unsigned) {
      return "q" + std::to_string(Slot);
    };
    return C;
  }

  const abi::SubroutineConvention &subroutineRegisters() const override {
    return abi::AArch64Subroutines;
  }
  CallingConv::ID subroutineConvention() const override {
    return CallingConv::PreserveNone;
  }
  void tuneForSubroutines(Function &F) const override {
    if (isSubroutine(F))
      reserveFramePointer(F);
  }

  unsigned generalBytes() const override { return 30 * 8; }

  StringRef vectorConstraint(unsigned Bytes) const override {
    return Bytes == 16 && has("neon") ? "w" : "";
  }

  bool dividesInline(unsigned Bits, bool) const override { return Bits <= 64; }

  void tune(Function &F) const override {
    if (has("sve") && !usesIntrinsics(F, {".sve.", ".sme.", "vscale"}))
      changeFeatures(F, "-sve");
    if ((has("mops") || has("cssc") || has("cmpbr")) &&
        !usesIntrinsics(F, {".mops."}))
      changeFeatures(F, "-mops,-cssc,-cmpbr,-fprcvt");
  }

  const SealHooks *sealing() const override {
    return has("neon") && mayAddVectorCode() ? &aarch64SealHooks() : nullptr;
  }

  bool hasGenerator() const override { return has("rand"); }

  SmallVector<ParkingArea, 2> parkingAreas() const override {
    if (!has("neon") || !mayAddVectorCode())
      return {};
    // v8 to v15 come last, as they have to be saved.
    ParkingArea Area{{}, 16, false};
    appendRegisters(Area.Registers, "Q", 16, 31);
    appendRegisters(Area.Registers, "Q", 0, 15);
    return {Area};
  }

  unsigned laneBytes(MCRegister Value, unsigned Bytes) const override {
    return isGeneral(Value) || isInClass(Value, "FPR32") ||
                   isInClass(Value, "FPR64")
               ? Bytes
               : 0;
  }

  Register unreportedSpill(const MachineInstr &MI) const override {
    static const Regex Opcodes("^(LD|ST)1(Two|Three|Four)v[12]d$");
    return Opcodes.match(nameOf(MI)) ? MI.getOperand(0).getReg() : Register();
  }

  void park(InsertionPoint At, const LaneMove &Move) const override {
    const bool FromGeneral = isGeneral(Move.Value);
    MachineInstrBuilder Insert =
        emit(At,
             "INSvi" + Twine(8 * Move.Bytes) + (FromGeneral ? "gpr" : "lane"),
             Move.Parking)
            .addReg(Move.Parking, getUndefRegState(!Move.OthersEnd))
            .addImm(Move.Offset / Move.Bytes);
    if (FromGeneral)
      Insert.addReg(Move.Value);
    else
      Insert.addReg(reg("Q" + Twine(numberOf(Move.Value))), RegState::Undef)
          .addImm(0)
          .addReg(Move.Value, RegState::Implicit);
  }

  void unpark(InsertionPoint At, const LaneMove &Move) const override {
    emit(At,
         (isGeneral(Move.Value) ? "UMOVvi" : "DUPi") + Twine(8 * Move.Bytes),
         Move.Value)
        .addReg(Move.Parking)
        .addImm(Move.Offset / Move.Bytes);
  }

  SmallVector<MCRegister, 32> generalRegisters() const override {
    SmallVector<MCRegister, 32> List;
    appendRegisters(List, "X", 0, 28);
    List.append({reg("FP"), reg("LR")});
    return List;
  }

  SmallVector<MCRegister, 32> otherRegisters() const override {
    SmallVector<MCRegister, 32> List;
    if (has("fp-armv8"))
      appendRegisters(List, "Q", 0, 31);
    return List;
  }

  MCRegister flagsRegister() const override { return reg("NZCV"); }

  void scrub(InsertionPoint At, const Scrub &What) const override {
    for (MCRegister R : What.NarrowResults)
      if (isInClass(R, "GPR32"))
        emit(At, "ORRWrs", R).addReg(reg("WZR")).addReg(R).addImm(0);
    for (MCRegister R : What.Registers)
      if (isGeneral(R))
        emit(At, "MOVZXi", R).addImm(0).addImm(0);
      else
        emit(At, "MOVIv2d_ns", R).addImm(0);
    if (const MCRegister Zero = reg("XZR"); What.FlagsAreDead)
      emit(At, "SUBSXrs", Zero).addReg(Zero).addReg(Zero).addImm(0);
  }

  std::optional<StatusRegister> statusRegister() const override {
    if (!has("fp-armv8"))
      return std::nullopt;
    return StatusRegister{"^(SQ|UQ|SUQ|USQ)",
                          "(^|[[:space:];:])(f|sq|uq|suq|usq|[su]cvtf)",
                          "^MSR_FPSR$"};
  }

  MachineInstr *saveStatus(InsertionPoint At, int Slot) const override {
    const Register Value = createRegister(At, "GPR64");
    MachineInstr *Read = emit(At, "MRS_FPSR").addDef(Value);
    storeToSlot(At, Value, Slot);
    return Read;
  }

  MachineInstr *restoreStatus(InsertionPoint At, int Slot) const override {
    const Register Value = loadFromSlot(At, "GPR64", Slot);
    return emit(At, "MSR_FPSR").addReg(Value);
  }

private:
  bool isGeneral(MCRegister R) const {
    return isInClass(R, "GPR64") || isInClass(R, "GPR32");
  }
};

} // namespace

std::unique_ptr<TargetHooks>
onsoc::createAArch64Target(const Function &F, const TargetSubtargetInfo &STI) {
  return std::make_unique<AArch64Target>(F, STI);
}
