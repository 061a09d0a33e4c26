//===- Integers.cpp - Wide shifts, bit counts and conversions -------------===//
//
// The back end shifts a wide integer on the stack, at an address that the count
// decides, and branches around a count of the bits of zero.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace onsoc;

/// A barrel shifter: one constant shift for each bit of \p Count.
static Value *shiftInStages(IRBuilderBase &B, Instruction::BinaryOps Opcode,
                            Value *V, Value *Count) {
  Count = B.CreateZExtOrTrunc(Count, B.getInt32Ty());
  for (unsigned Step = 1; Step < V->getType()->getIntegerBitWidth(); Step *= 2)
    V = B.CreateSelect(
        B.CreateIsNotNull(B.CreateAnd(Count, Step)),
        B.CreateBinOp(Opcode, V, ConstantInt::get(V->getType(), Step)), V);
  return V;
}

static Value *funnelShift(IRBuilderBase &B, IntrinsicInst &I) {
  const unsigned Bits = I.getType()->getIntegerBitWidth();
  Value *High = I.getArgOperand(0), *Low = I.getArgOperand(1);
  Value *Count = B.CreateTrunc(
      B.CreateURem(I.getArgOperand(2), B.getIntN(Bits, Bits)), B.getInt32Ty());
  // The other side moves by one and then by this, so never by its whole width.
  Value *Rest = B.CreateSub(B.getInt32(Bits - 1), Count);
  const bool IsLeft = I.getIntrinsicID() == Intrinsic::fshl;
  High =
      shiftInStages(B, Instruction::Shl, IsLeft ? High : B.CreateShl(High, 1),
                    IsLeft ? Count : Rest);
  Low = shiftInStages(B, Instruction::LShr, IsLeft ? B.CreateLShr(Low, 1) : Low,
                      IsLeft ? Rest : Count);
  return B.CreateOr(High, Low);
}

/// One more bit at the far end makes the operand non-zero.
static Value *countZeros(IRBuilderBase &B, IntrinsicInst &I) {
  if (cast<ConstantInt>(I.getArgOperand(1))->isOne())
    return nullptr;
  Value *V = I.getArgOperand(0);
  const unsigned Bits = I.getType()->getIntegerBitWidth();
  const unsigned Far = I.getIntrinsicID() == Intrinsic::ctlz ? 0 : Bits - 1;
  Value *Count = B.CreateBinaryIntrinsic(
      I.getIntrinsicID(), B.CreateOr(V, APInt::getOneBitSet(Bits, Far)),
      B.getTrue());
  return B.CreateAdd(Count, B.CreateZExt(B.CreateIsNull(V), I.getType()));
}

/// The back end selects between two results, which it may do by a branch.
static Value *convertToFloat(IRBuilderBase &B, const TargetHooks &T,
                             CastInst &I) {
  Value *V = I.getOperand(0);
  if (V->getType()->isIntegerTy(1))
    return B.CreateSIToFP(
        B.CreateIntCast(V, B.getInt32Ty(), isa<SIToFPInst>(I)), I.getType());
  if (T.convertsUnsigned() || !isa<UIToFPInst>(I) ||
      !V->getType()->isIntegerTy(64) || !I.getType()->isFloatTy())
    return nullptr;
  // Halving keeps the lowest bit, so that the result is rounded as before.
  Value *IsLarge = B.CreateIsNeg(V);
  Value *Half = B.CreateOr(B.CreateLShr(V, 1), B.CreateAnd(V, 1));
  Value *Result = B.CreateSIToFP(B.CreateSelect(IsLarge, Half, V), I.getType());
  return B.CreateSelect(IsLarge, B.CreateFAdd(Result, Result), Result);
}

Value *onsoc::expandIntegerOperation(IRBuilderBase &B, const TargetHooks &T,
                                     Instruction &I) {
  if (isa<UIToFPInst, SIToFPInst>(I))
    return convertToFloat(B, T, cast<CastInst>(I));

  if (!T.hasConditionalMove())
    if (Value *Exposed = exposeChoice(B, I))
      return Exposed;
  if (!I.getType()->isIntegerTy())
    return nullptr;
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  const Intrinsic::ID ID =
      Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
  if (ID == Intrinsic::ctlz || ID == Intrinsic::cttz)
    return countZeros(B, *Call);

  // The back end shifts a pair of words in registers, with a choice. What is
  // larger than all the registers is refused however it is shifted.
  const unsigned Bits = I.getType()->getIntegerBitWidth();
  if (Bits <= (T.hasConditionalMove() ? 2 : 1) *
                  I.getDataLayout().getPointerSizeInBits() ||
      Bits > 8 * (T.generalBytes() + T.vectorBytes()))
    return nullptr;
  if (I.isShift() && !isa<Constant>(I.getOperand(1)))
    return shiftInStages(B, cast<BinaryOperator>(I).getOpcode(),
                         I.getOperand(0), I.getOperand(1));
  if ((ID == Intrinsic::fshl || ID == Intrinsic::fshr) &&
      !isa<Constant>(I.getOperand(2)))
    return funnelShift(B, *Call);
  return nullptr;
}
