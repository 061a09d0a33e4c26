//===- Overrides.h - The stock back end, restrained -------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_BACKEND_OVERRIDES_H
#define ONSOC_LLVM_PASS_BACKEND_OVERRIDES_H

#include "llvm_pass/Backend/Attempt.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Support/CommandLine.h"
#include <mutex>

namespace onsoc {

/// While this object lives, the back end optimises even at -O0, skips the
/// passes that would make a confined function leak, and records in the Job,
/// instead of reporting an error, when it runs out of registers.
class Overrides : llvm::OptPassGate {
public:
  Overrides(llvm::LLVMContext &Context, llvm::TargetMachine &TM,
            const JobMap &Jobs, bool IsQuiet);
  Overrides(const Overrides &) = delete;
  ~Overrides() override;

  bool sawErrors() const { return SawErrors; }

private:
  class Interceptor;

  void setOptionsFor(const Job *J) const;

  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef Pass, llvm::StringRef Unit) const override;

  const std::lock_guard<std::mutex> OptionsGuard;
  llvm::LLVMContext &Context;
  const JobMap &Jobs;
  llvm::OptPassGate &StockGate;
  const bool IsQuiet;
  /// The function that the process-wide options are set for, and which are.
  mutable const Job *Current = nullptr;
  mutable llvm::SmallVector<llvm::cl::Option *> ChangedOptions;
  bool SawErrors = false;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_BACKEND_OVERRIDES_H
