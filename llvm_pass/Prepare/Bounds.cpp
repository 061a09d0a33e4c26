//===- Bounds.cpp - Which stores need their limits checked ----------------===//

#include "llvm_pass/Prepare/Bounds.h"
#include "llvm_pass/IR/Bound.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace onsoc;

namespace {

/// An address, as some steps from the start of an array.
struct Element {
  Value *Array = nullptr;
  uint64_t ArrayBytes = 0;
  SmallVector<GetElementPtrInst *, 2> Steps;
};

} // namespace

/// The size of the array that \p Step stays in; 0 if it does not say. An array
/// of one element may stand for a flexible member.
static uint64_t arrayBytesOf(const GetElementPtrInst &Step) {
  const auto *Array = dyn_cast<ArrayType>(Step.getSourceElementType());
  const auto *First = dyn_cast<ConstantInt>(Step.getOperand(1));
  if (!Array || Array->getNumElements() < 2 || !First || !First->isZero())
    return 0;
  return Step.getDataLayout().getTypeAllocSize(Step.getSourceElementType());
}

/// Of nested arrays this takes the outermost, as code often treats them as one.
static Element elementAt(Value *Address) {
  Element Found;
  SmallVector<GetElementPtrInst *, 2> Steps;
  while (auto *Step = dyn_cast<GetElementPtrInst>(Address)) {
    Steps.push_back(Step);
    Address = Step->getPointerOperand();
    if (const uint64_t Bytes = arrayBytesOf(*Step))
      Found = {Address, Bytes, Steps};
  }
  if (auto *Local = dyn_cast<AllocaInst>(Address); Local && !Found.Array)
    if (const auto Bytes = Local->getAllocationSize(Local->getDataLayout()))
      Found = {Local, Bytes->getFixedValue(), Steps};
  return Found;
}

static bool isConstant(const Element &At) {
  return all_of(At.Steps,
                std::mem_fn(&GetElementPtrInst::hasAllConstantIndices));
}

static Value *offsetOf(IRBuilderBase &B, const Element &At) {
  const DataLayout &DL = B.GetInsertBlock()->getDataLayout();
  Value *Sum = ConstantInt::get(DL.getIndexType(At.Array->getType()), 0);
  for (GetElementPtrInst *Step : At.Steps)
    Sum = B.CreateAdd(emitGEPOffset(&B, DL, Step), Sum);
  return Sum;
}

static bool isAtMost(ScalarEvolution &SE, const SCEV *Number, uint64_t Last) {
  return SE.getUnsignedRangeMax(Number).ule(Last);
}

/// Bounds the address in \p Address, at which \p Bytes are written.
static void boundStore(Use &Address, uint64_t Bytes) {
  const Element At = elementAt(Address);
  if (!At.Array || isConstant(At) || Bytes > At.ArrayBytes)
    return;
  IRBuilder<> B(cast<Instruction>(Address.getUser()));
  Address.set(B.CreateInBoundsPtrAdd(
      At.Array,
      BoundedOffset::create(B, offsetOf(B, At), At.ArrayBytes - Bytes)));
}

static void boundBlock(MemIntrinsic &Operation) {
  if (auto *Length = dyn_cast<ConstantInt>(Operation.getLength()))
    return boundStore(Operation.getRawDestUse(), Length->getZExtValue());
  const Element At = elementAt(Operation.getRawDest());
  if (!At.Array || BoundedLength::match(*Operation.getLength()))
    return;
  IRBuilder<> B(&Operation);
  Value *Offset = offsetOf(B, At);
  Operation.setLength(B.CreateZExtOrTrunc(
      BoundedLength::create(
          B, B.CreateZExtOrTrunc(Operation.getLength(), Offset->getType()),
          At.Array, Offset, At.ArrayBytes),
      Operation.getLength()->getType()));
}

void onsoc::boundStores(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Store = dyn_cast<StoreInst>(&I))
      boundStore(Store->getOperandUse(StoreInst::getPointerOperandIndex()),
                 F.getDataLayout().getTypeStoreSize(
                     Store->getValueOperand()->getType()));
    else if (auto *Operation = dyn_cast<MemIntrinsic>(&I))
      boundBlock(*Operation);
}

static void replace(CallInst &Call, Value *By) {
  Call.replaceAllUsesWith(By);
  Call.eraseFromParent();
}

PreservedAnalyses FoldBoundsPass::run(Function &F,
                                      FunctionAnalysisManager &FAM) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (const auto Bound = BoundedOffset::match(I)) {
      auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
      if (!isAtMost(SE, SE.getSCEV(Bound->Offset), Bound->Last))
        continue;
      SE.forgetValue(Bound->Call);
      replace(*Bound->Call, Bound->Offset);
      Changed = true;
    } else if (const auto Block = BoundedLength::match(I)) {
      auto *Length = dyn_cast<ConstantInt>(Block->Length);
      if (!Length || Length->getValue().ugt(Block->Size))
        continue;
      IRBuilder<> B(&I);
      for (User *U : I.users())
        if (auto *Operation = dyn_cast<MemIntrinsic>(U);
            Operation && !isa<Constant>(Block->Offset))
          Operation->setDest(B.CreateInBoundsPtrAdd(
              Block->Array,
              BoundedOffset::create(B, Block->Offset,
                                    Block->Size - Length->getZExtValue())));
      replace(*Block->Call, Length);
      Changed = true;
    }
  }
  if (!Changed)
    return PreservedAnalyses::all();
  PreservedAnalyses Kept;
  Kept.preserveSet<CFGAnalyses>();
  return Kept;
}
