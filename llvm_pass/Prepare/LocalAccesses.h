//===- LocalAccesses.h - How a local is used --------------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_PREPARE_LOCALACCESSES_H
#define ONSOC_LLVM_PASS_PREPARE_LOCALACCESSES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"
#include <optional>

namespace onsoc {

/// The loads and stores of a local whose address does not escape, and the
/// addresses that they use, restated as offsets.
class LocalAccesses {
public:
  static std::optional<LocalAccesses> of(llvm::AllocaInst &Local);

  struct Address {
    llvm::Value *Offset;
    /// An i1. An address may lead to this local on some paths only.
    llvm::Value *IsLocal;
  };

  llvm::ArrayRef<llvm::Instruction *> accesses() const { return Accesses; }
  bool hasVariableOffsets() const { return HasVariableOffsets; }

  /// Emits the arithmetic for \p Pointer beside that of the pointer itself.
  Address addressOf(llvm::Value *Pointer);

  /// To be called once the accesses to the local have been replaced.
  void retire();

private:
  explicit LocalAccesses(llvm::AllocaInst &Local) : Local(&Local) {}
  Address addressOfPhi(llvm::PHINode &Phi);

  llvm::AllocaInst *Local;
  llvm::SetVector<llvm::Value *> Pointers;
  llvm::SmallVector<llvm::Instruction *> Accesses;
  llvm::DenseMap<llvm::Value *, Address> Addresses;
  bool HasVariableOffsets = false;
  /// Whether some of the pointers may also lead elsewhere.
  bool IsMixed = false;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_LOCALACCESSES_H
