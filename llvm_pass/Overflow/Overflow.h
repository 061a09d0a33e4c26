//===- Overflow.h - A place for what does not fit ---------------*- C++ -*-===//
//
// Turns confined functions into the wrappers and copies of IR/Overflow.h. The
// copies are compiled much as stock Clang would, so every value that fits is
// still in a register, and the rest spill to a stack that the wrapper provides.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_OVERFLOW_OVERFLOW_H
#define ONSOC_LLVM_PASS_OVERFLOW_OVERFLOW_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <memory>

namespace llvm {
class Function;
class Module;
class TargetMachine;
} // namespace llvm

namespace onsoc {

class TargetHooks;

/// Whether \p F has a template, and a way to use it that it has not tried.
bool mayOverflow(const llvm::Function &F);

/// Whether \p F, as it stands, may turn out to fit. Also true if it has a fault
/// that is best reported from this form.
bool isWorthTryingInRegisters(llvm::Function &F, const TargetHooks &T);

/// Makes a wrapper of each of \p Functions, and returns the new copies. One
/// that is a wrapper already gets cautious copies, which are slower and easier
/// to prove.
llvm::SmallVector<llvm::Function *>
overflow(llvm::ArrayRef<llvm::Function *> Functions, llvm::TargetMachine &TM);

/// A copy of \p M to generate code from.
std::unique_ptr<llvm::Module> withoutTemplates(const llvm::Module &M);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_OVERFLOW_OVERFLOW_H
