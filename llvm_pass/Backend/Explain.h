//===- Explain.h - What the user is told ------------------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_BACKEND_EXPLAIN_H
#define ONSOC_LLVM_PASS_BACKEND_EXPLAIN_H

#include "llvm_pass/Backend/Attempt.h"
#include "llvm_pass/Backend/Verification.h"

namespace onsoc {

/// Reports each reason, other than room, why \p F cannot be confined.
void explainViolations(llvm::Function &F, const llvm::TargetMachine &TM);

void explainOverflow(const Job &J, const llvm::TargetMachine &TM);
void explainObjection(llvm::Module &M, const Objection &O, const Job *J);

/// For -Rpass=onsoc.
void remarkOnBudget(const Job &J, const llvm::TargetMachine &TM);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_BACKEND_EXPLAIN_H
