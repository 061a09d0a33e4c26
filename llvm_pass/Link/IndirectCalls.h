//===- IndirectCalls.h - Calls through pointers -----------------*- C++ -*-===//
//
// A call through a pointer can be confined once it is a choice between direct
// calls. Its targets are found for the whole module at once, and noted on the
// call, so that they follow it through cloning and inlining. A call that loses
// its note stays indirect, which can only cause a refusal.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_LINK_INDIRECTCALLS_H
#define ONSOC_LLVM_PASS_LINK_INDIRECTCALLS_H

#include "llvm/IR/PassManager.h"

namespace llvm {
class Instruction;
} // namespace llvm

namespace onsoc {

/// Notes the targets of each call that can have none outside \p M.
void noteCallTargets(llvm::Module &M);
void forgetCallTargets(llvm::Module &M);

/// Empty unless \p I is a call with a note.
llvm::SmallVector<llvm::Function *> notedTargetsOf(const llvm::Instruction &I);

/// Makes each call with a note compare its pointer with the targets, call the
/// one that matches, and trap if none does. Returns whether \p F had any.
bool promoteIndirectCalls(llvm::Function &F);

/// Does all that to every function. It is for tests: the compiler promotes only
/// in confined code.
struct PromoteCallsPass : llvm::PassInfoMixin<PromoteCallsPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_LINK_INDIRECTCALLS_H
