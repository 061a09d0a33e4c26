//===- Arm.cpp - NEON on ARMv7 --------------------------------------------===//

#include "runtime/aes_onsoc/generator/Conversion/ArmCircuit.h"
#include "runtime/aes_onsoc/generator/Conversion/Isa.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace onsoc::aes;

static constexpr int32_t HalfSize = 8;

static Value halfFrom(Isa::Emitter &B, Value Vector, int32_t First) {
  return LLVM::ShuffleVectorOp::create(
      B, Vector, Vector, to_vector(llvm::seq(First, First + HalfSize)));
}

static Value join(Isa::Emitter &B, Value Lower, Value Upper) {
  return LLVM::ShuffleVectorOp::create(B, Lower, Upper,
                                       to_vector(llvm::seq(2 * HalfSize)));
}

static Value lookUpFrom(Isa::Emitter &B, Value Table, Value Indices,
                        int32_t First) {
  return callIntrinsic(B, "llvm.arm.neon.vtbl2",
                       {halfFrom(B, Table, 0), halfFrom(B, Table, HalfSize),
                        halfFrom(B, Indices, First)});
}

namespace {

class Arm : public Isa {
public:
  StringRef getTriple() const override {
    return "armv7-unknown-linux-gnueabihf";
  }
  unsigned getPointerBits() const override { return 32; }
  StringRef getVectorConstraint() const override { return "w"; }

  /// VTBL gives half a register at a time. Unless the halves are tied together,
  /// LLVM scatters them until no whole register is free.
  Value lookup(Emitter &B, Value Table, Value Indices) const override {
    Value Lower = lookUpFrom(B, Table, Indices, 0);
    return opaque(B, join(B, Lower, lookUpFrom(B, Table, Indices, HalfSize)));
  }

  Value lookupLowerHalf(Emitter &B, Value Table, Value Indices) const override {
    Value Lower = lookUpFrom(B, Table, Indices, 0);
    return join(B, Lower, LLVM::PoisonOp::create(B, Lower.getType()));
  }

  /// LLVM does not find VBSL in ANDs and XORs.
  Value blend(Emitter &B, Value Mask, Value Set, Value Clear) const override {
    return callIntrinsic(B, "llvm.arm.neon.vbsl", {Mask, Set, Clear});
  }

  SmallVector<Value> circuit(Emitter &B, CircuitOp Op,
                             ValueRange Inputs) const override {
    return assembleForArm(B, Op, Inputs);
  }

  /// Before an XOR, LLVM would take three instructions for this.
  Value test(Emitter &B, Value X, Value Y) const override {
    return emitAssembly(B, X.getType(), 1, "vtst.8 ${0:q}, ${1:q}, ${2:q}",
                        "=w,w,w", {X, Y})
        .front();
  }

  Value multiplyBytes(Emitter &B, Value X, Value Y) const override {
    return callWidening(B, "llvm.arm.neon.vmullp", {X, Y});
  }

  std::array<Value, 2> readDebugRegisters(Emitter &B) const override {
    constexpr unsigned Breakpoints = 4, Watchpoints = 6;
    std::string Text =
        llvm::formatv("mrc p14, 0, r3, c0, c4, {0}\n", Breakpoints);
    for (auto [Half, Bank] :
         llvm::enumerate(std::array{Breakpoints, Watchpoints}))
      for (unsigned N = 0; N != 4; ++N)
        Text += llvm::formatv("mrc p14, 0, r12, c0, c{0}, {1}\n"
                              "lsr r3, r3, #2\n"
                              "bfi r12, r3, #0, #2\n"
                              "vmov.32 ${{{2}:{3}}[{4}], r12\n",
                              N, Bank, Half, N < 2 ? 'e' : 'f', N % 2);
    Text += "mov r3, #0\nmov r12, #0";
    SmallVector<Value> Halves =
        emitAssembly(B, getBytesType(B, 16), 2, Text, "=w,=w,~{r3},~{r12}");
    return {Halves[0], Halves[1]};
  }
};

} // namespace

std::unique_ptr<Isa> onsoc::aes::createArm() { return std::make_unique<Arm>(); }
