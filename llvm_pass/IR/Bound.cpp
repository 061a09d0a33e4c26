//===- Bound.cpp - The limits of an access to an array --------------------===//

#include "llvm_pass/IR/Bound.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace onsoc;

static constexpr StringLiteral StoreName = "onsoc.bounded.store",
                               LoadName = "onsoc.bounded.load",
                               LengthName = "onsoc.bounded.length";

/// The optimiser may drop such a call, but not move it before a condition.
static Value *createCall(IRBuilderBase &B, StringRef Name,
                         SmallVector<Value *, 4> Arguments, uint64_t Limit) {
  Arguments.push_back(B.getInt64(Limit));
  auto *Ty = FunctionType::get(
      Arguments.front()->getType(),
      map_to_vector(Arguments, [](Value *V) { return V->getType(); }),
      /*isVarArg=*/false);
  Module &M = *B.GetInsertBlock()->getModule();
  auto *Callee = cast<Function>(M.getOrInsertFunction(Name, Ty).getCallee());
  Callee->setDoesNotAccessMemory();
  Callee->setDoesNotThrow();
  Callee->setWillReturn();
  CallInst *Call = B.CreateCall(Callee, Arguments);
  // Merging two calls would make a variable of the limit.
  Call->setCannotMerge();
  return Call;
}

static CallInst *asCallTo(Value &V, StringRef Name) {
  auto *Call = dyn_cast<CallInst>(&V);
  return Call && Call->getCalledFunction() &&
                 Call->getCalledFunction()->getName() == Name
             ? Call
             : nullptr;
}

static uint64_t limitOf(const CallInst &Call) {
  return cast<ConstantInt>(Call.getArgOperand(Call.arg_size() - 1))
      ->getZExtValue();
}

Value *BoundedOffset::create(IRBuilderBase &B, Value *Offset, uint64_t Last,
                             bool IsForLoad) {
  return createCall(B, IsForLoad ? LoadName : StoreName, {Offset}, Last);
}

std::optional<BoundedOffset> BoundedOffset::match(Value &V) {
  CallInst *Load = asCallTo(V, LoadName);
  CallInst *Call = Load ? Load : asCallTo(V, StoreName);
  if (!Call)
    return std::nullopt;
  return BoundedOffset{Call, Call->getArgOperand(0), limitOf(*Call),
                       Load != nullptr};
}

Value *BoundedLength::create(IRBuilderBase &B, Value *Length, Value *Array,
                             Value *Offset, uint64_t Size) {
  return createCall(B, LengthName, {Length, Array, Offset}, Size);
}

std::optional<BoundedLength> BoundedLength::match(Value &V) {
  CallInst *Call = asCallTo(V, LengthName);
  if (!Call)
    return std::nullopt;
  return BoundedLength{Call, Call->getArgOperand(0), Call->getArgOperand(1),
                       Call->getArgOperand(2), limitOf(*Call)};
}
