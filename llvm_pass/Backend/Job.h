//===- Job.h - One function on its way through the back end -----*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_BACKEND_JOB_H
#define ONSOC_LLVM_PASS_BACKEND_JOB_H

#include "llvm_pass/Lower/Strategy.h"
#include "llvm_pass/Machine/Passes.h"
#include "llvm/ADT/StringMap.h"

namespace onsoc {

/// A shielded function, and how its last attempt went.
struct Job : MachineReport {
  Job(llvm::Function &F, llvm::ArrayRef<Strategy> Strategies)
      : F(&F), Strategies(Strategies) {}

  llvm::Function *F;
  /// Those that are left to try. The first is the current one.
  llvm::ArrayRef<Strategy> Strategies;
  /// An error has been reported on it.
  bool IsRefused = false;
  /// It has changed since it was last compiled.
  bool IsUntried = false;
  unsigned LiveBytes = 0;
  /// Of a wrapper: the bytes of its overflow stack, or why it can have none.
  uint64_t Depth = 0;
  std::string DepthError;

  /// As in the object file.
  llvm::StringRef symbol() const {
    return llvm::GlobalValue::dropLLVMManglingEscape(F->getName());
  }
  bool uses(unsigned Flag) const { return Strategies.front().uses(Flag); }
};

using JobMap = llvm::StringMap<Job *>;

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_BACKEND_JOB_H
