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

void shield(llvm::Function &F);
void unshield(llvm::Function &F);
bool isShielded(const llvm::Function &F);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_SHIELD_H
