//===- CrampedInverse.cpp - Invert bytes in 13 registers ------------------===//
//
// The two nibbles and their norm take twelve, so all else happens in place.
// Karatsuba's method could not divide by the norm like that. Instead the norm
// becomes its logarithm, and each bit of that decides whether the nibbles are
// multiplied by a power of Z. In a basis of powers, that is a shift register.
//
//===----------------------------------------------------------------------===//

#include "runtime/aes_onsoc/generator/Transforms/CrampedInverse.h"
#include "runtime/aes_onsoc/generator/Transforms/ByteField.h"

using namespace mlir;
using namespace onsoc::aes;
using namespace onsoc::aes::sliced;

static void addTo(Emitter &B, Value &Sum, Value Term) {
  Sum = XorOp::create(B, Sum, Term);
}

/// Leaves \p Low and \p High in basisAfterNorm().
static Planes takeNorm(Emitter &B, const Norm &Divisor, Planes &Low,
                       Planes &High) {
  // Karatsuba's three terms in GF(4): of the first bits, the second, the sums.
  auto Terms = [&](unsigned First, ValueRange X, ValueRange Y) {
    Value OfY = XorOp::create(B, Y[0], Y[1]);
    Value Sum = Divisor.term(B, First + 2, XorOp::create(B, X[0], X[1]), OfY);
    Planes Bits;
    for (unsigned Bit : {0, 1})
      Bits.push_back(
          XorOp::create(B, Sum, Divisor.term(B, First + Bit, X[Bit], Y[Bit])));
    return Bits;
  };
  auto Fold = [&](ValueRange Nibble) {
    return zipWith<XorOp>(B, Nibble.take_front(2), Nibble.take_back(2));
  };
  // The product of the halves' sums, times W, goes into both halves.
  Planes OfLow = Fold(Low), OfHigh = Fold(High);
  Value Seconds = Divisor.term(B, 7, OfLow[1], OfHigh[1]);
  addTo(B, OfLow[1], OfLow[0]);
  addTo(B, OfHigh[1], OfHigh[0]);
  Planes Cross{
      XorOp::create(B, Seconds, Divisor.term(B, 8, OfLow[1], OfHigh[1]))};
  Cross.push_back(
      XorOp::create(B, Seconds, Divisor.term(B, 6, OfLow[0], OfHigh[0])));

  Planes Sum = zipWith<XorOp>(B, Terms(0, Low, High), Cross);
  Sum.append(Cross);
  Sum = Divisor.addRest(B, Sum, Low, High);
  for (unsigned Bit : {2, 3})
    addTo(B, Sum[Bit], Divisor.term(B, Bit + 1, Low[Bit], High[Bit]));
  addTo(B, Low[2], Low[3]);
  addTo(B, High[2], High[3]);
  Value Last = Divisor.term(B, 5, Low[2], High[2]);
  addTo(B, Sum[2], Last);
  addTo(B, Sum[3], Last);
  return Sum;
}

static Elements basisAfterNorm() {
  Elements Basis = nibbleBasis();
  Basis[3] ^= Basis[2];
  return Basis;
}

/// With c = x0 + 2 !x3 + 4 !x1 + 8 !x2 of the result, Z^(c + 3) is the
/// reciprocal of \p X. A search over such steps found none shorter.
static Planes takeLogarithm(Emitter &B, Planes X) {
  addTo(B, X[0], OrNotOp::create(B, X[3], X[2]));
  addTo(B, X[3], AndOp::create(B, X[0], X[1]));
  addTo(B, X[1], OrNotOp::create(B, X[0], X[2]));
  addTo(B, X[0], X[3]);
  addTo(B, X[2], OrNotOp::create(B, X[1], X[3]));
  addTo(B, X[0], X[1]);
  addTo(B, X[1], OrNotOp::create(B, X[2], X[0]));
  addTo(B, X[0], OrNotOp::create(B, X[1], X[3]));
  addTo(B, X[2], X[0]);
  return X;
}

namespace {

/// To a multiple of the basis 1, g, g^2, g^3.
struct ChangeOfBasis {
  XorNetwork Gates;
  Elements To;

  size_t countGates() const { return Gates.countGates(); }

  static ChangeOfBasis findSmallest(ArrayRef<uint8_t> From, uint8_t G) {
    SmallVector<ChangeOfBasis, 0> Candidates;
    for (unsigned Shift : llvm::seq(15)) {
      Elements To = products({gf::power(Z, Shift)},
                             {1, G, gf::power(G, 2), gf::power(G, 3)});
      Candidates.push_back({XorNetwork(coordinates(From, To)), To});
    }
    return takeSmallest(Candidates);
  }
};

/// A bit of the logarithm.
struct Condition {
  Value Mask;
  bool IsNegated;

  Value choose(Emitter &B, Value Then, Value Else) const {
    return IsNegated ? BlendOp::create(B, Mask, Else, Then)
                     : BlendOp::create(B, Mask, Then, Else);
  }
};

} // namespace

/// For the factors Z^2 and Z^4.
static ChangeOfBasis firstChange() {
  return ChangeOfBasis::findSmallest(basisAfterNorm(), gf::power(Z, 2));
}

/// For the factors Z^8 and Z^16, which is Z.
static ChangeOfBasis secondChange() {
  return ChangeOfBasis::findSmallest(firstChange().To, gf::power(Z, 8));
}

Elements sliced::crampedBasis() {
  return products({gf::power(Z, 3)}, secondChange().To);
}

/// Each g is a conjugate of Z, so g^4 = g + 1.
static Planes timesG(Emitter &B, Condition If, ValueRange X) {
  Value Second = If.choose(B, XorOp::create(B, X[0], X[3]), X[1]);
  Value First = If.choose(B, X[3], X[0]);
  Value Fourth = If.choose(B, X[2], X[3]);
  return {First, Second, If.choose(B, X[1], X[2]), Fourth};
}

static Planes timesGSquared(Emitter &B, Condition If, ValueRange X) {
  Value Third = If.choose(B, XorOp::create(B, X[0], X[3]), X[2]);
  Value First = If.choose(B, X[2], X[0]);
  Value Second = If.choose(B, XorOp::create(B, X[2], X[3]), X[1]);
  return {First, Second, Third, If.choose(B, X[1], X[3])};
}

Planes sliced::invertCramped(Emitter &B, const Norm &Divisor, ValueRange Low,
                             ValueRange High) {
  std::array<Planes, 2> Nibbles{High, Low};
  auto Step = [&](function_ref<Planes(ValueRange)> Map) {
    for (Planes &Nibble : Nibbles)
      Nibble = Map(Nibble);
  };
  Planes Bits = takeLogarithm(B, takeNorm(B, Divisor, Nibbles[1], Nibbles[0]));
  Step([&](ValueRange X) { return firstChange().Gates.emit(B, X); });
  Step([&](ValueRange X) { return timesG(B, {Bits[3], true}, X); });
  Step([&](ValueRange X) { return timesGSquared(B, {Bits[1], true}, X); });
  Step([&](ValueRange X) { return secondChange().Gates.emit(B, X); });
  Step([&](ValueRange X) { return timesGSquared(B, {Bits[0], false}, X); });
  Step([&](ValueRange X) { return timesG(B, {Bits[2], true}, X); });
  Nibbles[0].append(Nibbles[1]);
  return Nibbles[0];
}
