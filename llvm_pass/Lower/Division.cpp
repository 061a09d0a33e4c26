//===- Division.cpp - Division without a library --------------------------===//
//
// The library's routines branch on their operands, and push the registers of
// any secret that is live. Restoring division does neither. It also takes the
// same time for all operands, which the divide instructions do not.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Lower/Strategy.h"
#include "llvm_pass/Options.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace onsoc;

static constexpr StringLiteral LimitsAttribute = "onsoc-limits-remainders";

/// Emits the loop before \p Next, and returns the quotient and the remainder.
static std::pair<Value *, Value *>
divideUnsigned(Instruction &Next, Value *Dividend, Value *Divisor) {
  Type *Ty = Dividend->getType();
  const unsigned Bits = Ty->getIntegerBitWidth();
  BasicBlock *Head = Next.getParent();
  BasicBlock *Body = Head->splitBasicBlock(&Next);
  BasicBlock *Tail = Body->splitBasicBlock(&Next);
  Body->getTerminator()->eraseFromParent();

  IRBuilder<> B(Body);
  B.SetCurrentDebugLocation(Next.getDebugLoc());
  auto StartAt = [&](Value *Initial) {
    PHINode *Phi = B.CreatePHI(Initial->getType(), 2);
    Phi->addIncoming(Initial, Head);
    return Phi;
  };
  // The dividend leaves at the top as the quotient comes in at the bottom.
  PHINode *Quotient = StartAt(Dividend);
  PHINode *Remainder = StartAt(ConstantInt::get(Ty, 0));
  PHINode *Left = StartAt(B.getInt32(Bits));

  Value *Shifted =
      B.CreateOr(B.CreateShl(Remainder, 1), B.CreateLShr(Quotient, Bits - 1));
  Value *Fits =
      B.CreateOr(B.CreateIsNeg(Remainder), B.CreateICmpUGE(Shifted, Divisor));
  Value *Mask = B.CreateSExt(Fits, Ty);
  Value *NextRemainder = B.CreateSub(Shifted, B.CreateAnd(Divisor, Mask));
  Value *NextQuotient = B.CreateSub(B.CreateShl(Quotient, 1), Mask);
  Value *NextLeft = B.CreateSub(Left, B.getInt32(1));
  B.CreateCondBr(B.CreateIsNotNull(NextLeft), Body, Tail);
  Quotient->addIncoming(NextQuotient, Body);
  Remainder->addIncoming(NextRemainder, Body);
  Left->addIncoming(NextLeft, Body);
  return {NextQuotient, NextRemainder};
}

static void expand(Instruction &Division) {
  const unsigned Opcode = Division.getOpcode();
  const bool IsSigned =
      Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  IRBuilder<> B(&Division);
  auto SignOf = [&](Value *V) {
    return IsSigned ? B.CreateAShr(V, V->getType()->getIntegerBitWidth() - 1)
                    : nullptr;
  };
  auto NegateIf = [&](Value *V, Value *Sign) {
    return IsSigned ? B.CreateSub(B.CreateXor(V, Sign), Sign) : V;
  };
  Value *Dividend = Division.getOperand(0), *Divisor = Division.getOperand(1);
  Value *DividendSign = SignOf(Dividend), *DivisorSign = SignOf(Divisor);
  Dividend = NegateIf(Dividend, DividendSign);
  Divisor = NegateIf(Divisor, DivisorSign);
  auto [Quotient, Remainder] = divideUnsigned(Division, Dividend, Divisor);

  B.SetInsertPoint(&Division);
  Division.replaceAllUsesWith(
      Opcode == Instruction::UDiv || Opcode == Instruction::SDiv
          ? NegateIf(NegateIf(Quotient, DividendSign), DivisorSign)
          : NegateIf(Remainder, DividendSign));
  Division.eraseFromParent();
}

static bool needsLibrary(const Instruction &I, const TargetHooks &T) {
  using namespace PatternMatch;
  return I.isIntDivRem() && !I.getType()->isScalableTy() &&
         !match(I.getOperand(1), m_Power2()) &&
         !T.dividesInline(I.getType()->getScalarSizeInBits(),
                          match(I.getOperand(1), m_ImmConstant()));
}

/// A division by a constant becomes a multiplication anyway.
static SmallVector<Instruction *> divisionsToExpand(Function &F,
                                                    const TargetHooks &T) {
  std::optional<Secrecy> S;
  auto IsTimed = [&](const Instruction &I) {
    if (!heedsTiming() || !I.isIntDivRem() || I.getType()->isScalableTy() ||
        isa<Constant>(I.getOperand(1)))
      return false;
    // Secrecy does not see what is passed to a helper, or left on a stack.
    return !staysInRegisters(F) || (S ? *S : S.emplace(F)).isSecret(&I);
  };
  SmallVector<Instruction *> Divisions;
  for (Instruction &I : instructions(F))
    if (needsLibrary(I, T) || IsTimed(I))
      Divisions.push_back(&I);
  return Divisions;
}

static void divideByLane(BinaryOperator &Division) {
  IRBuilder<> B(&Division);
  Value *Result = PoisonValue::get(Division.getType());
  for (unsigned Lane :
       seq(cast<FixedVectorType>(Division.getType())->getNumElements())) {
    Value *Dividend = B.CreateExtractElement(Division.getOperand(0), Lane);
    Value *Divisor = B.CreateExtractElement(Division.getOperand(1), Lane);
    Result = B.CreateInsertElement(
        Result, B.CreateBinOp(Division.getOpcode(), Dividend, Divisor), Lane);
  }
  Division.replaceAllUsesWith(Result);
  Division.eraseFromParent();
}

void onsoc::expandDivisions(Function &F, const TargetHooks &T) {
  for (Instruction *Division : divisionsToExpand(F, T))
    if (Division->getType()->isVectorTy())
      divideByLane(*cast<BinaryOperator>(Division));
  for (Instruction *Division : divisionsToExpand(F, T))
    expand(*Division);
}

/// LLVM's own analysis does not look through a chain of arithmetic.
static ConstantRange rangeOf(const Value &V, unsigned Depth = 0) {
  ConstantRange Own = computeConstantRange(&V, /*ForSigned=*/false);
  if (Depth == MaxAnalysisRecursionDepth)
    return Own;
  if (const auto *Operation = dyn_cast<BinaryOperator>(&V))
    return Own.intersectWith(
        rangeOf(*Operation->getOperand(0), Depth + 1)
            .binaryOp(Operation->getOpcode(),
                      rangeOf(*Operation->getOperand(1), Depth + 1)));
  if (isa<ZExtInst, SExtInst, TruncInst>(V))
    return rangeOf(*cast<CastInst>(V).getOperand(0), Depth + 1)
        .castOp(cast<CastInst>(V).getOpcode(), Own.getBitWidth());
  return Own;
}

/// The remainders that go into the address of a store.
static SmallVector<Instruction *> addressingRemainders(Function &F) {
  SetVector<Instruction *> Inputs;
  auto Add = [&](Value *V) {
    if (isa<GetElementPtrInst, BinaryOperator, CastInst, PHINode>(V))
      Inputs.insert(cast<Instruction>(V));
  };
  for (Instruction &I : instructions(F))
    if (auto *Store = dyn_cast<StoreInst>(&I))
      Add(Store->getPointerOperand());
  SmallVector<Instruction *> Remainders;
  for (size_t Next = 0; Next < Inputs.size(); ++Next)
    if (Instruction *I = Inputs[Next];
        I->getOpcode() == Instruction::URem && I->getType()->isIntegerTy())
      Remainders.push_back(I);
    else
      for_each(I->operand_values(), Add);
  return Remainders;
}

/// The bits that \p Remainder may have, if its divisor varies within a limit.
static std::optional<APInt> limitOf(const Instruction &Remainder) {
  const APInt Most = rangeOf(Remainder).getUnsignedMax();
  if (isa<Constant>(Remainder.getOperand(1)) || Most.isNegative())
    return std::nullopt;
  return APInt::getLowBitsSet(Most.getBitWidth(), Most.getActiveBits());
}

bool onsoc::askToLimitRemainders(Function &F) {
  if (F.hasFnAttribute(LimitsAttribute) ||
      none_of(addressingRemainders(F),
              [](const Instruction *I) { return limitOf(*I).has_value(); }))
    return false;
  F.addFnAttr(LimitsAttribute);
  return true;
}

void onsoc::clampRemainders(Function &F, const TargetHooks &T) {
  // One may be in the divisor of another, which hiding it would obscure.
  const auto Remainders = map_to_vector(addressingRemainders(F), [&](auto *I) {
    return std::pair(I, F.hasFnAttribute(LimitsAttribute) ? limitOf(*I)
                                                          : std::nullopt);
  });
  for (const auto &[I, Limit] : Remainders) {
    const SmallVector<Use *> Uses(make_pointer_range(I->uses()));
    IRBuilder<> B(I->getNextNode());
    Value *Clamped = B.CreateBinaryIntrinsic(
        Intrinsic::umin, hideFromOptimiser(B, T, I),
        B.CreateSub(I->getOperand(1), ConstantInt::get(I->getType(), 1)));
    if (Limit)
      Clamped = B.CreateAnd(hideFromOptimiser(B, T, Clamped), *Limit);
    for (Use *U : Uses)
      U->set(Clamped);
  }
}
