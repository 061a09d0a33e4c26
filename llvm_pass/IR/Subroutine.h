//===- Subroutine.h - Private copies of helpers -----------------*- C++ -*-===//
//
// A subroutine takes values and returns a struct of values, all of them
// integers or pointers. Its signature gives their kinds. The back end calls it
// as abi/SubroutineConvention.h says.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_IR_SUBROUTINE_H
#define ONSOC_LLVM_PASS_IR_SUBROUTINE_H

#include "llvm/IR/Instructions.h"

namespace onsoc {

inline constexpr llvm::StringLiteral SubroutineAttribute = "onsoc-subroutine";

/// No function grows past this many instructions by taking in its subroutines.
inline constexpr uint64_t LargestExpansion = 100000;

bool isSubroutine(const llvm::Function &F);
/// Null unless \p V is a call to a subroutine.
llvm::Function *calledSubroutine(const llvm::Value &V);
llvm::SmallVector<llvm::CallInst *> subroutineCallsIn(llvm::Function &F);
/// Those that \p F reaches, each after the ones that it calls.
llvm::SmallVector<llvm::Function *> subroutinesOf(llvm::Function &F);
/// In instructions, were all the subroutines inlined.
uint64_t expandedSize(llvm::Function &F);

/// Inlines the calls that \p F itself makes to subroutines. Returns false if
/// there are none, or \p F would grow too large.
bool inlineSubroutines(llvm::Function &F);

/// Moves the name, body and function attributes of \p Old to a new function of
/// another type. The body still uses the arguments of \p Old.
llvm::Function &moveBody(llvm::Function &Old, llvm::FunctionType *Type);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_SUBROUTINE_H
