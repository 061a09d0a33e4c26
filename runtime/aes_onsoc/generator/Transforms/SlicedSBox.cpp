//===- SlicedSBox.cpp - The S-box as a circuit ----------------------------===//
//
// It inverts in a tower of normal bases (Canright, "A Very Compact S-Box for
// AES", CHES 2005). Each field's basis is a conjugate pair whose sum is 1:
// W and W^2 in GF(4), Z and Z^4 in GF(16), Y and Y^16 in GF(256). Then
//
//   1 / (aY + bY^16) = (bY + aY^16) / (ab + Y^17 (a + b)^2)
//
//===----------------------------------------------------------------------===//

#include "runtime/aes_onsoc/generator/Transforms/SlicedSBox.h"
#include "runtime/aes_onsoc/generator/Transforms/ByteField.h"

using namespace mlir;
using namespace onsoc::aes;

using Elements = SmallVector<uint8_t, 17>;

/// Any root of z^4 + z + 1 will do. invertNibbles() needs W to be its norm.
static constexpr uint8_t Z = 0x5c;

/// Each of \p Inner times each of \p Outer.
static Elements products(ArrayRef<uint8_t> Outer, ArrayRef<uint8_t> Inner) {
  Elements All;
  for (uint8_t First : Outer)
    for (uint8_t Second : Inner)
      All.push_back(gf::multiply(First, Second));
  return All;
}

static Elements nibbleBasis() {
  return products({Z, gf::power(Z, 4)}, {gf::power(Z, 5), gf::power(Z, 10)});
}

/// What each of Karatsuba's nine ANDs adds to a product in GF(16).
static Elements productWeights() {
  uint8_t W = gf::power(Z, 5);
  return products({Z, gf::power(Z, 4), W}, {W, gf::power(W, 2), 1});
}

/// Writes each of \p Values in \p Basis.
static Elements coordinates(ArrayRef<uint8_t> Values, ArrayRef<uint8_t> Basis) {
  SmallVector<uint8_t, 256> Span{0};
  for (uint8_t Next : Basis)
    for (size_t I = 0, Size = Span.size(); I != Size; ++I)
      Span.push_back(Span[I] ^ Next);
  return llvm::map_to_vector<17>(Values, [&](uint8_t Each) -> uint8_t {
    return llvm::find(Span, Each) - Span.begin();
  });
}

namespace {

/// The linear layers that depend on the choice of Y.
struct Layers {
  XorNetwork Enter, Norm, Leave;

  size_t countGates() const {
    return Enter.countGates() + Norm.countGates() + Leave.countGates();
  }
};

} // namespace

/// From the nine ANDs of ab, and the four bits of a + b.
static XorNetwork makeNorm(uint8_t Y) {
  Elements Terms = productWeights();
  for (uint8_t Each : nibbleBasis())
    Terms.push_back(gf::multiply(gf::power(Y, 17), gf::power(Each, 2)));
  return XorNetwork(coordinates(Terms, nibbleBasis()));
}

/// Inverts the byte times \p Scale, and multiplies the result by it too.
static Layers makeLayers(uint8_t Y, uint8_t Scale, bool Inverse) {
  Elements Basis = products({Y, gf::power(Y, 16)}, nibbleBasis());
  Elements Entering = products({Scale}, {1, 2, 4, 8, 16, 32, 64, 128});
  Elements Leaving = products({Scale}, Basis);
  for (int Bit : llvm::seq(8)) {
    if (Inverse)
      Entering[Bit] = gf::multiply(Scale, gf::inverseLinearMap(1 << Bit));
    else
      Leaving[Bit] = gf::linearMap(Leaving[Bit]);
  }
  return {XorNetwork(coordinates(Entering, Basis)), makeNorm(Y),
          XorNetwork(Leaving)};
}

static Layers findSmallestLayers(bool Inverse) {
  SmallVector<Layers, 0> Candidates;
  // Y + 1 is the conjugate of Y, and would only exchange the halves.
  for (unsigned Y = 0; Y != 256; Y += 2)
    if ((Y ^ gf::power(Y, 16)) == 1)
      for (unsigned Scale : llvm::seq(1U, 256U))
        Candidates.push_back(makeLayers(Y, Scale, Inverse));
  return *llvm::min_element(Candidates, [](const Layers &L, const Layers &R) {
    return L.countGates() < R.countGates();
  });
}

/// The nine sums of a nibble's bits that Karatsuba's method multiplies.
static Planes spread(Emitter &B, ValueRange Nibble) {
  Planes Sums;
  auto AddPair = [&](Value First, Value Second) {
    Sums.append({First, Second, XorOp::create(B, First, Second)});
  };
  AddPair(Nibble[0], Nibble[1]);
  AddPair(Nibble[2], Nibble[3]);
  Value First = XorOp::create(B, Nibble[0], Nibble[2]);
  AddPair(First, XorOp::create(B, Nibble[1], Nibble[3]));
  return Sums;
}

template <typename Op>
static Planes zipWith(Emitter &B, ValueRange Left, ValueRange Right) {
  Planes Results;
  for (auto [First, Second] : llvm::zip_equal(Left, Right))
    Results.push_back(Op::create(B, First, Second));
  return Results;
}

/// The multiplexers of Maximov and Ekdahl, "New Circuit Minimization Techniques
/// for Smaller and Faster AES SBoxes", TCHES 2019.
static Planes invertNibbles(Emitter &B, ValueRange X) {
  auto Blend = [&](Value Mask, Value Set, Value Clear) -> Value {
    return BlendOp::create(B, Mask, Set, Clear);
  };
  Value Ones = makeConstant(B, X[0], {-1});
  Value Both = AndOp::create(B, X[0], X[2]);
  Value Sum = XorOp::create(B, Both, Blend(X[1], X[1], X[3]));
  Value T = XorOp::create(B, Sum, Ones);
  return {Blend(X[2], T, X[3]), Blend(T, X[3], Blend(X[1], X[2], Ones)),
          Blend(X[0], T, X[1]), Blend(T, X[1], Blend(X[3], X[0], Ones))};
}

Planes onsoc::aes::substitute(Emitter &B, ValueRange Bytes, bool Inverse) {
  static const Layers Smallest[] = {findSmallestLayers(false),
                                    findSmallestLayers(true)};
  const Layers &Linear = Smallest[Inverse];
  Planes Tower = Linear.Enter.emit(B, Bytes);
  ValueRange Low = ValueRange(Tower).take_front(4);
  ValueRange High = ValueRange(Tower).take_back(4);

  Planes LowSums = spread(B, Low);
  Planes Terms = zipWith<AndOp>(B, LowSums, spread(B, High));
  Terms.append(zipWith<XorOp>(B, Low, High));
  Planes Reciprocal = spread(B, invertNibbles(B, Linear.Norm.emit(B, Terms)));

  XorNetwork Gather(coordinates(productWeights(), nibbleBasis()));
  Planes NewHigh = Gather.emit(B, zipWith<AndOp>(B, LowSums, Reciprocal));
  // The other half's sums are computed again, to save five registers.
  Planes Copies = llvm::map_to_vector(
      High, [&](Value Bit) -> Value { return OpaqueOp::create(B, Bit); });
  Planes Inverted =
      Gather.emit(B, zipWith<AndOp>(B, spread(B, Copies), Reciprocal));
  Inverted.append(NewHigh);
  return Linear.Leave.emit(B, Inverted);
}
