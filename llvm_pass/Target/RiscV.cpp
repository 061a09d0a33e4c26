//===- RiscV.cpp - RV64, with the ABIs lp64 and lp64d ---------------------===//

#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace onsoc;

namespace {

class RiscVTarget final : public TargetHooks {
public:
  RiscVTarget(const Function &F, const TargetSubtargetInfo &STI)
      : TargetHooks(F, STI) {}

  Convention convention(const Function &F) const override {
    Convention C{};
    C.WordBytes = C.NarrowestResult = 8;
    C.Arguments = abi::RiscVSubroutines.Arguments;
    C.Results = abi::RiscVSubroutines.Results;
    C.SplitsAggregates = C.FloatsFallBack = true;
    C.VectorSlots = namedAbiOf(F) == "lp64" ? 0 : 8;
    C.VectorName = [](unsigned Slot, unsigned) {
      return "f" + std::to_string(10 + Slot) + "_d";
    };
    return C;
  }

  const abi::SubroutineConvention &subroutineRegisters() const override {
    return abi::RiscVSubroutines;
  }
  CallingConv::ID subroutineConvention() const override {
    return CallingConv::C;
  }
  void tuneForSubroutines(Function &F) const override {
    if (isSubroutine(F))
      reserveFramePointer(F);
  }

  unsigned generalBytes() const override { return 28 * 8; }
  StringRef vectorConstraint(unsigned) const override { return ""; }
  bool dividesInline(unsigned Bits, bool) const override {
    return Bits <= 64 && has("m");
  }
  bool hasConditionalMove() const override { return false; }

  void tune(Function &F) const override {
    if (!usesIntrinsics(F, {".riscv.v", "vscale"}))
      changeFeatures(F, "-zve32x,-zicond,-zfa,-zfhmin,-zfbfmin,-zabha,-zacas");
    changeFeatures(F, "-save-restore");
  }

  SmallVector<ParkingArea, 2> parkingAreas() const override {
    if (!has("d") || !mayAddVectorCode())
      return {};
    return {{otherRegisters(), 8, false}};
  }

  unsigned laneBytes(MCRegister Value, unsigned) const override {
    return isInClass(Value, "GPR") ? 8 : 0;
  }

  void park(InsertionPoint At, const LaneMove &Move) const override {
    emit(At, "FMV_D_X", Move.Parking).addReg(Move.Value);
  }

  void unpark(InsertionPoint At, const LaneMove &Move) const override {
    emit(At, "FMV_X_D", Move.Value).addReg(Move.Parking);
  }

  bool canExtendLike(const MachineInstr &Reload) const override {
    return extendedBits(Reload) != 0;
  }

  void extendLike(InsertionPoint At,
                  const MachineInstr &Reload) const override {
    const unsigned Bits = extendedBits(Reload);
    if (!Bits)
      return;
    const Register Value = Reload.getOperand(0).getReg();
    emit(At, "SLLI", Value).addReg(Value).addImm(64 - Bits);
    emit(At, nameOf(Reload).ends_with("U") ? "SRLI" : "SRAI", Value)
        .addReg(Value)
        .addImm(64 - Bits);
  }

  SmallVector<MCRegister, 32> generalRegisters() const override {
    SmallVector<MCRegister, 32> List;
    appendRegisters(List, "X", 5, 31);
    List.push_back(reg("X1"));
    return List;
  }

  /// fs0 to fs11 come last, as they have to be saved.
  SmallVector<MCRegister, 32> otherRegisters() const override {
    SmallVector<MCRegister, 32> List;
    if (has("f"))
      for (auto [First, Last] :
           {std::pair(0, 7), {10, 17}, {28, 31}, {8, 9}, {18, 27}})
        for (const int Number : seq_inclusive(First, Last))
          List.push_back(reg("F" + Twine(Number) + (has("d") ? "_D" : "_F")));
    return List;
  }

  MCRegister flagsRegister() const override { return {}; }

  void scrub(InsertionPoint At, const Scrub &What) const override {
    const MCRegister Zero = reg("X0");
    for (const MCRegister R : What.Registers)
      if (isInClass(R, "GPR"))
        emit(At, "ADDI", R).addReg(Zero).addImm(0);
      else
        emit(At, has("d") ? "FMV_D_X" : "FMV_W_X", R).addReg(Zero);
  }

  std::optional<StatusRegister> statusRegister() const override {
    if (!has("f"))
      return std::nullopt;
    return StatusRegister{"^PseudoQuiet", "(^|[[:space:];:])f[^e]|feq",
                          "^(WriteFFLAGS|WriteFCSR|SwapFCSR|ClearFCSR)"};
  }

  MachineInstr *saveStatus(InsertionPoint At, int Slot) const override {
    const Register Value = createRegister(At, "GPR");
    MachineInstr *Read = emit(At, "ReadFFLAGS").addDef(Value);
    storeToSlot(At, Value, Slot);
    return Read;
  }

  MachineInstr *restoreStatus(InsertionPoint At, int Slot) const override {
    const Register Value = loadFromSlot(At, "GPR", Slot);
    return emit(At, "WriteFFLAGS").addReg(Value);
  }

private:
  /// 0 unless \p MI loads part of a word.
  unsigned extendedBits(const MachineInstr &MI) const {
    return StringSwitch<unsigned>(nameOf(MI).rtrim('U'))
        .Case("LB", 8)
        .Case("LH", 16)
        .Case("LW", 32)
        .Default(0);
  }
};

} // namespace

std::unique_ptr<TargetHooks>
onsoc::createRiscVTarget(const Function &F, const TargetSubtargetInfo &STI) {
  // These give the encodings of F and D other meanings.
  if (!STI.checkFeatures("-zfinx,-zcmp,-zcmt,-e") ||
      !is_contained({"", "lp64", "lp64d"}, namedAbiOf(F)))
    return nullptr;
  return std::make_unique<RiscVTarget>(F, STI);
}
