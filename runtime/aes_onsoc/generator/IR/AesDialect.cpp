//===- AesDialect.cpp - The aes dialect and its types ---------------------===//

#include "runtime/aes_onsoc/generator/IR/Aes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace onsoc::aes;

#include "AesDialect.cpp.inc"
#include "AesEnums.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "AesTypes.cpp.inc"

namespace {

struct AlwaysInline : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const override {
    return true;
  }
  bool isLegalToInline(Operation *, Region *, bool,
                       IRMapping &) const override {
    return true;
  }
};

} // namespace

void AesDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "AesTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "AesOps.cpp.inc"
      >();
  addInterfaces<AlwaysInline>();
}

LogicalResult SecretType::verify(function_ref<InFlightDiagnostic()> EmitError,
                                 unsigned Lanes) {
  if (Lanes != 1 && Lanes != 2 && Lanes != 4)
    return EmitError() << "a register has 1, 2 or 4 lanes";
  return success();
}

Operation *onsoc::aes::cloneWithLanes(OpBuilder &B, Operation &Op,
                                      IRMapping &Mapping, unsigned Lanes) {
  Operation *Clone = B.clone(Op, Mapping);
  for (Value Result : Clone->getResults())
    if (isa<SecretType>(Result.getType()))
      Result.setType(B.getType<SecretType>(Lanes));
  return Clone;
}

void onsoc::aes::registerDialects(DialectRegistry &Registry) {
  Registry.insert<AesDialect, arith::ArithDialect, func::FuncDialect,
                  memref::MemRefDialect, scf::SCFDialect>();
  func::registerInlinerExtension(Registry);
}
