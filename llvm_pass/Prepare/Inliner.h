//===- Inliner.h - Inlining into confined functions -------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_PREPARE_INLINER_H
#define ONSOC_LLVM_PASS_PREPARE_INLINER_H

#include "llvm_pass/Analysis/Secrecy.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/PassManager.h"

namespace onsoc {

/// Inlines from private copies, so that a helper that ordinary code shares is
/// compiled for that code as if onsoc were not there.
class Inliner {
public:
  explicit Inliner(llvm::FunctionAnalysisManager &FAM) : FAM(FAM) {}
  Inliner(const Inliner &) = delete;
  ~Inliner();

  /// Takes the copy of \p F now, before \p F is changed.
  void preserve(llvm::Function &F);
  void forbid(const llvm::Function &F) { Forbidden.insert(&F); }

  /// Every call to \p F must be inlined, and its caller confined.
  void setInlineOnly(const llvm::Function &F) { InlineOnly.insert(&F); }
  bool isInlineOnly(const llvm::Function *F) const {
    return InlineOnly.contains(F);
  }

  /// Inlines small helpers, and each call that could not be confined as a call.
  bool inlineCalls(llvm::Function &F, const Secrecy &S);
  llvm::ArrayRef<llvm::Function *> inlinedInto(const llvm::Function &F) {
    return Inlined[&F].getArrayRef();
  }

private:
  llvm::Function &copyOf(llvm::Function &F);
  bool canInline(llvm::CallBase &Call);
  bool isWorthInlining(llvm::Function &Callee);
  bool inlineCall(llvm::CallBase &Call);

  llvm::FunctionAnalysisManager &FAM;
  llvm::MapVector<const llvm::Function *, llvm::Function *> Copies;
  llvm::SmallPtrSet<const llvm::Function *, 8> Forbidden, InlineOnly;
  llvm::DenseMap<const llvm::Function *, llvm::SetVector<llvm::Function *>>
      Inlined;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_INLINER_H
