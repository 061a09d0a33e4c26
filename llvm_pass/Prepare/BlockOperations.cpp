//===- BlockOperations.cpp - memcpy and memset, inline --------------------===//
//
// The C library's routines are not confined, and a call to one would also put
// any live secret in reach of its pushes.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Analysis/SecretLiveness.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Variable.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"

using namespace llvm;
using namespace onsoc;

/// Between two buffers, more than this is copied by a loop.
static constexpr uint64_t LongestUnrolledCopy = 256;

static bool recognise(CallInst &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || isAnnotated(*Callee) || Callee == Call.getFunction())
    return false;
  StringRef Name = Callee->getName();
  const bool IsChecked = Name.consume_front("__") && Name.consume_back("_chk");
  if ((Name != "memcpy" && Name != "memmove" && Name != "memset") ||
      Call.arg_size() != (IsChecked ? 4U : 3U))
    return false;
  Value *To = Call.getArgOperand(0), *From = Call.getArgOperand(1),
        *Size = Call.getArgOperand(2);
  if (To->getType() != Call.getType() || !To->getType()->isPointerTy() ||
      From->getType()->isIntegerTy() != (Name == "memset") ||
      !Size->getType()->isIntegerTy())
    return false;

  IRBuilder<> B(&Call);
  if (IsChecked) {
    Value *Overflows = B.CreateICmpUGT(Size, Call.getArgOperand(3));
    B.SetInsertPoint(
        SplitBlockAndInsertIfThen(Overflows, &Call, /*Unreachable=*/true));
    B.CreateIntrinsic(Intrinsic::trap, {});
    B.SetInsertPoint(&Call);
  }
  if (Name == "memset")
    B.CreateMemSet(To, B.CreateTrunc(From, B.getInt8Ty()), Size, Align(1));
  else if (Name == "memcpy")
    B.CreateMemCpy(To, Align(1), From, Align(1), Size);
  else
    B.CreateMemMove(To, Align(1), From, Align(1), Size);
  Call.replaceAllUsesWith(To);
  Call.eraseFromParent();
  return true;
}

bool onsoc::recogniseBlockOperations(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I))
      Calls.push_back(Call);
  return count_if(Calls, [](CallInst *Call) { return recognise(*Call); });
}

/// The operations that cannot be left to the back end or the library.
static SmallVector<MemIntrinsic *> operationsToExpand(Function &F,
                                                      const Secrecy &S) {
  SmallVector<MemIntrinsic *> All, Chosen;
  for (Instruction &I : instructions(F))
    if (auto *Operation = dyn_cast<MemIntrinsic>(&I))
      All.push_back(Operation);
  auto InvolvesSecret = [&](const Value *Argument) {
    return S.isSecret(Argument) || S.readsSecret(Argument);
  };
  copy_if(All, std::back_inserter(Chosen), [&](MemIntrinsic *Operation) {
    auto *Copy = dyn_cast<MemTransferInst>(Operation);
    return S.leadsToSecretLocal(Operation->getRawDest()) ||
           S.isSecret(Operation->getRawDest()) ||
           S.isSecret(Operation->getLength()) ||
           (Copy ? InvolvesSecret(Copy->getRawSource())
                 : S.isSecret(cast<MemSetInst>(Operation)->getValue()));
  });
  if (Chosen.empty() && !All.empty()) {
    const auto Crossings = SecretLiveness(F, S).liveAcrossCalls();
    copy_if(All, std::back_inserter(Chosen),
            [&](MemIntrinsic *I) { return Crossings.contains(I); });
  }
  return Chosen;
}

/// The scalar or vector that starts at \p Offset in \p Ty, and in \p Room the
/// bytes that are left of the array around it. Null if none starts there.
static Type *fieldAt(Type *Ty, uint64_t Offset, const DataLayout &DL,
                     uint64_t &Room) {
  while (Ty->isAggregateType()) {
    if (Offset >= DL.getTypeAllocSize(Ty))
      return nullptr;
    if (auto *Struct = dyn_cast<StructType>(Ty)) {
      const StructLayout *Layout = DL.getStructLayout(Struct);
      const unsigned Index = Layout->getElementContainingOffset(Offset);
      Offset -= Layout->getElementOffset(Index);
      Ty = Struct->getElementType(Index);
      Room = DL.getTypeAllocSize(Ty);
    } else {
      Room = DL.getTypeAllocSize(Ty) - Offset;
      Ty = Ty->getArrayElementType();
      Offset %= DL.getTypeAllocSize(Ty);
    }
  }
  return Offset == 0 && DL.typeSizeEqualsStoreSize(Ty) ? Ty : nullptr;
}

/// The local that \p Pointer leads into, if any, and the constant part of the
/// offset.
static std::pair<AllocaInst *, int64_t> positionInLocal(Value *Pointer,
                                                        const DataLayout &DL) {
  for (int64_t Total = 0;; Pointer = cast<User>(Pointer)->getOperand(0)) {
    int64_t Offset = 0;
    Pointer = GetPointerBaseWithConstantOffset(Pointer, Offset, DL);
    Total += Offset;
    if (!markerOf(*Pointer) && !isa<GetElementPtrInst>(Pointer))
      return {dyn_cast<AllocaInst>(Pointer), Total};
  }
}

/// The bytes from \p Pointer plus \p Done to the next edge of a secret field,
/// if a marker gives the layout there.
static std::optional<uint64_t> roomInMarkedStruct(Value *Pointer,
                                                  uint64_t Done) {
  std::optional<uint64_t> Room;
  int64_t Offset = Done;
  for (; Pointer; Pointer = stepBack(*Pointer, Offset))
    if (markerOf(*Pointer))
      for (const ByteRange &Field : rangesOf(*cast<CallInst>(Pointer)))
        for (const int64_t Edge : {Field.Begin, Field.End})
          if (Edge > Offset)
            Room =
                std::min<uint64_t>(Room.value_or(Edge - Offset), Edge - Offset);
  return Room;
}

/// The type in which to move the next bytes. It follows the fields of a local,
/// so that each becomes one value of its own type.
static Type *chunkAt(MemIntrinsic &Operation, uint64_t Done, uint64_t Left) {
  const DataLayout &DL = Operation.getDataLayout();
  uint64_t Widest = DL.getPointerSize();
  for (Value *Argument : Operation.args())
    Left = std::min(Left, roomInMarkedStruct(Argument, Done).value_or(Left));
  for (Value *Pointer :
       {Operation.getArgOperand(0), Operation.getArgOperand(1)}) {
    if (!Pointer->getType()->isPointerTy())
      continue;
    auto [Local, Start] = positionInLocal(Pointer, DL);
    if (!Local)
      continue;
    uint64_t Room = Left;
    Type *Field = fieldAt(Local->getAllocatedType(), Start + Done, DL, Room);
    const uint64_t Size = Field ? DL.getTypeStoreSize(Field) : 0;
    if (Size >= 4 && Size <= Left)
      return Field;
    Widest = std::clamp<uint64_t>(Room, 1, 4);
  }
  return IntegerType::get(Operation.getContext(),
                          8 * bit_floor(std::min(Left, Widest)));
}

static Value *splat(IRBuilderBase &B, Value *Byte, Type *Ty, uint64_t Size) {
  if (auto *Constant = dyn_cast<ConstantInt>(Byte);
      Constant && Constant->isZero())
    return Constant::getNullValue(Ty);
  if (Ty->isVectorTy())
    return B.CreateBitCast(B.CreateVectorSplat(Size, Byte), Ty);
  Value *Ones = B.getInt(APInt::getSplat(8 * Size, APInt(8, 1)));
  return B.CreateBitOrPointerCast(
      B.CreateMul(B.CreateZExt(Byte, Ones->getType()), Ones), Ty);
}

void onsoc::expandToAccesses(MemIntrinsic &Operation, uint64_t Length,
                             const Secrecy &S) {
  const DataLayout &DL = Operation.getDataLayout();
  IRBuilder<> B(&Operation);
  auto *Copy = dyn_cast<MemTransferInst>(&Operation);
  auto At = [&](Value *Base, uint64_t Offset) {
    return B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Base, Offset);
  };
  auto IsVolatile = [&](Value *Pointer) {
    return Operation.isVolatile() &&
           (!S.leadsToSecretLocal(Pointer) || S.leadsToLentLocal(Pointer));
  };
  SmallVector<std::pair<Value *, uint64_t>> Pending;
  auto Flush = [&] {
    for (auto [Chunk, Offset] : std::exchange(Pending, {}))
      B.CreateAlignedStore(
           Chunk, At(Operation.getRawDest(), Offset),
           commonAlignment(Operation.getDestAlign().valueOrOne(), Offset),
           IsVolatile(Operation.getRawDest()))
          ->setMetadata(FieldMetadata, Operation.getMetadata(FieldMetadata));
  };

  for (uint64_t Done = 0; Done < Length;) {
    Type *Ty = chunkAt(Operation, Done, Length - Done);
    const uint64_t Size = DL.getTypeStoreSize(Ty);
    Pending.emplace_back(
        Copy ? B.CreateAlignedLoad(
                   Ty, At(Copy->getRawSource(), Done),
                   commonAlignment(Copy->getSourceAlign().valueOrOne(), Done),
                   IsVolatile(Copy->getRawSource()))
             : splat(B, cast<MemSetInst>(Operation).getValue(), Ty, Size),
        Done);
    Done += Size;
    // The two sides of a memmove may overlap, so it reads everything first.
    if (!isa<MemMoveInst>(Operation))
      Flush();
  }
  Flush();
  Operation.eraseFromParent();
}

bool onsoc::expandShortBlockOperations(Function &F, const Secrecy &S) {
  bool Changed = false;
  for (MemIntrinsic *Operation : operationsToExpand(F, S)) {
    const bool HasFields = any_of(Operation->args(), [&](Value *Argument) {
      return S.leadsToSecretLocal(Argument) || roomInMarkedStruct(Argument, 0);
    });
    auto *Length = dyn_cast<ConstantInt>(Operation->getLength());
    if (Length && Length->getValue().ule(HasFields ? LargestSplitLocal
                                                   : LongestUnrolledCopy)) {
      expandToAccesses(*Operation, Length->getZExtValue(), S);
      Changed = true;
    }
  }
  return Changed;
}

bool onsoc::expandLongBlockOperations(Function &F, const Secrecy &S,
                                      FunctionAnalysisManager &FAM) {
  const TargetTransformInfo &TTI = FAM.getResult<TargetIRAnalysis>(F);
  bool Changed = false;
  for (MemIntrinsic *Operation : operationsToExpand(F, S)) {
    BasicBlock *Before = Operation->getParent();
    if (auto *Copy = dyn_cast<MemCpyInst>(Operation))
      expandMemCpyAsLoop(Copy, TTI);
    else if (auto *Fill = dyn_cast<MemSetInst>(Operation))
      expandMemSetAsLoop(Fill);
    else if (!expandMemMoveAsLoop(cast<MemMoveInst>(Operation), TTI))
      continue;
    // The new blocks lie between the two halves of the old one.
    for (BasicBlock &BB : make_range(Before->getIterator(),
                                     Operation->getParent()->getIterator()))
      for (Instruction &I : BB)
        if (!I.getDebugLoc())
          I.setDebugLoc(Operation->getDebugLoc());
    Operation->eraseFromParent();
    Changed = true;
  }
  return Changed;
}
