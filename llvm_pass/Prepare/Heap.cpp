//===- Heap.cpp - Short-lived allocations become locals -------------------===//

#include "llvm_pass/Prepare/Heap.h"
#include "llvm_pass/IR/Bound.h"
#include "llvm_pass/IR/Overflow.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace onsoc;

static constexpr uint64_t LargestAllocation = 16384;
static constexpr unsigned LargestHelper = 1000, MostRounds = 8;

static bool callsLibrary(const Value &V, StringRef Name, unsigned Arguments) {
  const auto *Call = dyn_cast<CallInst>(&V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() && Callee->getName() == Name &&
         Call->arg_size() == Arguments;
}

static bool isFree(const Value &V) { return callsLibrary(V, "free", 1); }

/// 0 unless \p I allocates a number of bytes that is constant and small.
static uint64_t bytesAllocatedBy(const Instruction &I) {
  if (!callsLibrary(I, "malloc", 1) && !callsLibrary(I, "calloc", 2))
    return 0;
  uint64_t Bytes = 1;
  for (const Value *Factor : cast<CallInst>(I).args()) {
    const auto *Known = dyn_cast<ConstantInt>(Factor);
    Bytes = SaturatingMultiply(Bytes, Known ? Known->getLimitedValue() : 0);
  }
  return Bytes <= LargestAllocation && I.getType()->isPointerTy() ? Bytes : 0;
}

/// Whether \p I makes an integer of an address just to take a distance.
static bool isSubtractedOnly(const Instruction &I) {
  return isa<PtrToIntInst>(I) && all_of(I.users(), [](const User *By) {
           return Operator::getOpcode(By) == Instruction::Sub &&
                  all_of(By->operands(), IsaPred<PtrToIntInst>);
         });
}

/// Whether \p Allocation is only read, written and freed, here and in the
/// templates that get it. In a loop it must not meet the one before it.
static bool staysPrivate(Instruction &Allocation) {
  SmallSetVector<Value *, 16> Addresses;
  Addresses.insert(&Allocation);
  for (size_t Next = 0; Next < Addresses.size(); ++Next)
    for (Use &U : Addresses[Next]->uses()) {
      auto *By = cast<Instruction>(U.getUser());
      const auto *Call = dyn_cast<CallBase>(By);
      if (Function *Callee = Call ? Call->getCalledFunction() : nullptr;
          Callee && isTemplate(*Callee) && !Callee->isVarArg())
        Addresses.insert(Callee->getArg(U.getOperandNo()));
      else if (isa<GetElementPtrInst>(By) ||
               (isa<PHINode>(By) &&
                (By->getFunction() != Allocation.getFunction() ||
                 getUnderlyingObjectAggressive(By) == &Allocation)))
        Addresses.insert(By);
      else if (!isa<LoadInst, ICmpInst, MemIntrinsic>(By) &&
               !(isa<StoreInst>(By) && U.getOperandNo() == 1) &&
               !(isFree(*By) && U.get() == &Allocation) &&
               !BoundedLength::match(*By) && !isSubtractedOnly(*By))
        return false;
    }
  return true;
}

static void makeLocal(Instruction &Allocation) {
  const uint64_t Bytes = bytesAllocatedBy(Allocation);
  IRBuilder<> B(&Allocation.getFunction()->getEntryBlock().front());
  AllocaInst *Local = B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Bytes));
  Local->setAlignment(Align(2 * Local->getDataLayout().getPointerSize()));
  if (callsLibrary(Allocation, "calloc", 2))
    IRBuilder<>(&Allocation)
        .CreateMemSet(Local, B.getInt8(0), Bytes, Local->getAlign());
  for (User *By : make_early_inc_range(Allocation.users()))
    if (isFree(*By))
      cast<Instruction>(By)->eraseFromParent();
  Allocation.replaceAllUsesWith(Local);
  Allocation.eraseFromParent();
}

/// The calls that allocate for \p F, or that get a local in which it keeps an
/// allocation, or that may free one.
static SmallVector<CallBase *> callsInTheWay(Function &F) {
  SmallPtrSet<const Value *, 4> Holders;
  for (Instruction &I : instructions(F))
    if (bytesAllocatedBy(I))
      for (User *By : I.users())
        if (auto *Store = dyn_cast<StoreInst>(By);
            Store && Store->getValueOperand() == &I)
          Holders.insert(getUnderlyingObject(Store->getPointerOperand()));

  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Callee || !isTemplate(*Callee) || Callee == &F ||
        Callee->getInstructionCount() > LargestHelper)
      continue;
    auto NeedsInlining = [&](Value *Passed) {
      const auto *Object = dyn_cast<Instruction>(getUnderlyingObject(Passed));
      return Object && (Holders.contains(Object) ||
                        (bytesAllocatedBy(*Object) &&
                         any_of(instructions(*Callee), isFree)));
    };
    if ((any_of(instructions(*Callee), bytesAllocatedBy) ||
         any_of(Call->args(), NeedsInlining)) &&
        isInlineViable(*Callee).isSuccess())
      Calls.push_back(Call);
  }
  return Calls;
}

void onsoc::moveHeapToStack(Function &Template, FunctionAnalysisManager &FAM) {
  for (unsigned Round = 0; Round < MostRounds; ++Round) {
    const SmallVector<CallBase *> Calls = callsInTheWay(Template);
    for (CallBase *Call : Calls) {
      InlineFunctionInfo Info;
      InlineFunction(*Call, Info);
    }
    if (none_of(instructions(Template), bytesAllocatedBy))
      return;
    FAM.invalidate(Template, PreservedAnalyses::none());
    SROAPass(SROAOptions::PreserveCFG).run(Template, FAM);
    SmallVector<Instruction *> Private;
    for (Instruction &I : instructions(Template))
      if (bytesAllocatedBy(I) && staysPrivate(I))
        Private.push_back(&I);
    for (Instruction *Allocation : Private)
      makeLocal(*Allocation);
    if (Calls.empty() && Round > 0)
      break;
  }
}
