//===- Horner.cpp - Hash a batch of blocks at a time ----------------------===//

#include "runtime/aes_onsoc/generator/Transforms/Horner.h"

using namespace mlir;
using namespace onsoc::aes;

/// \p Key to the power of \p Exponent, a power of two, in each of \p Lanes.
static Value raise(Emitter &B, Value Key, unsigned Exponent, unsigned Lanes) {
  Key = spreadLane(B, Key, 0, Lanes);
  for (; Exponent > 1; Exponent /= 2)
    Key = DotOp::create(B, Key, Key);
  return Key;
}

Horner::Horner(Emitter &B, Value Key, unsigned Vectors, unsigned Lanes,
               bool TakesTurns)
    : Key(Key), Lanes(Lanes), TakesTurns(TakesTurns) {
  Powers.push_back(raise(B, Key, Lanes, Lanes));
  for (unsigned N = 1; N < Vectors; ++N)
    Powers.push_back(makePower(B, N));
  if (TakesTurns)
    Powers.back() = DotOp::create(B, Powers.back(), Powers.back());
}

Value Horner::makePower(Emitter &B, unsigned N) const {
  return DotOp::create(B, Powers[N / 2], Powers[(N - 1) / 2]);
}

Horner::Digests Horner::split(Emitter &B, Value Digest) const {
  if (Lanes > 1) {
    SmallVector<int64_t> ZerosThenDigest(Lanes, 0);
    ZerosThenDigest.back() = 1;
    Digest =
        makeLanes(B, {makeConstant(B, Digest, {0}), Digest}, ZerosThenDigest);
  }
  if (TakesTurns)
    return {makeConstant(B, Digest, {0}), Digest};
  return {Digest};
}

Value Horner::join(Emitter &B, const Digests &Last) const {
  Value Digest = Last.back();
  if (TakesTurns) {
    Value OneBatch = makePower(B, Powers.size() - 1);
    Digest = XorOp::create(B, DotOp::create(B, Last.front(), OneBatch), Digest);
  }
  for (unsigned Half = Lanes / 2; Half; Half /= 2) {
    Value Factor = raise(B, Key, Half, Half);
    Value Later =
        makeLanes(B, Digest, to_vector(llvm::seq<int64_t>(Half, 2 * Half)));
    Value Product = DotOp::create(B, firstLanes(B, Digest, Half), Factor);
    Digest = XorOp::create(B, Product, Later);
  }
  return Digest;
}

Value Horner::add(Emitter &B, Value Sum, unsigned Vector, Value Blocks) const {
  if (unsigned Later = Powers.size() - 1 - Vector)
    Blocks = DotOp::create(B, Blocks, Powers[Later - 1]);
  return Sum ? XorOp::create(B, Sum, Blocks) : Blocks;
}

Horner::Digests Horner::advance(Emitter &B, const Digests &Before,
                                Value Sum) const {
  Digests After(llvm::drop_begin(Before));
  Value Product = DotOp::create(B, Before.front(), Powers.back());
  After.push_back(XorOp::create(B, Sum, Product));
  return After;
}
