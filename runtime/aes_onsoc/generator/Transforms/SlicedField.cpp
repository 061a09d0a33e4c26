//===- SlicedField.cpp - The field in which circuits invert ---------------===//

#include "runtime/aes_onsoc/generator/Transforms/SlicedField.h"
#include "runtime/aes_onsoc/generator/Transforms/ByteField.h"

using namespace mlir;
using namespace onsoc::aes;
using namespace onsoc::aes::sliced;

Elements sliced::products(ArrayRef<uint8_t> Outer, ArrayRef<uint8_t> Inner) {
  Elements All;
  for (uint8_t First : Outer)
    for (uint8_t Second : Inner)
      All.push_back(gf::multiply(First, Second));
  return All;
}

Elements sliced::nibbleBasis() {
  return products({Z, gf::power(Z, 4)}, {gf::power(Z, 5), gf::power(Z, 10)});
}

Elements sliced::productWeights() {
  uint8_t W = gf::power(Z, 5);
  return products({Z, gf::power(Z, 4), W}, {W, gf::power(W, 2), 1});
}

Elements sliced::coordinates(ArrayRef<uint8_t> Values,
                             ArrayRef<uint8_t> Basis) {
  SmallVector<uint8_t, 256> Span{0};
  for (uint8_t Next : Basis)
    for (size_t I = 0, Size = Span.size(); I != Size; ++I)
      Span.push_back(Span[I] ^ Next);
  return llvm::map_to_vector<17>(Values, [&](uint8_t Each) -> uint8_t {
    return llvm::find(Span, Each) - Span.begin();
  });
}

Norm Norm::findSmallest(uint8_t Y) {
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

size_t Norm::countGates() const {
  size_t Gates = 0;
  for (uint8_t Weight : Rest)
    Gates += (Weight != 0) + llvm::popcount(Weight);
  return Gates;
}

Value Norm::term(Emitter &B, unsigned Index, Value OfLow, Value OfHigh) const {
  if (Ors >> Index & 1)
    return OrOp::create(B, OfLow, OfHigh);
  return AndOp::create(B, OfLow, OfHigh);
}

Planes Norm::addRest(Emitter &B, Planes Sum, ValueRange Low,
                     ValueRange High) const {
  for (auto [Bit, Weight] : llvm::enumerate(Rest)) {
    Value Both = Weight ? XorOp::create(B, Low[Bit], High[Bit]) : Value();
    for (auto [To, Plane] : llvm::enumerate(Sum))
      if (Weight >> To & 1)
        Plane = XorOp::create(B, Plane, Both);
  }
  return Sum;
}
