//===- SlicedSBox.cpp - The S-box as a circuit ----------------------------===//
//
// It inverts in a tower of normal bases (Canright, "A Very Compact S-Box for
// AES", CHES 2005). Each field's basis is a conjugate pair whose sum is 1:
// W and W^2 in GF(4), Z and Z^4 in GF(16), Y and Y^16 in GF(256). Then
//
//   1 / (aY + bY^16) = (bY + aY^16) / (ab + Y^17 (a + b)^2)
//
// The divisor is the norm. An OR in place of one of the ANDs of ab adds a bit
// of a + b for nothing, and so does most of the work of the norm's other term.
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

struct Norm {
  /// Which of the nine products are ORs.
  unsigned Ors;
  /// What each bit of a + b must then still add.
  Elements Rest;

  size_t countGates() const {
    size_t Gates = 0;
    for (uint8_t Weight : Rest)
      Gates += (Weight != 0) + llvm::popcount(Weight);
    return Gates;
  }
};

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

template <typename Range> static auto takeSmallest(const Range &Candidates) {
  return *llvm::min_element(Candidates, [](const auto &L, const auto &R) {
    return L.countGates() < R.countGates();
  });
}

static Norm findSmallestNorm(uint8_t Y) {
  // The bits of a nibble that each product takes the sum of.
  constexpr uint8_t Sums[] = {1, 2, 3, 4, 8, 12, 5, 10, 15};
  SmallVector<Norm, 0> Candidates;
  for (unsigned Ors : llvm::seq(1U << std::size(Sums))) {
    Elements Rest = nibbleBasis();
    for (auto [Bit, Weight] : llvm::enumerate(Rest)) {
      Weight = gf::multiply(gf::power(Y, 17), gf::power(Weight, 2));
      for (auto [N, Sum, Added] : llvm::enumerate(Sums, productWeights()))
        if (Ors >> N & Sum >> Bit & 1)
          Weight ^= Added;
    }
    Candidates.push_back({Ors, coordinates(Rest, nibbleBasis())});
  }
  return takeSmallest(Candidates);
}

/// Inverts the byte times \p Scale, and multiplies the result by it too.
static Layers makeLayers(uint8_t Y, const Norm &Divisor, uint8_t Scale,
                         bool Inverse) {
  Elements Basis = products({Y, gf::power(Y, 16)}, nibbleBasis());
  Elements Entering = products({Scale}, {1, 2, 4, 8, 16, 32, 64, 128});
  Elements Leaving = products({Scale}, Basis);
  for (int Bit : llvm::seq(8)) {
    if (Inverse)
      Entering[Bit] = gf::multiply(Scale, gf::inverseLinearMap(1 << Bit));
    else
      Leaving[Bit] = gf::linearMap(Leaving[Bit]);
  }
  return {XorNetwork(coordinates(Entering, Basis)), Divisor,
          XorNetwork(Leaving)};
}

static Layers findSmallestLayers(bool Inverse) {
  SmallVector<Layers, 0> Candidates;
  // Y + 1 is the conjugate of Y, and would only exchange the halves.
  for (unsigned Y = 0; Y != 256; Y += 2)
    if ((Y ^ gf::power(Y, 16)) == 1) {
      Norm Divisor = findSmallestNorm(Y);
      for (unsigned Scale : llvm::seq(1U, 256U))
        Candidates.push_back(makeLayers(Y, Divisor, Scale, Inverse));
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

template <typename Op>
static Planes zipWith(Emitter &B, ValueRange Left, ValueRange Right) {
  Planes Results;
  for (auto [First, Second] : llvm::zip_equal(Left, Right))
    Results.push_back(Op::create(B, First, Second));
  return Results;
}

static Value andOrOr(Emitter &B, Value X, Value Y, bool IsOr) {
  if (IsOr)
    return OrOp::create(B, X, Y);
  return AndOp::create(B, X, Y);
}

/// Completes the norm, from the \p Product of its nine ANDs and ORs.
static Planes addRest(Emitter &B, const Norm &Divisor, Planes Product,
                      ValueRange Low, ValueRange High) {
  for (auto [Bit, Weight] : llvm::enumerate(Divisor.Rest)) {
    Value Sum = Weight ? XorOp::create(B, Low[Bit], High[Bit]) : Value();
    for (auto [To, Plane] : llvm::enumerate(Product))
      if (Weight >> To & 1)
        Plane = XorOp::create(B, Plane, Sum);
  }
  return Product;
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
    Terms.push_back(andOrOr(B, OfLow, OfHigh, Divisor.Ors >> N & 1));
  Planes Reciprocal = spread(
      B,
      invertNibbles(B, addRest(B, Divisor, Gather.emit(B, Terms), Low, High)));

  Planes NewHigh = Gather.emit(B, zipWith<AndOp>(B, LowSums, Reciprocal));
  // The other half's sums are computed again, to save five registers.
  Planes Copies = llvm::map_to_vector(
      High, [&](Value Bit) -> Value { return OpaqueOp::create(B, Bit); });
  Planes Inverted =
      Gather.emit(B, zipWith<AndOp>(B, spread(B, Copies), Reciprocal));
  Inverted.append(NewHigh);
  return Inverted;
}

namespace {

/// A factor in GF(4). A product needs its two bits and their sum, so the sum
/// and the first bit take turns in one register.
struct Factor {
  Value Turn, Second;
  bool HasSum = false;

  void add(Emitter &B, const Factor &Other) {
    assert(HasSum == Other.HasSum && "the two are in different bases");
    Turn = XorOp::create(B, Turn, Other.Turn);
    Second = XorOp::create(B, Second, Other.Second);
  }

  /// The product with \p X, and with W too if \p TimesW.
  Planes times(Emitter &B, ValueRange X, bool TimesW, unsigned Ors = 0) {
    Value First = X[0], Sum = XorOp::create(B, X[0], X[1]);
    auto TakeTurn = [&] {
      Value &Term = HasSum ? Sum : First;
      Term = andOrOr(B, Term, Turn, Ors & (HasSum ? 4 : 1));
    };
    TakeTurn();
    Turn = XorOp::create(B, Turn, Second);
    HasSum = !HasSum;
    TakeTurn();
    Value Last = andOrOr(B, X[1], Second, Ors & 2);
    return TimesW ? zipWith<XorOp>(B, {Sum, First}, {Last, Last})
                  : zipWith<XorOp>(B, {First, Last}, {Sum, Sum});
  }
};

} // namespace

static Planes addHalves(Emitter &B, ValueRange Nibble) {
  return zipWith<XorOp>(B, Nibble.take_front(2), Nibble.take_back(2));
}

static Planes normInPlace(Emitter &B, const Norm &Divisor, ValueRange Low,
                          ValueRange High) {
  auto Times = [&](ValueRange X, ValueRange Y, unsigned Third) {
    return Factor{Y[0], Y[1]}.times(B, X, Third == 2, Divisor.Ors >> 3 * Third);
  };
  Planes OfLow = addHalves(B, Low);
  Planes Cross = Times(OfLow, addHalves(B, High), 2), Product;
  for (size_t Half : {0, 1})
    Product.append(zipWith<XorOp>(
        B, Times(Low.slice(2 * Half, 2), High.slice(2 * Half, 2), Half),
        Cross));
  return addRest(B, Divisor, Product, Low, High);
}

/// The reciprocal's first half takes turns with the sum of its halves, too. So
/// the second product takes its terms in the other order.
static Planes invertInPlace(Emitter &B, const Norm &Divisor, ValueRange Low,
                            ValueRange High) {
  Planes Bits = invertNibbles(B, normInPlace(B, Divisor, Low, High));
  Factor First{Bits[0], Bits[1]}, Second{Bits[2], Bits[3]};
  Planes Inverted;
  auto MultiplyHalves = [&](ValueRange Nibble) {
    Inverted.append(First.times(B, Nibble.take_front(2), false));
    Inverted.append(Second.times(B, Nibble.take_back(2), false));
  };
  auto AddCross = [&](ValueRange Cross) {
    for (auto [Bit, Plane] :
         llvm::enumerate(MutableArrayRef(Inverted).take_back(4)))
      Plane = XorOp::create(B, Plane, Cross[Bit % 2]);
  };
  Planes OfHigh = addHalves(B, High);
  MultiplyHalves(High);
  First.add(B, Second);
  AddCross(First.times(B, OfHigh, true));

  Planes Cross = First.times(B, addHalves(B, Low), true);
  First.add(B, Second);
  MultiplyHalves(Low);
  AddCross(Cross);
  return Inverted;
}

Planes onsoc::aes::substitute(Emitter &B, ValueRange Bytes, bool Inverse,
                              bool Cramped) {
  static const Layers Smallest[] = {findSmallestLayers(false),
                                    findSmallestLayers(true)};
  const Layers &Linear = Smallest[Inverse];
  auto Emit = [&](ValueRange Inputs) {
    Planes Tower = Linear.Enter.emit(B, Inputs);
    auto *Invert = Cramped ? invertInPlace : invertWithRoom;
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
