//===- LoopShape.h - How blocks depend on each other ------------*- C++ -*-===//

#ifndef ONSOC_AES_TRANSFORMS_LOOPSHAPE_H
#define ONSOC_AES_TRANSFORMS_LOOPSHAPE_H

#include "runtime/aes_onsoc/generator/IR/Aes.h"

namespace onsoc::aes {

/// What an aes.for_blocks carries from one block to the next.
enum class Chain {
  None,          ///< As in ECB.
  Counter,       ///< As in CTR: aes.count of itself.
  Tweak,         ///< As in XTS: aes.times_x of itself.
  PreviousInput, ///< As in CBC decryption: the block that was loaded.
  Serial,        ///< Anything else, or a body that is not understood.
};

struct LoopShape {
  Chain Kind = Chain::Serial;
  /// The body's only aes.rounds. Null if it has none, or several.
  RoundsOp Rounds;
  /// What computes the next carried value, if there is one.
  mlir::Operation *Next = nullptr;

  static LoopShape of(ForBlocksOp Loop);
};

/// No batch is longer, which is what aes.for_blocks promises a trailing read.
inline constexpr unsigned MaxBatchSize = 512;

/// How many multiples of a tweak can share one register of carries, and the
/// greatest power of x among them: each reduced carry must fit in 16 bits.
inline constexpr unsigned TweaksPerCarries = 4, MaxSharedPower = 9;

} // namespace onsoc::aes

#endif // ONSOC_AES_TRANSFORMS_LOOPSHAPE_H
