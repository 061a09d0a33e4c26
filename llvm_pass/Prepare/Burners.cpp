//===- Burners.cpp - Calls that overwrite the unused stack ----------------===//
//
// A stack burner fills a local array, and often calls itself to go deeper. A
// confined function leaves it nothing to erase, and a secret that is live
// across the call could be saved in the burner's own frame.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Analysis/SecretLiveness.h"
#include "llvm_pass/IR/Signature.h"
#include "llvm_pass/IR/WipeCalls.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace onsoc;

static bool canAlwaysReturn(const Function &F) {
  df_iterator_default_set<const BasicBlock *> Returning;
  for (const BasicBlock &BB : F)
    if (isa<ReturnInst>(BB.getTerminator()))
      for ([[maybe_unused]] auto *Each :
           inverse_depth_first_ext(&BB, Returning))
        ;
  return Returning.size() == F.size();
}

static bool isKnownCallee(const Instruction &I) {
  return isa<LoadInst>(I) && !I.use_empty() &&
         all_of(I.uses(), [](const Use &U) {
           const auto *Call = dyn_cast<CallInst>(U.getUser());
           return Call && Call->isCallee(&U) && knownCallee(*Call);
         });
}

/// Whether \p I could come by an address that is not that of a local.
static bool looksOutside(const Instruction &I) {
  if (isKnownCallee(I))
    return false;
  const auto *Call = dyn_cast<CallInst>(&I);
  return isa<IntToPtrInst, VAArgInst, FenceInst, InvokeInst, CallBrInst>(I) ||
         any_of(Call ? Call->args() : I.operands(), [](const Value *V) {
           return isa<Constant>(V) && !isa<ConstantData, Function>(V);
         });
}

/// Whether \p Call touches no more than what its arguments lead to.
static bool isFillOrBookkeeping(const CallInst &Call) {
  if (const auto *II = dyn_cast<IntrinsicInst>(&Call))
    return isa<MemSetInst>(II) || II->isAssumeLikeIntrinsic() ||
           (II->doesNotAccessMemory() && !II->getType()->isPointerTy()) ||
           is_contained({Intrinsic::stacksave, Intrinsic::stackrestore},
                        II->getIntrinsicID());
  return WipeCall::of(Call) || isEmptyAssembly(Call) ||
         callsEmptyFunction(Call);
}

/// Whether \p F is given only numbers, and so no way to its caller's memory. A
/// struct that holds a pointer may travel as a number.
static bool takesOnlyNumbers(const Function &F) {
  return !F.isVarArg() && all_of(F.args(), [](const Argument &A) {
    return A.getType()->isIntegerTy() && A.hasAttribute(Attribute::NoUndef);
  });
}

/// Whether \p Root has an array on its stack, and no effect outside the stack.
static bool isBurner(const Function &Root) {
  if (!takesOnlyNumbers(Root))
    return false;
  SmallSetVector<const Function *, 4> Reached;
  Reached.insert(&Root);
  bool HasArray = false;
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const Function &F = *Reached[Next];
    if (F.isDeclaration() || F.isInterposable() || isAnnotated(F) ||
        !canAlwaysReturn(F))
      return false;
    for (const Instruction &I : instructions(F)) {
      if (looksOutside(I))
        return false;
      if (const auto *Local = dyn_cast<AllocaInst>(&I))
        HasArray |= Local->isArrayAllocation() ||
                    Local->getAllocatedType()->isArrayTy();
      const auto *Call = dyn_cast<CallInst>(&I);
      if (!Call || isFillOrBookkeeping(*Call))
        continue;
      if (!knownCallee(*Call))
        return false;
      Reached.insert(knownCallee(*Call));
    }
  }
  return HasArray;
}

static SmallVector<CallInst *> burnsIn(Function &F) {
  SmallVector<CallInst *> Burns;
  DenseMap<const Function *, bool> Verdicts;
  for (Instruction &I : make_filter_range(instructions(F), isRealCall)) {
    auto *Call = dyn_cast<CallInst>(&I);
    const Function *Callee =
        Call && Call->use_empty() ? knownCallee(*Call) : nullptr;
    if (Callee && !Verdicts.contains(Callee))
      Verdicts[Callee] = isBurner(*Callee);
    if (Verdicts.lookup(Callee))
      Burns.push_back(Call);
  }
  return Burns;
}

static bool eraseAll(ArrayRef<CallInst *> Calls) {
  for (CallInst *Call : Calls)
    Call->eraseFromParent();
  return !Calls.empty();
}

bool onsoc::dropStackBurners(Function &F, const Secrecy &S) {
  SmallVector<CallInst *> Burns = burnsIn(F);
  const size_t Calls = count_if(instructions(F), [](const Instruction &I) {
    return isRealCall(I) && !isa<IntrinsicInst>(I);
  });
  // The burner may be meant for what other callees have left.
  if (!Burns.empty() && Calls > Burns.size()) {
    const auto Crossings = SecretLiveness(F, S).liveAcrossCalls();
    erase_if(Burns, [&](CallInst *Call) { return !Crossings.contains(Call); });
  }
  return eraseAll(Burns);
}

bool onsoc::dropAllStackBurners(Function &F) { return eraseAll(burnsIn(F)); }
