//===- Inliner.h - Inlining into confined functions -------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_PREPARE_INLINER_H
#define ONSOC_LLVM_PASS_PREPARE_INLINER_H

#include "llvm_pass/Analysis/Secrecy.h"
#include "llvm_pass/Calls/Subroutines.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/PassManager.h"

namespace onsoc {

/// Inlines from private copies, so that a helper that ordinary code shares is
/// compiled for that code as if onsoc were not there.
class Inliner : HelperSource {
public:
  explicit Inliner(llvm::FunctionAnalysisManager &FAM)
      : FAM(FAM), Shared(FAM, *this) {}
  Inliner(const Inliner &) = delete;
  ~Inliner() override;

  /// Takes the copy of \p F now, before \p F is changed.
  void preserve(llvm::Function &F);
  void forbid(const llvm::Function &F) { Forbidden.insert(&F); }

  /// Every call to \p F must be inlined, and its caller confined.
  void setInlineOnly(const llvm::Function &F) { InlineOnly.insert(&F); }
  bool isInlineOnly(const llvm::Function *F) const {
    return InlineOnly.contains(F);
  }

  /// Inlines small helpers, and each call that could not be confined as a call.
  /// One that would be copied too often goes to a subroutine instead.
  bool inlineCalls(llvm::Function &F, const Secrecy &S);
  llvm::ArrayRef<llvm::Function *> inlinedInto(const llvm::Function &F) {
    return Inlined[&F].getArrayRef();
  }

  /// The instructions that \p F will come to, to judge by the helpers that were
  /// reshaped alone and then had to be inlined; 0 if there are none.
  uint64_t forecastFor(const llvm::Function &F) const {
    return Forecasts.lookup(&F);
  }

  /// Inlines the subroutines of \p F if it breaks a rule, since they make
  /// secret all that they return. Returns whether \p F must be reshaped again.
  bool retractSubroutines(llvm::Function &F);
  /// The subroutines that are in use. Nothing may be inlined after this.
  llvm::SmallVector<llvm::Function *> takeSubroutines() {
    return Shared.finish();
  }

private:
  llvm::Function *bodyFor(llvm::CallBase &Call) override;
  bool hasMarks(llvm::Function &Helper) override;
  llvm::SmallVector<llvm::Function *> absorb(llvm::CallBase &Call) override;

  bool shareOrInline(llvm::ArrayRef<llvm::CallBase *> Calls, const Secrecy &S);
  llvm::Function &copyOf(llvm::Function &F);
  bool canInline(llvm::CallBase &Call);
  bool isWorthInlining(llvm::Function &Callee);
  bool inlineCall(llvm::CallBase &Call);

  llvm::FunctionAnalysisManager &FAM;
  Subroutines Shared;
  llvm::MapVector<const llvm::Function *, llvm::Function *> Copies;
  llvm::SmallPtrSet<const llvm::Function *, 8> Forbidden, InlineOnly;
  llvm::DenseMap<const llvm::Function *, llvm::SetVector<llvm::Function *>>
      Inlined;
  llvm::DenseMap<const llvm::Function *, uint64_t> Forecasts;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_INLINER_H
