//===- Plan.h - What to try next for each function --------------*- C++ -*-===//
//
// A function that does not fit, or is not proved, goes down this ladder, as far
// as its flags allow: stricter strategies, its subroutines inlined, spills
// under a waiver, an overflow stack, and cautious copies on that stack.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_BACKEND_PLAN_H
#define ONSOC_LLVM_PASS_BACKEND_PLAN_H

#include "llvm_pass/Backend/Verification.h"
#include "llvm/ADT/SetVector.h"

namespace onsoc {

class Plan {
public:
  /// Has a job for each shielded function of \p M.
  Plan(llvm::Module &M, llvm::TargetMachine &TM);

  llvm::MutableArrayRef<Job> jobs() { return Jobs; }
  Job *jobNamed(llvm::StringRef Symbol);
  /// Whether each function that is not refused has fitted in its last attempt.
  bool allFit() const;

  /// Refuses the functions that no choice of registers could confine.
  void screen();
  /// Refuses the wrappers whose stacks have turned out to have no limit.
  void explainDepths();
  /// Takes each function that did not fit a step down, or refuses it.
  void answerMisfits();
  /// What the verifier objects to may be the work of a pass that a later step
  /// leaves out. Returns whether there is one to try.
  bool answer(llvm::ArrayRef<Objection> Raised);

private:
  void screen(Job &J);
  bool resortToOverflow(Job &J);
  void makeWrappers();
  bool awaitsSubroutine(const Job &J);
  bool dissolve(Job &J);
  void tidyHelpers();

  llvm::Module &M;
  llvm::TargetMachine &TM;
  llvm::SmallVector<Job, 0> Jobs;
  /// Those that have failed in registers, and are not wrappers yet.
  llvm::SetVector<llvm::Function *> Overflowing;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_BACKEND_PLAN_H
