//===- Assembly.cpp - Values through inline assembly ----------------------===//

#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;
using namespace onsoc;

namespace {

/// Cuts a value of any type into what fits a register, and joins it again.
struct Splitter {
  IRBuilderBase &B;
  const TargetHooks &T;
  StringRef Text;
  std::optional<Marker> Tag;
  const DataLayout &DL = B.GetInsertBlock()->getDataLayout();

  Value *passRegister(Value *V, StringRef Constraint) {
    // Where a value starts or stops being secret matters; a pointer's kind does
    // not change.
    const bool StaysPut = Tag && !isPointerMarker(*Tag);
    auto *Assembly =
        InlineAsm::get(FunctionType::get(V->getType(), V->getType(), false),
                       Text, ("=" + Constraint + ",0").str(), StaysPut);
    CallInst *Call = B.CreateCall(Assembly, V);
    Call->setDoesNotThrow();
    if (!StaysPut)
      Call->setDoesNotAccessMemory();
    if (Tag)
      tagAsMark(*Call, *Tag);
    return Call;
  }

  Value *passInteger(Value *V) {
    const unsigned Bits = V->getType()->getIntegerBitWidth();
    // A mark applies to a whole register, so nothing else may be left in it.
    const unsigned Step = !Tag && Bits <= 32 ? 32 : DL.getPointerSizeInBits();
    Value *Result = nullptr;
    for (unsigned Low = 0; Low < Bits; Low += Step) {
      Value *Word = B.CreateZExtOrTrunc(Low ? B.CreateLShr(V, Low) : V,
                                        B.getIntNTy(Step));
      Word = B.CreateZExtOrTrunc(passRegister(Word, "r"), V->getType());
      Result = Low ? B.CreateOr(Result, B.CreateShl(Word, Low)) : Word;
    }
    return Result;
  }

  Value *passVector(Value *V, unsigned Bytes, unsigned RegisterBytes) {
    const unsigned Lanes = RegisterBytes / 4;
    Value *Words =
        B.CreateBitCast(V, FixedVectorType::get(B.getInt32Ty(), Bytes / 4));
    SmallVector<Value *> Parts;
    for (unsigned First = 0; First < Bytes / 4; First += Lanes)
      Parts.push_back(
          passRegister(Bytes == RegisterBytes
                           ? Words
                           : B.CreateShuffleVector(
                                 Words, createSequentialMask(First, Lanes, 0)),
                       T.vectorConstraint(RegisterBytes)));
    return B.CreateBitCast(Parts.size() > 1 ? concatenateVectors(B, Parts)
                                            : Parts[0],
                           V->getType());
  }

  Value *pass(Value *V) {
    Type *Ty = V->getType();
    if (Ty->isPointerTy())
      return passRegister(V, "r");
    if (Ty->isAggregateType()) {
      Value *Result = PoisonValue::get(Ty);
      for (unsigned Index :
           seq<unsigned>(Ty->isArrayTy() ? Ty->getArrayNumElements()
                                         : Ty->getStructNumElements()))
        Result = B.CreateInsertValue(
            Result, pass(B.CreateExtractValue(V, Index)), Index);
      return Result;
    }
    const unsigned Bits = DL.getTypeSizeInBits(Ty);
    for (unsigned Bytes : {64, 32, 16})
      if (Ty->isVectorTy() && Bits % (8 * Bytes) == 0 &&
          !T.vectorConstraint(Bytes).empty())
        return passVector(V, Bits / 8, Bytes);
    return B.CreateBitCast(passInteger(B.CreateBitCast(V, B.getIntNTy(Bits))),
                           Ty);
  }
};

} // namespace

Value *onsoc::hideFromOptimiser(IRBuilderBase &B, const TargetHooks &T,
                                Value *V) {
  return Splitter{B, T, "", std::nullopt}.pass(V);
}

Value *onsoc::passThroughAssembly(IRBuilderBase &B, const TargetHooks &T,
                                  Value *V, StringRef Text, Marker Tag) {
  return Splitter{B, T, Text, Tag}.pass(V);
}
