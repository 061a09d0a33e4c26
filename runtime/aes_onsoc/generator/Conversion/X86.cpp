//===- X86.cpp - SSSE3, AES-NI and VAES -----------------------------------===//

#include "runtime/aes_onsoc/generator/Conversion/Isa.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace onsoc::aes;

namespace {

class X86 : public Isa {
public:
  explicit X86(const Backend &Target) : HasAvx(Target.has("avx")) {}

  StringRef getTriple() const override { return "x86_64-unknown-linux-gnu"; }
  StringRef getVectorConstraint() const override { return "v"; }

  Value lookup(Emitter &B, Value Table, Value Indices) const override {
    StringRef Name = byWidth(Table, "ssse3.pshuf.b.128", "avx2.pshuf.b",
                             "avx512.pshuf.b.512");
    return call(B, Name, 8, {Table, Indices});
  }

  std::array<Value, 2> readDebugRegisters(Emitter &B) const override {
    std::string Text;
    for (unsigned N = 0; N != 4; ++N)
      Text += llvm::formatv("movq %dr{0}, %rax\n{1} %rax, ${0}\n", N,
                            HasAvx ? "vmovq" : "movq");
    Text += "xorl %eax, %eax";
    SmallVector<Value> Words =
        emitAssembly(B, VectorType::get(2, B.getI64Type()), 4, Text,
                     "=x,=x,=x,=x,~{rax},~{flags}");
    auto Join = [&](Value Low, Value High) {
      return viewAs(
          B, LLVM::ShuffleVectorOp::create(B, Low, High, ArrayRef{0, 2}), 8);
    };
    return {Join(Words[0], Words[1]), Join(Words[2], Words[3])};
  }

  Value round(Emitter &B, Value State, Value Key, bool Inverse,
              bool Last) const override {
    return call(B,
                Twine("aesni.aes") + (Inverse ? "dec" : "enc") +
                    (Last ? "last" : "") + byWidth(State, "", ".256", ".512"),
                64, {State, Key});
  }

  /// LLVM would choose VPERMQ, which costs XTS a tenth of its speed on Zen 3.
  /// The NOPs use no port, and yet make a batch of rounds up to 9% faster on
  /// Zen 5, where the shuffles otherwise delay the rounds.
  Value duplicateLane(Emitter &B, Value Pair, unsigned Lane) const override {
    std::string Text = Lane ? "vperm2i128 $$17, $1, $1, $0"
                            : "vinserti128 $$1, ${1:x}, $1, $0";
    Text += "\nnop\nnop\nnop";
    return emitAssembly(B, Pair.getType(), 1, Text, "=x,x", Pair).front();
  }

  Value inverseMixColumns(Emitter &B, Value Key) const override {
    return call(B, "aesni.aesimc", 64, Key);
  }

  Value multiplyHigh(Emitter &B, Value X, Value Y) const override {
    StringRef Name =
        byWidth(X, "sse2.pmulhu.w", "avx2.pmulhu.w", "avx512.pmulhu.w.512");
    return call(B, Name, 16, {X, Y});
  }

  Value carrylessMultiply(Emitter &B, Value X, Value Y, bool UpperOfX,
                          bool UpperOfY) const override {
    Value Halves = LLVM::ConstantOp::create(
        B, B.getI8Type(), (UpperOfX ? 0x01 : 0) | (UpperOfY ? 0x10 : 0));
    return call(B, "pclmulqdq" + byWidth(X, "", ".256", ".512"), 64,
                {X, Y, Halves});
  }

private:
  static StringRef byWidth(Value Vector, StringRef Xmm, StringRef Ymm,
                           StringRef Zmm) {
    unsigned Bits = getSizeInBits(Vector);
    return Bits == 128 ? Xmm : Bits == 256 ? Ymm : Zmm;
  }

  /// An intrinsic whose vectors have elements of \p Bits bits.
  static Value call(Emitter &B, const Twine &Name, unsigned Bits,
                    ValueRange Operands) {
    auto Arguments = llvm::map_to_vector(Operands, [&](Value Operand) {
      return isa<VectorType>(Operand.getType()) ? viewAs(B, Operand, Bits)
                                                : Operand;
    });
    return viewAs(B, callIntrinsic(B, "llvm.x86." + Name, Arguments), 8);
  }

  bool HasAvx;
};

} // namespace

std::unique_ptr<Isa> onsoc::aes::createX86(const Backend &Target) {
  return std::make_unique<X86>(Target);
}
