//===- Lanes.cpp - Lanes of vectors, in registers -------------------------===//
//
// The back end reaches a lane at a run-time index by way of the stack.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace onsoc;

static Value *selectLane(IRBuilderBase &B, Value *Vector, Value *Index) {
  if (isa<ConstantInt>(Index))
    return B.CreateExtractElement(Vector, Index);
  Value *Result = B.CreateExtractElement(Vector, uint64_t{0});
  for (unsigned Lane :
       seq(1U, cast<FixedVectorType>(Vector->getType())->getNumElements()))
    Result = B.CreateSelect(
        B.CreateICmpEQ(Index, ConstantInt::get(Index->getType(), Lane)),
        B.CreateExtractElement(Vector, Lane), Result);
  return Result;
}

static Value *extractInRegisters(IRBuilderBase &B, const TargetHooks &T,
                                 ExtractElementInst &Extract) {
  Value *Vector = Extract.getVectorOperand();
  Type *Ty = Extract.getType();
  if (isa<ConstantInt>(Extract.getIndexOperand()) &&
      (!Ty->isIntegerTy(8) || T.hasByteLanes()))
    return nullptr;
  Value *Index = B.CreateZExtOrTrunc(Extract.getIndexOperand(), B.getInt32Ty());
  const unsigned Bits = Vector->getType()->getPrimitiveSizeInBits();
  if ((!Ty->isIntegerTy(8) && !Ty->isIntegerTy(16)) || Bits % 32)
    return selectLane(B, Vector, Index);

  Value *Bit = B.CreateMul(Index, B.getInt32(Ty->getIntegerBitWidth()));
  Value *Words =
      B.CreateBitCast(Vector, FixedVectorType::get(B.getInt32Ty(), Bits / 32));
  Value *Word =
      hideFromOptimiser(B, T, selectLane(B, Words, B.CreateLShr(Bit, 5)));
  return B.CreateTrunc(B.CreateLShr(Word, B.CreateAnd(Bit, 31)), Ty);
}

static Value *insertInRegisters(IRBuilderBase &B, InsertElementInst &Insert) {
  if (isa<ConstantInt>(Insert.getOperand(2)))
    return nullptr;
  VectorType *Ty = Insert.getType();
  Type *IndexType = B.getIntNTy(std::max(Ty->getScalarSizeInBits(), 8U));
  const ElementCount Count = Ty->getElementCount();
  Value *IsWanted = B.CreateICmpEQ(
      B.CreateVectorSplat(Count,
                          B.CreateZExtOrTrunc(Insert.getOperand(2), IndexType)),
      B.CreateStepVector(VectorType::get(IndexType, Count)));
  return B.CreateSelect(IsWanted,
                        B.CreateVectorSplat(Count, Insert.getOperand(1)),
                        Insert.getOperand(0));
}

/// A vector of bool is the bits of an integer.
static Value *accessBit(IRBuilderBase &B, Instruction &I) {
  Value *Vector = I.getOperand(0),
        *Index = I.getOperand(I.getNumOperands() - 1);
  if (isa<ConstantInt>(Index))
    return nullptr;
  Type *Ty = B.getIntNTy(Vector->getType()->getPrimitiveSizeInBits());
  Value *Bits = B.CreateBitCast(B.CreateFreeze(Vector), Ty);
  Index = B.CreateZExtOrTrunc(Index, Ty);
  Value *Old = B.CreateTrunc(B.CreateLShr(Bits, Index), B.getInt1Ty());
  if (isa<ExtractElementInst>(I))
    return Old;
  // Clang 22 gives the new element the wrong type.
  Value *New = B.CreateTrunc(I.getOperand(1), B.getInt1Ty());
  Value *Flip = B.CreateShl(B.CreateZExt(B.CreateXor(Old, New), Ty), Index);
  return B.CreateBitCast(B.CreateXor(Bits, Flip), Vector->getType());
}

Value *onsoc::accessLaneInRegisters(IRBuilderBase &B, const TargetHooks &T,
                                    Instruction &I) {
  if (!isa<ExtractElementInst, InsertElementInst>(I) ||
      !isa<FixedVectorType>(I.getOperand(0)->getType()))
    return nullptr;
  if (I.getType()->isIntOrIntVectorTy(1))
    return accessBit(B, I);
  if (auto *Extract = dyn_cast<ExtractElementInst>(&I))
    return extractInRegisters(B, T, *Extract);
  return insertInRegisters(B, cast<InsertElementInst>(I));
}
