//===- Split.h - A module of just some functions ----------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_BACKEND_SPLIT_H
#define ONSOC_LLVM_PASS_BACKEND_SPLIT_H

#include "llvm/IR/Module.h"

namespace onsoc {

/// A copy of \p M that defines only \p Roots and what they refer to, directly
/// or not. It never defines the functions in \p Omitted.
std::unique_ptr<llvm::Module>
splitOff(const llvm::Module &M, llvm::ArrayRef<const llvm::Function *> Roots,
         llvm::ArrayRef<const llvm::Function *> Omitted);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_BACKEND_SPLIT_H
