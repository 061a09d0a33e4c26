//===- Require.h - Functions that must be confined --------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_PREPARE_REQUIRE_H
#define ONSOC_LLVM_PASS_PREPARE_REQUIRE_H

#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace onsoc {

/// Implements -fonsoc-require. If the command compiles other files as well, the
/// names in \p Confined are left for the driver to judge.
void checkRequired(llvm::Module &M, llvm::ArrayRef<llvm::Function *> Confined);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_REQUIRE_H
