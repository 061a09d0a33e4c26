//===- Round.h - One round, and one step of its key schedule ----*- C++ -*-===//

#ifndef ONSOC_AES_TRANSFORMS_ROUND_H
#define ONSOC_AES_TRANSFORMS_ROUND_H

#include "runtime/aes_onsoc/generator/Passes.h"

namespace onsoc::aes {

using States = llvm::SmallVector<mlir::Value>;

/// The two ends of the schedule's window. Low is the current round key.
struct Window {
  mlir::Value Low, High;
};

/// Between the windows of \p EarlierRound and the round after it.
Window slide(Emitter &B, ScheduleOp Schedule, bool Forward,
             mlir::Value EarlierRound, Window From);

/// A region of aes.rounds, in two parts. What depends on the key alone is done
/// once for all states, and only once if the key is held.
class Round {
public:
  explicit Round(mlir::Region &Body);

  bool needsPreparation() const { return !Preparation.empty(); }
  /// The first lane of \p RoundKey, as apply() takes it, in \p Lanes lanes.
  mlir::Value prepare(Emitter &B, mlir::Value RoundKey, unsigned Lanes) const;
  States apply(Emitter &B, mlir::ValueRange Inputs, mlir::Value Prepared) const;

  /// Null unless it is a round of FIPS 197's cipher, or of its equivalent
  /// inverse cipher.
  RoundOp getPlainRound() const;

private:
  mlir::Block &Body;
  mlir::Value Key;
  llvm::SmallVector<mlir::Operation *, 1> Preparation;
};

} // namespace onsoc::aes

#endif // ONSOC_AES_TRANSFORMS_ROUND_H
