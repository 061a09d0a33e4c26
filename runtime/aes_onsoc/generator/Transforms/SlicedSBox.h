//===- SlicedSBox.h - The S-box as a circuit --------------------*- C++ -*-===//

#ifndef ONSOC_AES_TRANSFORMS_SLICEDSBOX_H
#define ONSOC_AES_TRANSFORMS_SLICEDSBOX_H

#include "runtime/aes_onsoc/generator/Transforms/XorNetwork.h"

namespace onsoc::aes {

/// The S-box or its inverse on eight planes, without gf::AffineConstant.
Planes substitute(Emitter &B, mlir::ValueRange Bytes, bool Inverse);

} // namespace onsoc::aes

#endif // ONSOC_AES_TRANSFORMS_SLICEDSBOX_H
