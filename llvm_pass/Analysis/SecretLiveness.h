//===- SecretLiveness.h - Live secrets --------------------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_ANALYSIS_SECRETLIVENESS_H
#define ONSOC_LLVM_PASS_ANALYSIS_SECRETLIVENESS_H

#include "llvm_pass/Analysis/Secrecy.h"
#include "llvm/ADT/BitVector.h"

namespace onsoc {

/// Which secret SSA values are live where. It stays valid if instructions are
/// reordered within their blocks.
class SecretLiveness {
public:
  SecretLiveness(llvm::Function &F, const Secrecy &S);

  /// For each real call that a secret outlives, one such secret. Calls to
  /// subroutines do not count: they save no registers.
  llvm::DenseMap<const llvm::Instruction *, const llvm::Value *>
  liveAcrossCalls() const;

  /// For each subroutine that is called, the most bytes that outlive a call.
  llvm::DenseMap<const llvm::Function *, unsigned>
  bytesAcrossSubroutines() const;

  /// The most bytes of registers that secrets need at once in \p BB.
  unsigned peakBytes(const llvm::BasicBlock &BB) const;
  unsigned peakBytes() const;
  /// The secrets that are live where peakBytes() is reached, and their sizes.
  llvm::SmallVector<std::pair<const llvm::Value *, unsigned>>
  liveAtPeak() const;

private:
  /// Steps \p Live backwards over \p BB. \p Visit sees, for each instruction,
  /// what is live across it and how many bytes are live after it.
  using Visitor = llvm::function_ref<void(const llvm::Instruction &,
                                          const llvm::BitVector &, unsigned)>;
  void walk(const llvm::BasicBlock &BB, llvm::BitVector &Live,
            Visitor Visit) const;

  llvm::Function &F;
  llvm::SmallVector<const llvm::Value *> Secrets;
  llvm::SmallVector<unsigned> Bytes;
  llvm::DenseMap<const llvm::Value *, unsigned> Numbers;
  llvm::DenseMap<const llvm::BasicBlock *, llvm::BitVector> LiveOut;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_ANALYSIS_SECRETLIVENESS_H
