//===- Arm.cpp - NEON on ARMv7 --------------------------------------------===//

#include "runtime/aes_onsoc/generator/Conversion/Isa.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace onsoc::aes;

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
    auto Pick = [&](Value X, Value Y, int32_t Begin, int32_t End) -> Value {
      return LLVM::ShuffleVectorOp::create(B, X, Y,
                                           to_vector(llvm::seq(Begin, End)));
    };
    Value Low = Pick(Table, Table, 0, 8), High = Pick(Table, Table, 8, 16);
    auto Half = [&](int32_t Begin) {
      return callIntrinsic(
          B, "llvm.arm.neon.vtbl2",
          {Low, High, Pick(Indices, Indices, Begin, Begin + 8)});
    };
    Value First = Half(0);
    return opaque(B, Pick(First, Half(8), 0, 16));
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
