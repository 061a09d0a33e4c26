//===- Passes.h - The order of the lowering steps ---------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_LOWER_PASSES_H
#define ONSOC_LLVM_PASS_LOWER_PASSES_H

namespace llvm {
class Function;
class PassBuilder;
} // namespace llvm

namespace onsoc {

class TargetHooks;

/// Takes each step that applies to the shielded function \p F. Returns the most
/// bytes of secrets that it has to hold in registers at once.
unsigned lower(llvm::Function &F, const TargetHooks &T);

/// Names each step for `opt -passes=`.
void registerLoweringPasses(llvm::PassBuilder &Builder);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_LOWER_PASSES_H
