//===- Aes.h - The aes dialect ----------------------------------*- C++ -*-===//

#ifndef ONSOC_AES_IR_AES_H
#define ONSOC_AES_IR_AES_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include <array>

namespace onsoc::aes {

inline constexpr unsigned BlockSize = 16;

/// Marks an operation that treats each lane alike, and so works at any width.
template <typename Op>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): MLIR's way.
struct Lanewise : mlir::OpTrait::TraitBase<Op, Lanewise> {};

} // namespace onsoc::aes

#include "AesDialect.h.inc"
#include "AesEnums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "AesTypes.h.inc"
#define GET_OP_CLASSES
#include "AesOps.h.inc"

namespace onsoc::aes {

inline unsigned getLanes(mlir::Value Secret) {
  return llvm::cast<SecretType>(Secret.getType()).getLanes();
}

/// Clones \p Op with secret results of \p Lanes lanes.
mlir::Operation *cloneWithLanes(mlir::OpBuilder &B, mlir::Operation &Op,
                                mlir::IRMapping &Mapping, unsigned Lanes);

/// Adds this dialect and those that are used with it.
void registerDialects(mlir::DialectRegistry &Registry);

} // namespace onsoc::aes

#endif // ONSOC_AES_IR_AES_H
