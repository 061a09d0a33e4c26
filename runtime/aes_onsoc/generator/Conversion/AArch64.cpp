//===- AArch64.cpp - NEON and the crypto extension ------------------------===//

#include "runtime/aes_onsoc/generator/Conversion/Isa.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace onsoc::aes;

namespace {

class AArch64 : public Isa {
public:
  StringRef getTriple() const override { return "aarch64-unknown-linux-gnu"; }
  StringRef getVectorConstraint() const override { return "w"; }

  Value lookup(Emitter &B, Value Table, Value Indices) const override {
    return callIntrinsic(B, "llvm.aarch64.neon.tbl1", {Table, Indices});
  }

  /// Before an XOR, LLVM would take three instructions for this.
  Value test(Emitter &B, Value X, Value Y) const override {
    return emitAssembly(B, X.getType(), 1, "cmtst $0.16b, $1.16b, $2.16b",
                        "=w,w,w", {X, Y})
        .front();
  }

  std::array<Value, 2> readDebugRegisters(Emitter &B) const override {
    std::string Text;
    for (auto [Half, Bank] : llvm::enumerate(std::array{"dbgbvr", "dbgwvr"}))
      for (unsigned N = 0; N != 4; ++N)
        Text += llvm::formatv("mrs x9, {0}{1}_el1\n"
                              "lsr x9, x9, #2\n"
                              "mov ${2}.s[{1}], w9\n",
                              Bank, N, Half);
    Text += "mov x9, xzr";
    SmallVector<Value> Halves =
        emitAssembly(B, getBytesType(B, 16), 2, Text, "=w,=w,~{x9}");
    return {Halves[0], Halves[1]};
  }

  /// AESE and AESD add a key first, not last. So they absorb the XOR that
  /// produced their state, which is usually the end of the round before.
  Value round(Emitter &B, Value State, Value Key, bool Inverse,
              bool Last) const override {
    SmallVector<Value, 2> Addends;
    auto Sum = State.getDefiningOp<LLVM::XOrOp>();
    if (Sum && Sum->getBlock() == B.getBlock())
      Addends = Sum.getOperands();
    else
      Addends = {State, LLVM::ZeroOp::create(B, State.getType())};
    State = crypto(B, Inverse ? "aesd" : "aese", Addends);
    if (!Last)
      State = crypto(B, Inverse ? "aesimc" : "aesmc", State);
    return LLVM::XOrOp::create(B, State, Key);
  }

  Value inverseMixColumns(Emitter &B, Value Key) const override {
    return crypto(B, "aesimc", Key);
  }

  Value multiplyBytes(Emitter &B, Value X, Value Y) const override {
    return callWidening(B, "llvm.aarch64.neon.pmull", {X, Y});
  }

  /// PMULL takes both lower halves, and PMULL2 both upper ones.
  Value carrylessMultiply(Emitter &B, Value X, Value Y, bool UpperOfX,
                          bool UpperOfY) const override {
    X = viewAs(B, X, 64);
    if (UpperOfX != UpperOfY)
      X = opaque(B, LLVM::ShuffleVectorOp::create(B, X, X, ArrayRef{1, 0}));
    Value Half = LLVM::ConstantOp::create(B, B.getI32Type(), int64_t(UpperOfY));
    Value Halves[] = {
        LLVM::ExtractElementOp::create(B, X, Half),
        LLVM::ExtractElementOp::create(B, viewAs(B, Y, 64), Half)};
    return LLVM::CallIntrinsicOp::create(
               B, getBytesType(B, 16),
               B.getStringAttr("llvm.aarch64.neon.pmull64"), Halves)
        .getResult(0);
  }

private:
  static Value crypto(Emitter &B, StringRef Name, ValueRange Operands) {
    return callIntrinsic(B, "llvm.aarch64.crypto." + Name, Operands);
  }
};

} // namespace

std::unique_ptr<Isa> onsoc::aes::createAArch64() {
  return std::make_unique<AArch64>();
}
