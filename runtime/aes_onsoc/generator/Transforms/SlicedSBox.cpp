//===- SlicedSBox.cpp - The S-box as a circuit ----------------------------===//

#include "runtime/aes_onsoc/generator/Transforms/SlicedSBox.h"
#include "runtime/aes_onsoc/generator/Transforms/ByteField.h"
#include "runtime/aes_onsoc/generator/Transforms/CrampedInverse.h"

using namespace mlir;
using namespace onsoc::aes;
using namespace onsoc::aes::sliced;

namespace {

/// What depends on the choice of Y.
struct Layers {
  XorNetwork Enter;
  Norm Divisor;
  XorNetwork Leave;

  size_t countGates() const {
    return Enter.countGates() + Divisor.countGates() + Leave.countGates();
  }
};

} // namespace

/// Inverts the byte times \p Scale, and multiplies the result by it too.
static Layers makeLayers(uint8_t Y, const Norm &Divisor, uint8_t Scale,
                         bool Inverse, bool Cramped) {
  Elements Conjugates{Y, gf::power(Y, 16)};
  Elements Basis = products(Conjugates, nibbleBasis());
  Elements Entering = products({Scale}, {1, 2, 4, 8, 16, 32, 64, 128});
  Elements Leaving =
      products({Scale}, Cramped ? products(Conjugates, crampedBasis()) : Basis);
  for (int Bit : llvm::seq(8)) {
    if (Inverse)
      Entering[Bit] = gf::multiply(Scale, gf::inverseLinearMap(1 << Bit));
    else
      Leaving[Bit] = gf::linearMap(Leaving[Bit]);
  }
  return {XorNetwork(coordinates(Entering, Basis)), Divisor,
          XorNetwork(Leaving)};
}

static Layers findSmallestLayers(bool Inverse, bool Cramped) {
  SmallVector<Layers, 0> Candidates;
  // Y + 1 is the conjugate of Y, and would only exchange the halves.
  for (unsigned Y = 0; Y != 256; Y += 2)
    if ((Y ^ gf::power(Y, 16)) == 1) {
      Norm Divisor = Norm::findSmallest(Y);
      for (unsigned Scale : llvm::seq(1U, 256U))
        Candidates.push_back(makeLayers(Y, Divisor, Scale, Inverse, Cramped));
    }
  return takeSmallest(Candidates);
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

/// The multiplexers of Maximov and Ekdahl, "New Circuit Minimization Techniques
/// for Smaller and Faster AES SBoxes", TCHES 2019.
static Planes invertNibbles(Emitter &B, ValueRange X) {
  Value Both = AndOp::create(B, X[0], X[2]);
  Value T =
      NotOp::create(B, XorOp::create(B, Both, OrOp::create(B, X[1], X[3])));
  Value Second = OrNotOp::create(B, X[2], X[1]);
  Value First = BlendOp::create(B, X[2], T, X[3]);
  Value Fourth = OrNotOp::create(B, X[0], X[3]);
  Value Third = BlendOp::create(B, X[0], T, X[1]);
  return {First, BlendOp::create(B, T, X[3], Second), Third,
          BlendOp::create(B, T, X[1], Fourth)};
}

/// Shares the sums of bits among the three products.
static Planes invertWithRoom(Emitter &B, const Norm &Divisor, ValueRange Low,
                             ValueRange High) {
  XorNetwork Gather(coordinates(productWeights(), nibbleBasis()));
  Planes LowSums = spread(B, Low), Terms;
  for (auto [N, OfLow, OfHigh] : llvm::enumerate(LowSums, spread(B, High)))
    Terms.push_back(Divisor.term(B, N, OfLow, OfHigh));
  Planes Reciprocal = spread(
      B,
      invertNibbles(B, Divisor.addRest(B, Gather.emit(B, Terms), Low, High)));

  Planes NewHigh = Gather.emit(B, zipWith<AndOp>(B, LowSums, Reciprocal));
  // The other half's sums are computed again, to save five registers.
  Planes Copies = llvm::map_to_vector(
      High, [&](Value Bit) -> Value { return OpaqueOp::create(B, Bit); });
  Planes Inverted =
      Gather.emit(B, zipWith<AndOp>(B, spread(B, Copies), Reciprocal));
  Inverted.append(NewHigh);
  return Inverted;
}

Planes onsoc::aes::substitute(Emitter &B, ValueRange Bytes, bool Inverse,
                              bool Cramped) {
  static std::optional<Layers> Smallest[2][2];
  std::optional<Layers> &Known = Smallest[Inverse][Cramped];
  const Layers &Linear =
      Known ? *Known : Known.emplace(findSmallestLayers(Inverse, Cramped));
  auto Emit = [&](ValueRange Inputs) {
    Planes Tower = Linear.Enter.emit(B, Inputs);
    auto *Invert = Cramped ? invertCramped : invertWithRoom;
    return Linear.Leave.emit(B, Invert(B, Linear.Divisor,
                                       ValueRange(Tower).take_front(4),
                                       ValueRange(Tower).take_back(4)));
  };
  if (!Cramped)
    return Emit(Bytes);
  auto Circuit =
      CircuitOp::create(B, Bytes.getTypes(), Bytes, CrampedTemporaries);
  OpBuilder::InsertionGuard Guard(B);
  Block *Gates = B.createBlock(&Circuit.getRegion(), {}, Bytes.getTypes(),
                               SmallVector<Location>(Bytes.size(), B.getLoc()));
  OutputsOp::create(B, Emit(Gates->getArguments()));
  return Circuit.getResults();
}
