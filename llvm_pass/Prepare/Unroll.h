//===- Unroll.h - Unrolling one loop ----------------------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_PREPARE_UNROLL_H
#define ONSOC_LLVM_PASS_PREPARE_UNROLL_H

#include "llvm/IR/PassManager.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace onsoc {

/// Unrolls \p L if it has a fixed count, and would not grow past \p Limit
/// instructions. Returns whether it has.
bool unrollFully(llvm::Loop &L, uint64_t Limit,
                 llvm::FunctionAnalysisManager &FAM);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_UNROLL_H
