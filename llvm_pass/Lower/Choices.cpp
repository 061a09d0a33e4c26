//===- Choices.cpp - The choices that hide in arithmetic ------------------===//
//
// A CPU with no conditional move would branch for each. As selects, they can be
// made into masks.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Lower/Lower.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace onsoc;

static Value *compareByWords(IRBuilderBase &B, CmpInst::Predicate Predicate,
                             Value *Left, Value *Right) {
  const unsigned Word =
      B.GetInsertBlock()->getDataLayout().getPointerSizeInBits();
  const unsigned Bits = Left->getType()->getScalarSizeInBits();
  if (Bits <= Word || ICmpInst::isEquality(Predicate))
    return B.CreateICmp(Predicate, Left, Right);
  Type *Low = Left->getType()->getWithNewBitWidth(Word),
       *High = Left->getType()->getWithNewBitWidth(Bits - Word);
  Value *ByLow =
      B.CreateICmp(ICmpInst::getUnsignedPredicate(Predicate),
                   B.CreateTrunc(Left, Low), B.CreateTrunc(Right, Low));
  Left = B.CreateTrunc(B.CreateLShr(Left, Word), High);
  Right = B.CreateTrunc(B.CreateLShr(Right, Word), High);
  Value *ByHigh = compareByWords(B, Predicate, Left, Right);
  return B.CreateSelect(B.CreateICmpEQ(Left, Right), ByLow, ByHigh);
}

static Value *addByWords(IRBuilderBase &B, Instruction &I, unsigned Word) {
  const bool Subtracts = I.getOpcode() == Instruction::Sub;
  Type *Ty = I.getType(), *One = Ty->getWithNewBitWidth(Word),
       *Two = Ty->getWithNewBitWidth(2 * Word);
  Value *Right = Subtracts ? B.CreateNot(I.getOperand(1)) : I.getOperand(1);
  Value *Sum = Constant::getNullValue(Ty),
        *Carry = ConstantInt::get(Two, Subtracts);
  for (unsigned At = 0; At < Ty->getScalarSizeInBits(); At += Word) {
    for (Value *Term : {I.getOperand(0), Right})
      Carry = B.CreateAdd(
          Carry, B.CreateZExt(B.CreateTrunc(B.CreateLShr(Term, At), One), Two));
    Sum = B.CreateOr(
        Sum, B.CreateShl(B.CreateZExt(B.CreateTrunc(Carry, One), Ty), At));
    Carry = B.CreateLShr(Carry, Word);
  }
  return Sum;
}

/// The back end's own way indexes a table, or chooses a word.
static Value *countZeros(IRBuilderBase &B, Value *V, bool AreLeading) {
  if (AreLeading)
    for (unsigned Step = 1; Step < V->getType()->getScalarSizeInBits();
         Step *= 2)
      V = B.CreateOr(V, B.CreateLShr(V, Step));
  else
    V = B.CreateOr(V, B.CreateNeg(V));
  return B.CreateUnaryIntrinsic(Intrinsic::ctpop, B.CreateNot(V));
}

static Value *saturate(IRBuilderBase &B, SaturatingInst &I) {
  Value *Left = I.getLHS(), *Right = I.getRHS();
  Value *Wrapped = B.CreateBinOp(I.getBinaryOp(), Left, Right);
  Type *Ty = I.getType();
  const bool Adds = I.getBinaryOp() == Instruction::Add;
  if (!I.isSigned())
    return B.CreateSelect(
        compareByWords(B, Adds ? CmpInst::ICMP_ULT : CmpInst::ICMP_UGT, Wrapped,
                       Left),
        Adds ? Constant::getAllOnesValue(Ty) : Constant::getNullValue(Ty),
        Wrapped);
  const unsigned Bits = Ty->getScalarSizeInBits();
  Value *Differ = B.CreateXor(Left, Right);
  Value *Overflows = B.CreateAnd(Adds ? B.CreateNot(Differ) : Differ,
                                 B.CreateXor(Left, Wrapped));
  Value *Limit =
      B.CreateXor(B.CreateAShr(Left, Bits - 1), APInt::getSignedMaxValue(Bits));
  return B.CreateSelect(B.CreateIsNeg(Overflows), Limit, Wrapped);
}

Value *onsoc::exposeChoice(IRBuilderBase &B, Instruction &I) {
  const unsigned Word = I.getDataLayout().getPointerSizeInBits();
  if (is_contained({Instruction::Add, Instruction::Sub}, I.getOpcode()) &&
      I.getType()->getScalarSizeInBits() > 2 * Word)
    return addByWords(B, I, Word);
  if (auto *Compare = dyn_cast<ICmpInst>(&I);
      Compare && Compare->isRelational() &&
      I.getOperand(0)->getType()->getScalarSizeInBits() > Word)
    return compareByWords(B, Compare->getPredicate(), I.getOperand(0),
                          I.getOperand(1));
  if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(&I)) {
    Value *Left = Extreme->getLHS(), *Right = Extreme->getRHS();
    return B.CreateSelect(
        compareByWords(B, Extreme->getPredicate(), Left, Right), Left, Right);
  }
  if (auto *Saturating = dyn_cast<SaturatingInst>(&I))
    return saturate(B, *Saturating);
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
    return countZeros(B, I.getOperand(0),
                      Call->getIntrinsicID() == Intrinsic::ctlz);
  case Intrinsic::abs:
    return B.CreateSelect(B.CreateIsNeg(I.getOperand(0)),
                          B.CreateNeg(I.getOperand(0)), I.getOperand(0));
  default:
    return nullptr;
  }
}
