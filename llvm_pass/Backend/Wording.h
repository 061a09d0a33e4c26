//===- Wording.h - Phrases that several errors share ------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_BACKEND_WORDING_H
#define ONSOC_LLVM_PASS_BACKEND_WORDING_H

#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Variable.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace onsoc {

class TargetHooks;

/// The modes to choose from, or why the chosen one is of no use to \p F; empty
/// if it is.
std::string overflowAdvice(const llvm::Function &F);
std::string stateAdvice(llvm::StringRef Field);
/// Empty if -flto would not help.
std::string linkingAdvice(const llvm::CallBase &Call);

std::string calleeOf(const llvm::Value &Call);
/// The variable that \p V is or was made from, in quotes; empty if not known.
std::string nameOf(const llvm::Value *V);

/// That of \p F if it is not known.
SourcePosition declarationOf(const Variable &V, const llvm::Function &F);

unsigned registerBytes(const TargetHooks &T);
/// "376 are available (120 in general registers, ...)".
std::string budgetOf(const TargetHooks &T);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_BACKEND_WORDING_H
