//===- CrampedInverse.h - Invert bytes in 13 registers ----------*- C++ -*-===//

#ifndef ONSOC_AES_TRANSFORMS_CRAMPEDINVERSE_H
#define ONSOC_AES_TRANSFORMS_CRAMPEDINVERSE_H

#include "runtime/aes_onsoc/generator/Transforms/SlicedField.h"

namespace onsoc::aes::sliced {

/// Takes two nibbles in nibbleBasis(), and gives two in crampedBasis().
Planes invertCramped(Emitter &B, const Norm &Divisor, mlir::ValueRange Low,
                     mlir::ValueRange High);
Elements crampedBasis();

} // namespace onsoc::aes::sliced

#endif // ONSOC_AES_TRANSFORMS_CRAMPEDINVERSE_H
