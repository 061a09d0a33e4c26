//===- SlicedSBox.h - The S-box as a circuit --------------------*- C++ -*-===//

#ifndef ONSOC_AES_TRANSFORMS_SLICEDSBOX_H
#define ONSOC_AES_TRANSFORMS_SLICEDSBOX_H

#include "runtime/aes_onsoc/generator/Transforms/XorNetwork.h"

namespace onsoc::aes {

/// The registers that a cramped S-box takes besides the planes.
inline constexpr unsigned CrampedTemporaries = 5;

/// The S-box or its inverse on eight planes, without gf::AffineConstant. If
/// \p Cramped, a tenth more gates make it fit in 13 registers, as an
/// aes.circuit.
Planes substitute(Emitter &B, mlir::ValueRange Bytes, bool Inverse,
                  bool Cramped);

} // namespace onsoc::aes

#endif // ONSOC_AES_TRANSFORMS_SLICEDSBOX_H
