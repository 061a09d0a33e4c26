//===- Horner.h - Hash a batch of blocks at a time --------------*- C++ -*-===//

#ifndef ONSOC_RUNTIME_AES_ONSOC_GENERATOR_TRANSFORMS_HORNER_H
#define ONSOC_RUNTIME_AES_ONSOC_GENERATOR_TRANSFORMS_HORNER_H

#include "runtime/aes_onsoc/generator/Passes.h"

namespace onsoc::aes {

/// Horner's rule, for a loop over batches of several registers and lanes.
///
/// Each lane has a digest of its own, of every Lanes-th block, so nothing
/// crosses lanes until the loop has ended. Within a batch, each register is
/// multiplied by its own power of the key, and so waits for no other.
///
/// If a reduction takes longer than a batch, two registers of digests take
/// turns. Each then has every other batch, and twice the time.
class Horner {
public:
  /// The register whose turn is next comes first.
  using Digests = llvm::SmallVector<mlir::Value, 2>;

  /// Emits the powers of \p Key.
  Horner(Emitter &B, mlir::Value Key, unsigned Vectors, unsigned Lanes,
         bool TakesTurns);

  /// One digest as that of each lane, and back.
  Digests split(Emitter &B, mlir::Value Digest) const;
  mlir::Value join(Emitter &B, const Digests &Last) const;

  /// Adds register \p Vector of a batch to \p Sum, which is null at first.
  mlir::Value add(Emitter &B, mlir::Value Sum, unsigned Vector,
                  mlir::Value Blocks) const;
  /// The digests after a batch, from those before it and the batch's \p Sum.
  Digests advance(Emitter &B, const Digests &Before, mlir::Value Sum) const;

private:
  /// Emits what is, or would be, element \p N of Powers from those before it.
  mlir::Value makePower(Emitter &B, unsigned N) const;

  mlir::Value Key;
  unsigned Lanes;
  bool TakesTurns;
  /// Element N is the key to the power of (N + 1) * Lanes, in every lane.
  /// The last is for the digests, and is squared if they take turns.
  llvm::SmallVector<mlir::Value> Powers;
};

} // namespace onsoc::aes

#endif // ONSOC_RUNTIME_AES_ONSOC_GENERATOR_TRANSFORMS_HORNER_H
