//===- ExpandToPermutes.cpp - AES without AES instructions ----------------===//
//
// Every table has 16 entries, is loaded whole from a public address, and is
// indexed within a register.
//
//===----------------------------------------------------------------------===//

#include "runtime/aes_onsoc/generator/Passes.h"
#include "runtime/aes_onsoc/generator/Transforms/ByteField.h"

namespace onsoc::aes {
#define GEN_PASS_DEF_EXPANDTOPERMUTES
#include "Passes.h.inc"
} // namespace onsoc::aes

using namespace mlir;
using namespace onsoc::aes;

namespace {

using ByteFunction = function_ref<uint8_t(uint8_t)>;

/// Two registers whose bytes index a table each.
struct Indices {
  Value First, Second;
};

/// A row of the MixColumns matrix, and the direction of ShiftRows before it.
struct Diffusion {
  ArrayRef<uint8_t> Factors;
  int RowShift;
};

constexpr uint8_t Mix[] = {2, 3, 1, 1}, InverseMix[] = {14, 11, 13, 9},
                  NoMix[] = {1};

class Permutes {
public:
  Permutes(Operation *At, const Backend &Target, const gf::Tower &Field)
      : B(At->getLoc(), At), Target(Target), Field(Field) {}

  Value round(RoundOp Op) {
    bool Inverse = Op.getInverse();
    Indices Terms = invert(enterTower(Op.getState(), Inverse));
    auto Substituted = [&](uint8_t Factor) {
      auto Finish = [&](uint8_t Term) {
        return gf::multiply(Factor, Inverse ? Term : gf::linearMap(Term));
      };
      return addLookups(
          Terms, [&](uint8_t N) { return Finish(Field.termOfU(N)); },
          [&](uint8_t N) { return Finish(Field.termOfV(N)); });
    };
    ArrayRef<uint8_t> Factors = Inverse ? InverseMix : Mix;
    Value State = diffuse({Op.getLast() ? NoMix : Factors, Inverse ? -1 : 1},
                          Substituted);
    // A column of equal bytes passes through MixColumns unchanged.
    if (!Inverse)
      State = add(State, splat(B, State, gf::AffineConstant));
    // A round constant need not take up a register until now.
    auto Constant = Op.getKey().getDefiningOp<RoundConstantOp>();
    if (Constant && Constant->hasOneUse())
      Constant->moveBefore(Op);
    return add(State, Op.getKey());
  }

  Value inverseMixColumns(Value Key) {
    Indices Nibbles = split(Key);
    return diffuse({InverseMix, 0}, [&](uint8_t Factor) {
      return addLookups(
          Nibbles, [&](uint8_t N) { return gf::multiply(Factor, N << 4); },
          [&](uint8_t N) { return gf::multiply(Factor, N); });
    });
  }

private:
  Value add(Value X, Value Y) { return XorOp::create(B, X, Y); }

  Value lookUp(Value Nibbles, ByteFunction Entry) {
    SmallVector<int64_t, BlockSize> Table;
    for (unsigned Nibble = 0; Nibble != BlockSize; ++Nibble)
      Table.push_back(Entry(Nibble));
    return LookupOp::create(B, makeConstant(B, Nibbles, Table), Nibbles);
  }

  Value addLookups(Indices In, ByteFunction First, ByteFunction Second) {
    Value Partial = lookUp(In.First, First);
    return add(Partial, lookUp(In.Second, Second));
  }

  /// The upper nibbles, and the lower.
  Indices split(Value Bytes) {
    Value Mask = splat(B, Bytes, 0x0f);
    bool ShiftsBytes = Target.Arch != Architecture::X86;
    Value Upper =
        ShiftOp::create(B, ShiftKind::Right, Bytes, 4, ShiftsBytes ? 8 : 16);
    if (!ShiftsBytes)
      Upper = AndOp::create(B, Upper, Mask);
    return {Upper, AndOp::create(B, Bytes, Mask)};
  }

  /// The bytes to invert. The inverse S-box undoes the affine map first.
  Indices enterTower(Value State, bool Inverse) {
    auto Convert = [&](uint8_t Byte) {
      return Field.toNibbles(Inverse ? gf::inverseLinearMap(Byte) : Byte);
    };
    uint8_t Constant = Inverse ? gf::AffineConstant : 0;
    return split(addLookups(
        split(State), [&](uint8_t N) { return Convert(N << 4); },
        [&](uint8_t N) { return Convert(N ^ Constant); }));
  }

  /// From i and k to u and v, as gf::Tower names them.
  Indices invert(Indices Nibbles) {
    auto AddReciprocal = [&](Value Addend, Value Divisor) {
      return add(
          lookUp(Divisor, [&](uint8_t N) { return Field.reciprocal(N); }),
          Addend);
    };
    auto [I, K] = Nibbles;
    Value AOverK = lookUp(K, [&](uint8_t N) { return Field.aOver(N); });
    Value J = add(K, I);
    Value OfI = AddReciprocal(AOverK, I);
    Value OfJ = AddReciprocal(AOverK, J);
    Value U = AddReciprocal(J, OfI);
    return {U, AddReciprocal(I, OfJ)};
  }

  /// Adds up each byte's multiples, each shuffled to where it counts.
  Value diffuse(Diffusion Layer, function_ref<Value(uint8_t)> Multiple) {
    llvm::SmallDenseMap<unsigned, Value> Multiples;
    Value Sum;
    for (auto [Rotation, Factor] : llvm::enumerate(Layer.Factors)) {
      if (!Multiples.contains(Factor)) {
        if (Value Even = Multiples.lookup(Factor ^ 1)) {
          Value Once = Multiples[1] = Multiple(1);
          Multiples[Factor] = add(Even, Once);
        } else {
          Multiples[Factor] = Multiple(Factor);
        }
      }
      SmallVector<int64_t, BlockSize> Pattern;
      for (int Byte = 0; Byte != BlockSize; ++Byte) {
        int Row = (Byte + Rotation) % 4;
        int Column = (Byte / 4 + Layer.RowShift * Row) & 3;
        Pattern.push_back(4 * Column + Row);
      }
      Value Term = Multiples[Factor];
      if (!llvm::is_sorted(Pattern))
        Term = ShuffleOp::create(B, Term, Pattern);
      Sum = Sum ? add(Sum, Term) : Term;
    }
    return Sum;
  }

  Emitter B;
  const Backend &Target;
  const gf::Tower &Field;
};

struct ExpandToPermutes
    : onsoc::aes::impl::ExpandToPermutesBase<ExpandToPermutes> {
  void runOnOperation() override {
    const Backend *Target = getBackend(getOperation());
    if (!Target)
      return signalPassFailure();
    if (Target->hasAes())
      return;
    gf::Tower Field;
    for (RoundOp Op : collect<RoundOp>(getOperation()))
      replace(Op, Permutes(Op, *Target, Field).round(Op));
    for (auto Op : collect<InverseMixColumnsOp>(getOperation()))
      replace(Op,
              Permutes(Op, *Target, Field).inverseMixColumns(Op.getInput()));
  }
};

} // namespace
