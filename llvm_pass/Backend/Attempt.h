//===- Attempt.h - One run of the code generator ----------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_BACKEND_ATTEMPT_H
#define ONSOC_LLVM_PASS_BACKEND_ATTEMPT_H

#include "llvm_pass/Machine/Passes.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/CodeGen.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace onsoc {

/// The ways to need fewer registers, each at some cost in speed.
struct Strategy {
  enum : unsigned {
    /// No machine pass hoists, merges or reorders.
    KeepOrder = 1 << 0,
    /// The allocator spills public values rather than secrets with no lane.
    Pin = 1 << 1,
    /// Everything is computed as late, and as often, as saves a register.
    Thrift = 1 << 2,
    /// Instruction selection cannot reorder either, as it sees tiny blocks.
    Fence = 1 << 3,
  };
  unsigned Flags = 0;
};

/// A confined function, and how its last attempt went.
struct Job {
  llvm::Function *F;
  /// Those that are left to try. The first is the current one.
  llvm::ArrayRef<Strategy> Strategies;
  /// Secrets may stay in stack slots, as the store rule is waived.
  bool MaySpill = false;

  unsigned LiveBytes = 0;
  ParkingOutcome Outcome = {};

  /// As in the object file.
  llvm::StringRef symbol() const {
    return llvm::GlobalValue::dropLLVMManglingEscape(F->getName());
  }
  bool uses(unsigned Flag) const { return Strategies.front().Flags & Flag; }
};

struct OutputOptions {
  llvm::CodeGenFileType Type;
  /// Emit line tables even without -g.
  bool WithLines = false;
};

struct MachineCode {
  llvm::SmallString<0> Bytes, SplitDwarf;
  /// LLVM has reported an error of its own.
  bool HadErrors = false;
};

/// Compiles a copy of \p M, and records in \p Jobs whether each fitted.
MachineCode generate(const llvm::Module &M, llvm::TargetMachine &TM,
                     llvm::MutableArrayRef<Job> Jobs, OutputOptions Options);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_BACKEND_ATTEMPT_H
