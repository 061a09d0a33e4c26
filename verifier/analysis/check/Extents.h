//===- Extents.h - Which bytes of an output are written ---------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CHECK_EXTENTS_H
#define ONSOC_VERIFIER_ANALYSIS_CHECK_EXTENTS_H

#include "verifier/analysis/check/Prover.h"

namespace onsoc::verifier {

/// The bytes from Begin up to End, or some of them.
struct Extent {
  OutputId Output;
  /// The store, loop or call that writes them, and one of its stores.
  PointId At, Store;
  /// One of the secrets that are written, if any is.
  NodeId Secret;
  /// If so, Begin and End mean nothing.
  bool IsAnywhere = true;
  Linear Begin = {}, End = {};
  /// If the bytes are a plain copy of a secret: how far they have moved.
  std::optional<Linear> Moved = {};
  /// Whether a loop writes them upwards, so that End is a high-water mark.
  bool Ascends = true;
};

class Extents {
public:
  Extents(const Domain &Shared, Terms &Words, Prover &Facts)
      : Shared(Shared), Past(Shared.Past), Words(Words), Facts(Facts) {}

  /// Of a store or a call, all that it writes. Of a loop, the secrets that its
  /// earlier rounds have written.
  llvm::ArrayRef<Extent> at(PointId Id);

  /// Whether A is at most B, at a point that is reached by way of another. Both
  /// are addresses in one output.
  bool isAtMost(const Linear &A, const Linear &B, PointId At, PointId Through,
                Prover::Depth Deepest = Prover::Depth::AllJoins);
  /// Less than this is the distance between any two addresses in one buffer.
  Wide maxSize() const { return Wide(1) << (8 * Shared.WordSize - 1); }

private:
  Extent ofStore(PointId Id);
  std::vector<Extent> ofLoop(PointId Loop);
  std::optional<Extent> sweep(PointId Loop, const Extent &Lead, bool Ascends,
                              std::vector<Extent> &Uncovered);
  std::vector<Extent> ofCall(PointId Call);
  llvm::ArrayRef<Extent> ofCallee(const SummarisedPaths &Callee);
  void addHull(llvm::ArrayRef<Extent> Parts, const SummarisedPaths &Callee,
               std::vector<Extent> &Into);
  bool isPlausible(const Linear &Address) const;

  const Domain &Shared;
  const History &Past;
  Terms &Words;
  Prover &Facts;
  std::map<PointId, std::vector<Extent>> Known;
  std::map<const SummarisedPaths *, std::vector<Extent>> Callees;
};

/// Calls Visit with each point before From, latest first, and goes on to its
/// predecessors if Visit says so. It does not go back along a loop.
void forEachAncestor(const History &Past, PointId From,
                     llvm::function_ref<bool(PointId)> Visit);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CHECK_EXTENTS_H
