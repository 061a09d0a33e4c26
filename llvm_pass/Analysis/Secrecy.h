//===- Secrecy.h - Which values are secret ----------------------*- C++ -*-===//
//
// A forward analysis over one function. A value is secret if any value that it
// is computed from is; a pointer has the regions and locals of every pointer
// that it is computed from; and a local holds everything ever stored in it.
// Control dependence needs no tracking, as a branch on a secret is an error.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_ANALYSIS_SECRECY_H
#define ONSOC_LLVM_PASS_ANALYSIS_SECRECY_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Instructions.h"

namespace onsoc {

/// The memory, other than locals, that a pointer may lead to.
enum Region : uint8_t {
  PlainMemory = 1 << 0,
  SecretMemory = 1 << 1,
  OutputMemory = 1 << 2,
  OnChipMemory = 1 << 3,
  /// With OutputMemory: it is secret state, and may be overwritten.
  StateMemory = 1 << 4,
};

struct Facts {
  /// The parameter, load, call or marker that made the value secret, if it is.
  const llvm::Value *Origin = nullptr;
  /// What gave the pointer its regions: a parameter, global or marker.
  const llvm::Value *Base = nullptr;
  uint8_t Regions = 0;
  llvm::SmallVector<llvm::AllocaInst *, 1> Locals;

  /// Returns whether anything changed.
  bool join(const Facts &Other);
};

class Secrecy {
public:
  explicit Secrecy(llvm::Function &F);

  Facts factsOf(const llvm::Value *V) const;

  bool isSecret(const llvm::Value *V) const;
  bool holdsSecret(const llvm::AllocaInst *Local) const;
  bool holdsAnnotatedPointer(const llvm::AllocaInst *Local) const;
  /// Whether what is read through \p Pointer may be secret.
  bool readsSecret(const llvm::Value *Pointer) const;
  /// Whether \p Pointer may lead to a local that holds a secret.
  bool leadsToSecretLocal(const llvm::Value *Pointer) const;
  /// Whether \p Pointer may lead to a local that other code gets. Such a one
  /// stays in memory, with any state in it, and so must really be wiped.
  bool leadsToLentLocal(const llvm::Value *Pointer) const;

  /// In the order of the function.
  llvm::SmallVector<llvm::AllocaInst *> secretLocals() const;

  /// The facts of what \p Access reads through \p Pointer.
  Facts read(const llvm::Value *Pointer, const llvm::Value *Access) const;

private:
  Facts evaluate(llvm::Instruction &I);
  Facts evaluateCall(llvm::CallBase &Call);
  Facts evaluateMarker(llvm::CallInst &Call);
  Facts evaluateIntrinsic(llvm::CallBase &Call);
  void lend(const llvm::Value *Pointer);
  void write(const llvm::Value *Pointer, const Facts &Stored);

  llvm::Function &F;
  llvm::DenseMap<const llvm::Value *, Facts> Values;
  llvm::DenseMap<const llvm::AllocaInst *, Facts> Contents;
  llvm::SmallPtrSet<const llvm::AllocaInst *, 2> Lent;
  bool ContentsChanged = false;
};

/// Whether \p I hands control to another function.
bool isRealCall(const llvm::Instruction &I);

/// The callee, if it is defined here in a way that allows inlining.
llvm::Function *definedCallee(const llvm::CallBase &Call);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_ANALYSIS_SECRECY_H
