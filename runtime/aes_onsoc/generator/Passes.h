//===- Passes.h - From the description to the LLVM dialect ------*- C++ -*-===//

#ifndef ONSOC_AES_PASSES_H
#define ONSOC_AES_PASSES_H

#include "runtime/aes_onsoc/generator/Backend.h"
#include "runtime/aes_onsoc/generator/IR/Aes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Pass/Pass.h"

namespace onsoc::aes {

enum class MasterSource { Pointer, DebugRegisters, Either };

inline llvm::cl::ValuesClass masterSourceNames() {
  return llvm::cl::values(
      clEnumValN(MasterSource::Pointer, "pointer", "at the master pointer"),
      clEnumValN(MasterSource::DebugRegisters, "debug-registers", "in the CPU"),
      clEnumValN(MasterSource::Either, "either",
                 "at the pointer, or in the CPU if that is null"));
}

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Passes.h.inc"

using Emitter = mlir::ImplicitLocOpBuilder;

inline mlir::Value makeIndex(Emitter &B, int64_t Number) {
  return mlir::arith::ConstantIndexOp::create(B, Number);
}

/// A constant with as many lanes as \p Like.
inline mlir::Value makeConstant(Emitter &B, mlir::Value Like,
                                llvm::ArrayRef<int64_t> Elements) {
  return ConstantOp::create(B, Like.getType(), Elements);
}

inline mlir::Value splat(Emitter &B, mlir::Value Like, uint8_t Byte) {
  return makeConstant(B, Like, llvm::SmallVector<int64_t>(BlockSize, Byte));
}

inline mlir::Value makeLanes(Emitter &B, mlir::ValueRange Inputs,
                             llvm::ArrayRef<int64_t> Pattern) {
  return B.createOrFold<LanesOp>(Inputs, Pattern);
}

inline mlir::Value firstLanes(Emitter &B, mlir::ValueRange Inputs,
                              unsigned Count) {
  return makeLanes(B, Inputs, to_vector(llvm::seq<int64_t>(Count)));
}

/// Lane \p Lane of \p Input, in each of \p Count lanes.
inline mlir::Value spreadLane(Emitter &B, mlir::Value Input, unsigned Lane,
                              unsigned Count) {
  return makeLanes(B, Input, llvm::SmallVector<int64_t>(Count, Lane));
}

/// Those of \p Root, in order, so that they can be changed one by one.
template <typename Op> llvm::SmallVector<Op> collect(mlir::Operation *Root) {
  llvm::SmallVector<Op> Found;
  Root->walk([&](Op Each) { Found.push_back(Each); });
  return Found;
}

inline void replace(mlir::Operation *Old, mlir::ValueRange New) {
  Old->replaceAllUsesWith(New);
  Old->erase();
}

} // namespace onsoc::aes

#endif // ONSOC_AES_PASSES_H
