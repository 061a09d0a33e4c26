//===- Peel.h - Unrolling a loop over an iterator ---------------*- C++ -*-===//
//
// An iterator's next() tests for the end, and the loop then tests what next()
// has returned. ScalarEvolution cannot count such a loop until jump threading
// has joined the tests, and that pass may make a branch of a secret select.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_PREPARE_PEEL_H
#define ONSOC_LLVM_PASS_PREPARE_PEEL_H

#include "llvm/IR/PassManager.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace onsoc {

/// Peels every iteration off \p L, if running its counters shows that there are
/// few enough for \p Limit instructions. Returns whether it has, which outdates
/// every analysis and loop of the function.
bool peelAllIterations(llvm::Loop &L, uint64_t Limit,
                       llvm::FunctionAnalysisManager &FAM);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_PEEL_H
