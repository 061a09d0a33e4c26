//===- Horner.cpp - Hash a batch of blocks at a time ----------------------===//

#include "runtime/aes_onsoc/generator/Transforms/Horner.h"

using namespace mlir;
using namespace onsoc::aes;

Horner::Horner(Emitter &B, Value Key, unsigned Vectors, unsigned Lanes)
    : Key(Key), Lanes(Lanes) {
  Value Step = Key;
  for (unsigned Power = 1; Power < Lanes; Power *= 2)
    Step = DotOp::create(B, Step, Step);
  Powers.push_back(spreadLane(B, Step, 0, Lanes));
  for (unsigned N = 1; N < Vectors; ++N)
    Powers.push_back(DotOp::create(B, Powers[N / 2], Powers[(N - 1) / 2]));
}

Value Horner::split(Emitter &B, Value Digest) const {
  if (Lanes == 1)
    return Digest;
  SmallVector<int64_t> ZerosThenDigest(Lanes, 0);
  ZerosThenDigest.back() = 1;
  return makeLanes(B, {makeConstant(B, Digest, {0}), Digest}, ZerosThenDigest);
}

Value Horner::join(Emitter &B, Value Digests) const {
  Value Digest = spreadLane(B, Digests, 0, 1);
  for (unsigned Lane = 1; Lane != Lanes; ++Lane) {
    Value Product = DotOp::create(B, Digest, Key);
    Digest = XorOp::create(B, Product, spreadLane(B, Digests, Lane, 1));
  }
  return Digest;
}

Value Horner::add(Emitter &B, Value Sum, unsigned Vector, Value Blocks) const {
  if (unsigned Later = Powers.size() - 1 - Vector)
    Blocks = DotOp::create(B, Blocks, Powers[Later - 1]);
  return Sum ? XorOp::create(B, Sum, Blocks) : Blocks;
}

Value Horner::advance(Emitter &B, Value Digests, Value Sum) const {
  return XorOp::create(B, Sum, DotOp::create(B, Digests, Powers.back()));
}
