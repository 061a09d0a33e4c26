//===- Bitslice.h - AES rounds on eight blocks at once ----------*- C++ -*-===//
//
// Plane i has bit i of every byte. Each of its own bytes is one place in the
// state, with a bit for each block. The places are in rows, so that rotating
// every column is rotating the register.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_AES_TRANSFORMS_BITSLICE_H
#define ONSOC_AES_TRANSFORMS_BITSLICE_H

#include "runtime/aes_onsoc/generator/Transforms/XorNetwork.h"

namespace onsoc::aes {

inline constexpr unsigned SlicedBlocks = 8;

Planes toPlanes(Emitter &B, RoundOp Kind, mlir::ValueRange Blocks);
/// Does what \p Kind does to a block. \p Key is a round key as the schedule
/// makes it, with no InvMixColumns.
Planes slicedRound(Emitter &B, const Backend &Target, RoundOp Kind,
                   mlir::ValueRange State, mlir::Value Key);
/// After a last round, which leaves the places in columns.
llvm::SmallVector<mlir::Value> toBlocks(Emitter &B, mlir::ValueRange State);

} // namespace onsoc::aes

#endif // ONSOC_AES_TRANSFORMS_BITSLICE_H
