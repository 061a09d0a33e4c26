//===- Shield.h - Hiding functions from stock passes ------------*- C++ -*-===//
//
// Between onsoc's own pipeline and its back end, a confined function is kept
// from the optimisers and instrumenters, which add branches and stores.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_IR_SHIELD_H
#define ONSOC_LLVM_PASS_IR_SHIELD_H

namespace llvm {
class Function;
} // namespace llvm

namespace onsoc {

/// Whether a sanitizer or a tracer would change \p F, were it not shielded.
bool asksForInstrumentation(const llvm::Function &F);

void shield(llvm::Function &F);
void unshield(llvm::Function &F);
/// Changes only what isShielded says.
void setShielded(llvm::Function &F, bool IsShielded);
bool isShielded(const llvm::Function &F);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_SHIELD_H
