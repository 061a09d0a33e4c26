//===- ArmCircuit.h - An aes.circuit as ARMv7 assembly ----------*- C++ -*-===//

#ifndef ONSOC_AES_CONVERSION_ARMCIRCUIT_H
#define ONSOC_AES_CONVERSION_ARMCIRCUIT_H

#include "runtime/aes_onsoc/generator/Conversion/Isa.h"

namespace onsoc::aes {

/// One statement of inline assembly. A null result follows an error.
llvm::SmallVector<mlir::Value>
assembleForArm(Isa::Emitter &B, CircuitOp Circuit, mlir::ValueRange Inputs);

} // namespace onsoc::aes

#endif // ONSOC_AES_CONVERSION_ARMCIRCUIT_H
