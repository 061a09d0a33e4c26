//===- Templates.h - The source, kept for an overflow -----------*- C++ -*-===//
//
// Whether a function fits is known only in the back end, by when it has been
// reshaped for registers and its helpers have been through the stock optimiser.
// So its whole call tree is set aside first. See IR/Overflow.h.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_PREPARE_TEMPLATES_H
#define ONSOC_LLVM_PASS_PREPARE_TEMPLATES_H

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Argument.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace onsoc {

class Templates {
public:
  explicit Templates(llvm::FunctionAnalysisManager &FAM) : FAM(FAM) {}

  /// Takes the templates of \p F and of all that it calls, and names its own in
  /// an attribute. Call it before \p F is changed.
  void take(llvm::Function &F);

  /// What \p F calls, directly or not.
  llvm::SmallVector<llvm::Function *> callTreeOf(llvm::Function &F) const;
  /// Whether \p F has no hope of fitting, so that trying would only take time.
  bool isTooLargeForRegisters(llvm::Function &F) const;

  /// Leaves \p F nothing but a call to its template.
  void insistOnOverflow(llvm::Function &F);

  /// Shields the templates that \p Confined may need, and erases the others.
  void keepOnlyFor(llvm::ArrayRef<llvm::Function *> Confined);

private:
  struct Taken {
    llvm::Function *Template = nullptr;
    llvm::SetVector<llvm::Function *> Callees;
    /// With every call inlined. The bytes are those of one chain of calls.
    uint64_t Instructions = 0, LocalBytes = 0;
  };

  llvm::Function &templateOf(llvm::Function &Source);
  void simplify(llvm::Function &Template);
  bool hidesArrayFrom(llvm::CallBase &Call) const;
  void bound(llvm::Function &Template);

  llvm::FunctionAnalysisManager &FAM;
  llvm::MapVector<llvm::Function *, Taken> BySource;
  /// Of the templates. See indexedParametersOf.
  llvm::SmallPtrSet<const llvm::Argument *, 16> IndexedParameters;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_TEMPLATES_H
