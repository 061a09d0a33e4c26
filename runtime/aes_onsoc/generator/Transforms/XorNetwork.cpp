//===- XorNetwork.cpp - A linear map on bit planes ------------------------===//

#include "runtime/aes_onsoc/generator/Transforms/XorNetwork.h"

using namespace mlir;
using namespace onsoc::aes;

/// The two terms that the most outputs have in common, if any has two.
static std::optional<std::pair<unsigned, unsigned>>
findCommonest(ArrayRef<uint8_t> Columns) {
  std::optional<std::pair<unsigned, unsigned>> Best;
  int Most = 0;
  for (unsigned Second = 0; Second != Columns.size(); ++Second)
    for (unsigned First = 0; First != Second && Columns[Second]; ++First)
      if (int Count = llvm::popcount<uint8_t>(Columns[First] & Columns[Second]);
          Count > Most) {
        Most = Count;
        Best = {First, Second};
      }
  return Best;
}

XorNetwork::XorNetwork(ArrayRef<uint8_t> Columns) {
  SmallVector<uint8_t, 64> Left(Columns);
  while (auto Pair = findCommonest(Left)) {
    uint8_t Shared = Left[Pair->first] & Left[Pair->second];
    Left[Pair->first] ^= Shared;
    Left[Pair->second] ^= Shared;
    Left.push_back(Shared);
    Gates.push_back(*Pair);
  }
  for (unsigned Bit = 1;; Bit *= 2) {
    auto *Term = llvm::find_if(Left, [&](uint8_t Uses) { return Uses & Bit; });
    if (Term == Left.end())
      return;
    Outputs.push_back(Term - Left.begin());
  }
}

Planes XorNetwork::emit(Emitter &B, ValueRange Inputs) const {
  Planes Terms = Inputs;
  for (auto [First, Second] : Gates)
    Terms.push_back(XorOp::create(B, Terms[First], Terms[Second]));
  return llvm::map_to_vector(Outputs, [&](unsigned N) { return Terms[N]; });
}
