//===- Attempt.h - One run of the code generator ----------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_BACKEND_ATTEMPT_H
#define ONSOC_LLVM_PASS_BACKEND_ATTEMPT_H

#include "llvm_pass/Backend/Job.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/CodeGen.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace onsoc {

struct OutputOptions {
  llvm::CodeGenFileType Type;
  /// Emit line tables even without -g.
  bool WithLines = false;
  /// Show none of LLVM's diagnostics, as the code will not be written.
  bool IsTrial = false;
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
