//===- Arm.cpp - ARMv7-A, and Cortex-M with Thumb-2 -----------------------===//

#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace onsoc;

/// Ends an instruction with the operands that make it unconditional.
static MachineInstrBuilder always(MachineInstrBuilder MI) {
  constexpr unsigned ConditionAlways = 14;
  return MI.addImm(ConditionAlways).addReg(MCRegister());
}

static bool hasVectors(const FunctionType &Prototype) {
  return any_of(Prototype.subtypes(), [](Type *Ty) {
    return any_of(leavesOf(Ty), IsaPred<VectorType>);
  });
}

/// Whether a vector is an argument or the result of \p F, or of one of its
/// calls.
static bool passesVectors(const Function &F) {
  return hasVectors(*F.getFunctionType()) ||
         any_of(instructions(F), [](const Instruction &I) {
           const auto *Call = dyn_cast<CallBase>(&I);
           return Call && !Call->isInlineAsm() && !isa<IntrinsicInst>(I) &&
                  !markerOf(I) && hasVectors(*Call->getFunctionType());
         });
}

namespace {

class ArmTarget final : public TargetHooks {
public:
  ArmTarget(const Function &F, const TargetSubtargetInfo &STI)
      : TargetHooks(F, STI), IsThumb(has("thumb-mode")), HasNeon(has("neon")) {}

  Convention convention(const Function &F) const override {
    static constexpr StringLiteral Arguments[] = {"r0", "r1", "r2", "r3"};
    const bool IsHardFloat =
        F.getCallingConv() == CallingConv::C
            ? Subtarget.getTargetTriple().isHardFloatABI()
            : F.getCallingConv() == CallingConv::ARM_AAPCS_VFP;
    Convention C{};
    C.WordBytes = C.NarrowestResult = 4;
    C.Arguments = C.Results = Arguments;
    C.IsAAPCS = C.SplitsAggregates = true;
    C.SplitsVectors = !HasNeon && !has("mve");
    C.VectorSlots = IsHardFloat && has("fpregs") && !F.isVarArg() ? 16 : 0;
    C.VectorSlotBytes = 4;
    C.VectorName = [](unsigned Slot, unsigned Bytes) {
      return Bytes > 8   ? "q" + std::to_string(Slot / 4)
             : Bytes > 4 ? "d" + std::to_string(Slot / 2)
                         : "s" + std::to_string(Slot);
    };
    return C;
  }

  const abi::SubroutineConvention &subroutineRegisters() const override {
    return IsThumb ? abi::ThumbSubroutines : abi::ArmSubroutines;
  }
  CallingConv::ID subroutineConvention() const override {
    return CallingConv::ARM_AAPCS_VFP;
  }
  /// A subroutine pushes it to align the stack, so no caller has a secret in
  /// it.
  void tuneForSubroutines(Function &F) const override {
    reserveFramePointer(F);
  }

  unsigned generalBytes() const override { return 14 * 4; }

  StringRef vectorConstraint(unsigned Bytes) const override {
    return Bytes == 16 && HasNeon ? "w" : "";
  }

  bool dividesInline(unsigned Bits, bool ByConstant) const override {
    return Bits <= 32 && (ByConstant || has(IsThumb ? "hwdiv" : "hwdiv-arm"));
  }

  void tune(Function &F) const override {
    // Without Helium, vectors would not travel where other code has them.
    if (has("v8.1m.main") && !usesIntrinsics(F, {".mve."}) &&
        !(has("mve") && passesVectors(F)))
      changeFeatures(F, "-mve,-lob,-v8.1m.main");
  }

  SmallVector<ParkingArea, 2> parkingAreas() const override {
    if (!has("vfp2sp") || !mayAddVectorCode())
      return {};
    if (!has("vfp2")) {
      ParkingArea Singles{{}, 4, false};
      appendRegisters(Singles.Registers, "S", 0, 31);
      return {Singles};
    }
    // d8 to d15 come last, as they have to be saved.
    ParkingArea Area{{}, 8, false};
    if (has("d32"))
      appendRegisters(Area.Registers, "D", 16, 31);
    appendRegisters(Area.Registers, "D", 0, 15);
    return {Area};
  }

  unsigned laneBytes(MCRegister Value, unsigned Bytes) const override {
    return isInClass(Value, "GPR") ? Bytes : 0;
  }

  void park(InsertionPoint At, const LaneMove &Move) const override {
    if (isInClass(Move.Parking, "SPR"))
      always(emit(At, "VMOVSR", Move.Parking).addReg(Move.Value));
    else
      always(emit(At, "VSETLNi32", Move.Parking)
                 .addReg(Move.Parking, getUndefRegState(!Move.OthersEnd))
                 .addReg(Move.Value)
                 .addImm(Move.Offset / 4));
  }

  void unpark(InsertionPoint At, const LaneMove &Move) const override {
    if (isInClass(Move.Parking, "SPR"))
      always(emit(At, "VMOVRS", Move.Value).addReg(Move.Parking));
    else
      always(emit(At, "VGETLNi32", Move.Value)
                 .addReg(Move.Parking)
                 .addImm(Move.Offset / 4));
  }

  SmallVector<MCRegister, 32> generalRegisters() const override {
    SmallVector<MCRegister, 32> List = {reg("R12"), reg("LR")};
    appendRegisters(List, "R", 0, 11);
    return List;
  }

  SmallVector<MCRegister, 32> otherRegisters() const override {
    SmallVector<MCRegister, 32> List;
    if (HasNeon)
      appendRegisters(List, "Q", 0, 15);
    if (has("fpregs")) {
      appendRegisters(List, "D", 0, 31);
      appendRegisters(List, "S", 0, 31);
    }
    return List;
  }

  MCRegister flagsRegister() const override { return reg("CPSR"); }

  void scrub(InsertionPoint At, const Scrub &What) const override {
    const MCRegister Zero = What.Spare;
    if (Zero)
      clearGeneral(At, Zero);
    for (MCRegister R : What.Registers) {
      if (isInClass(R, "QPR"))
        always(emit(At, "VMOVv4i32", R).addImm(0));
      else if (isInClass(R, "DPR") && Zero)
        always(emit(At, "VMOVDRR", R).addReg(Zero).addReg(Zero));
      else if (isInClass(R, "SPR") && Zero)
        always(emit(At, "VMOVSR", R).addReg(Zero));
      else if (isInClass(R, "GPR") && R != Zero)
        clearGeneral(At, R);
    }
    // A comparison would leave Q and GE, which saturating and SIMD code set.
    if (!What.FlagsAreDead || !Zero)
      return;
    if (has("mclass"))
      always(emit(At, "t2MSR_M")
                 .addImm((has("dsp") ? APSRnzcvqg : APSRnzcvq) << 8)
                 .addReg(Zero));
    else
      always(emit(At, IsThumb ? "t2MSR_AR" : "MSR")
                 .addImm(APSRnzcvqg)
                 .addReg(Zero));
  }

  std::optional<StatusRegister> statusRegister() const override {
    if (!has("vfp2sp") || has("soft-float"))
      return std::nullopt;
    return StatusRegister{
        "^(VQ|VCVT|VCMP|VRINT|V[SU]ITO|VTO|(NEON_)?V[A-Z]+(sl|zv[0-9])?f)",
        "(^|[[:space:];:])vq|\\.f(16|32|64)", "^VMSR$"};
  }

  MachineInstr *saveStatus(InsertionPoint At, int Slot) const override {
    const Register Value = createRegister(At, "rGPR");
    MachineInstr *Read = always(emit(At, "VMRS").addDef(Value));
    storeToSlot(At, Value, Slot);
    return Read;
  }

  /// The ABI has Len and Stride zero. Clearing them shows that to the verifier.
  MachineInstr *restoreStatus(InsertionPoint At, int Slot) const override {
    constexpr unsigned LenAndStride = 0x370000;
    const Register Saved = loadFromSlot(At, "rGPR", Slot),
                   Value = createRegister(At, "rGPR");
    always(emit(At, IsThumb ? "t2BICri" : "BICri")
               .addDef(Value)
               .addReg(Saved)
               .addImm(LenAndStride))
        .addReg(MCRegister());
    return always(emit(At, "VMSR").addReg(Value));
  }

private:
  static constexpr unsigned APSRnzcvq = 0x8, APSRnzcvqg = 0xc;

  void clearGeneral(InsertionPoint At, MCRegister R) const {
    // The last operand says that the flags are not set.
    always(emit(At, IsThumb ? "t2MOVi" : "MOVi", R).addImm(0))
        .addReg(MCRegister());
  }

  const bool IsThumb, HasNeon;
};

} // namespace

std::unique_ptr<TargetHooks>
onsoc::createArmTarget(const Function &F, const TargetSubtargetInfo &STI) {
  return std::make_unique<ArmTarget>(F, STI);
}
