//===- OpLowering.h - Each operation, in the LLVM dialect -------*- C++ -*-===//

#ifndef ONSOC_AES_CONVERSION_OPLOWERING_H
#define ONSOC_AES_CONVERSION_OPLOWERING_H

#include "runtime/aes_onsoc/generator/Conversion/Isa.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

namespace mlir {
class RewritePatternSet;
class TypeConverter;
} // namespace mlir

namespace onsoc::aes {

/// A module's vector constants, in one global so that they share an address.
class ConstantPool {
public:
  /// The address of \p Bytes, aligned to \p Alignment.
  mlir::Value getAddress(Isa::Emitter &B, llvm::StringRef Bytes,
                         unsigned Alignment);
  void emitGlobal(mlir::ModuleOp Module) const;

private:
  std::string Contents;
  llvm::StringMap<int32_t> Offsets;
};

void addOpLowerings(mlir::RewritePatternSet &Patterns,
                    const mlir::TypeConverter &Types, const Isa &Target,
                    ConstantPool &Constants);

} // namespace onsoc::aes

#endif // ONSOC_AES_CONVERSION_OPLOWERING_H
