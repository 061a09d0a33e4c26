//===- Forward.h - A function that hands its work on ------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_IR_FORWARD_H
#define ONSOC_LLVM_PASS_IR_FORWARD_H

#include "llvm/IR/IRBuilder.h"

namespace onsoc {

/// Leaves \p F one empty block, and sets \p B to write there.
void startAfresh(llvm::Function &F, llvm::IRBuilderBase &B);
/// Calls \p Callee with the arguments of the function that \p B writes.
llvm::Value *forwardArguments(llvm::IRBuilderBase &B, llvm::Function &Callee);
/// \p Result may be void.
void createReturn(llvm::IRBuilderBase &B, llvm::Value *Result);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_FORWARD_H
