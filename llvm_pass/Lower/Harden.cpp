//===- Harden.cpp - Keeping the back end from adding leaks ----------------===//

#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace onsoc;

/// Replaces each instruction for which \p Rewrite returns a value.
static void rewriteEach(
    Function &F,
    function_ref<Value *(IRBuilderBase &, Instruction &, const Secrecy &)>
        Rewrite) {
  const Secrecy S(F);
  SmallVector<std::pair<Instruction *, WeakTrackingVH>> Replacements;
  for (Instruction &I : instructions(F)) {
    IRBuilder<> B(&I);
    if (Value *New = Rewrite(B, I, S))
      Replacements.emplace_back(&I, New);
  }
  for (auto &[Old, New] : Replacements) {
    Old->replaceAllUsesWith(New);
    Old->eraseFromParent();
  }
}

/// All ones where \p Condition holds. The back end would make a select, and
/// from that perhaps a branch or a masked load, of a mask that it recognised.
static Value *maskOf(IRBuilderBase &B, const TargetHooks &T, Value *Condition,
                     Type *Ty) {
  if (Condition->getType()->isVectorTy())
    return hideFromOptimiser(B, T, B.CreateSExt(Condition, Ty));
  Value *Mask = B.CreateSExtOrTrunc(
      hideFromOptimiser(B, T, B.CreateSExt(Condition, B.getInt32Ty())),
      Ty->getScalarType());
  auto *Vector = dyn_cast<VectorType>(Ty);
  return Vector ? B.CreateVectorSplat(Vector->getElementCount(), Mask) : Mask;
}

static Value *selectByMask(IRBuilderBase &B, const TargetHooks &T,
                           Value *Condition, Value *IfTrue, Value *IfFalse) {
  Type *Ty = IfTrue->getType();
  // Arithmetic would hide from the verifier what the pointers lead to.
  if (Ty->isPtrOrPtrVectorTy() || Ty->isAggregateType())
    return nullptr;
  Type *Bits = Ty->getWithNewType(B.getIntNTy(Ty->getScalarSizeInBits()));
  Value *Mask = maskOf(B, T, Condition, Bits);
  auto BitsOf = [&](Value *V) {
    return B.CreateBitCast(isGuaranteedNotToBePoison(V) ? V : B.CreateFreeze(V),
                           Bits);
  };
  Value *False = BitsOf(IfFalse);
  Value *Difference = B.CreateXor(BitsOf(IfTrue), False);
  return B.CreateBitCast(B.CreateXor(B.CreateAnd(Difference, Mask), False), Ty);
}

static Value *avoidBranch(IRBuilderBase &B, const TargetHooks &T,
                          Instruction &I) {
  Value *Condition = I.getOperand(0);
  if (isa<SelectInst>(I))
    return selectByMask(B, T, Condition, I.getOperand(1), I.getOperand(2));
  if (isa<SExtInst>(I))
    return maskOf(B, T, Condition, I.getType());
  if (I.getType()->isVectorTy())
    return B.CreateAnd(maskOf(B, T, Condition, I.getType()), 1);
  return B.CreateZExtOrTrunc(
      hideFromOptimiser(B, T, B.CreateZExt(Condition, B.getInt32Ty())),
      I.getType());
}

/// An undefined value is whatever its register held, which may be a secret.
static void defineUndefinedInputs(Function &F) {
  for (Instruction &I : instructions(F))
    if (isa<PHINode, SelectInst, FreezeInst, StoreInst, ReturnInst,
            InsertValueInst>(I) ||
        isRealCall(I))
      for (Use &Input : I.operands())
        if (isa<UndefValue>(Input))
          Input = Constant::getNullValue(Input->getType());
}

/// Without a trap, the verifier would follow the code into the next block.
static void trapWhereUnreachable(Function &F) {
  for (BasicBlock &BB : F)
    if (auto *End = dyn_cast<UnreachableInst>(BB.getTerminator()))
      if (Instruction *Last = End->getPrevNode();
          Last && !isa<IntrinsicInst>(Last))
        IRBuilder<>(End).CreateIntrinsic(Intrinsic::trap, {});
}

/// A call through the PLT may reach the lazy binder, which saves registers.
static void bindCallsLocally(Function &F) {
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Callee || !isAnnotated(*Callee))
      continue;
    if (Callee->hasExactDefinition())
      Callee->setDSOLocal(true);
    else if (Callee->hasDefaultVisibility() &&
             Signature::of(*Callee).hasSecretsInRegisters())
      Callee->setVisibility(GlobalValue::ProtectedVisibility);
  }
}

static void setAttributes(Function &F, const TargetHooks &T) {
  T.tune(F);
  F.addFnAttr("nooutline");
  F.addFnAttr("no-jump-tables", "true");
  F.addFnAttr("disable-tail-calls", "true");
  // Otherwise the rest of a narrow result's register is left as it was.
  if (F.getReturnType()->isIntegerTy() &&
      F.getReturnType()->getIntegerBitWidth() < 32 &&
      !F.hasRetAttribute(Attribute::SExt))
    F.addRetAttr(Attribute::ZExt);
}

/// The back end may select between two addresses, and then load once.
static bool selectsBetweenLoads(const SelectInst &Select) {
  return all_of(drop_begin(Select.operands()), [](const Value *V) {
    while (isa<CastInst, FreezeInst>(V))
      V = cast<Instruction>(V)->getOperand(0);
    return isa<LoadInst>(V);
  });
}

/// Any value of a copy may be secret, or a length that the verifier must
/// follow. A conditional move serves both, where the CPU has one.
static Value *keepConditionalMove(IRBuilderBase &B, const TargetHooks &T,
                                  SelectInst &Select) {
  if (Select.getCondition()->getType()->isVectorTy())
    return nullptr;
  if (!Select.getType()->isIntOrPtrTy())
    return avoidBranch(B, T, Select);
  if (selectsBetweenLoads(Select))
    Select.setTrueValue(hideFromOptimiser(B, T, Select.getTrueValue()));
  Select.setMetadata(LLVMContext::MD_prof, nullptr);
  Select.setMetadata(LLVMContext::MD_unpredictable,
                     MDNode::get(B.getContext(), {}));
  return nullptr;
}

static bool choosesByBit(const Instruction &I, const TargetHooks &T) {
  return isa<SelectInst, SExtInst, ZExtInst>(I) &&
         I.getOperand(0)->getType()->isIntOrIntVectorTy(1) &&
         !I.getType()->isScalableTy() &&
         (T.masksLoads() || !T.hasConditionalMove() ||
          !I.getOperand(0)->getType()->isVectorTy());
}

static void hardenEveryValue(Function &F, const TargetHooks &T) {
  rewriteEach(F, [&](IRBuilderBase &B, Instruction &I, const Secrecy &) {
    return accessLaneInRegisters(B, T, I);
  });
  rewriteEach(F, [&](IRBuilderBase &B, Instruction &I, const Secrecy &) {
    return expandIntegerOperation(B, T, I);
  });
  rewriteEach(F, [&](IRBuilderBase &B, Instruction &I, const Secrecy &) {
    if (!T.hasConditionalMove())
      return choosesByBit(I, T) ? avoidBranch(B, T, I) : nullptr;
    auto *Select = dyn_cast<SelectInst>(&I);
    return Select ? keepConditionalMove(B, T, *Select) : nullptr;
  });
}

static void hardenSecrets(Function &F, const TargetHooks &T) {
  rewriteEach(F, [&](IRBuilderBase &B, Instruction &I, const Secrecy &S) {
    return S.isSecret(&I) ? accessLaneInRegisters(B, T, I) : nullptr;
  });
  rewriteEach(F, [&](IRBuilderBase &B, Instruction &I, const Secrecy &S) {
    return S.isSecret(&I) ? expandIntegerOperation(B, T, I) : nullptr;
  });
  rewriteEach(F, [&](IRBuilderBase &B, Instruction &I, const Secrecy &S) {
    return choosesByBit(I, T) && S.isSecret(I.getOperand(0))
               ? avoidBranch(B, T, I)
               : nullptr;
  });
}

void onsoc::harden(Function &F, const TargetHooks &T) {
  defineUndefinedInputs(F);
  if (isCopy(F))
    hardenEveryValue(F, T);
  else
    hardenSecrets(F, T);
  trapWhereUnreachable(F);
  bindCallsLocally(F);
  setAttributes(F, T);
}
