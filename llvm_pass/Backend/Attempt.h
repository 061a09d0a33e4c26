//===- Attempt.h - One run of the code generator ----------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_BACKEND_ATTEMPT_H
#define ONSOC_LLVM_PASS_BACKEND_ATTEMPT_H

#include "llvm_pass/Lower/Strategy.h"
#include "llvm_pass/Machine/Passes.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/CodeGen.h"

namespace llvm {
class MCStreamer;
class TargetMachine;
} // namespace llvm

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
  unsigned LiveBytes = 0;

  /// As in the object file.
  llvm::StringRef symbol() const {
    return llvm::GlobalValue::dropLLVMManglingEscape(F->getName());
  }
  bool uses(unsigned Flag) const { return Strategies.front().uses(Flag); }
};

struct OutputOptions {
  llvm::CodeGenFileType Type;
  /// Emit line tables even without -g.
  bool WithLines = false;
  /// Show none of LLVM's diagnostics, as the code will not be written.
  bool IsTrial = false;
  /// Runs when every function is compiled, before the object is finished.
  std::function<void(llvm::MCStreamer &)> Finish = nullptr;
};

struct MachineCode {
  llvm::SmallString<0> Bytes, SplitDwarf;
  /// LLVM has reported an error of its own.
  bool HadErrors = false;
};

/// Compiles \p Copy, a copy of all or part of the module of \p Jobs, and
/// updates those of them that it defines.
MachineCode generate(std::unique_ptr<llvm::Module> Copy,
                     llvm::TargetMachine &TM, llvm::MutableArrayRef<Job> Jobs,
                     const OutputOptions &Options);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_BACKEND_ATTEMPT_H
