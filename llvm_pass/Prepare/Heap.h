//===- Heap.h - Short-lived allocations become locals -----------*- C++ -*-===//
//
// Some libraries keep a hash's state on the heap for the length of one call.
// The heap is DRAM, and is not wiped.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_PREPARE_HEAP_H
#define ONSOC_LLVM_PASS_PREPARE_HEAP_H

#include "llvm/IR/PassManager.h"

namespace onsoc {

/// Makes a local of each allocation of constant size that does not outlive
/// \p Template, and inlines the templates that this takes. Its callees must
/// have been through this already.
void moveHeapToStack(llvm::Function &Template,
                     llvm::FunctionAnalysisManager &FAM);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_HEAP_H
