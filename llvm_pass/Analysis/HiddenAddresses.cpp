//===- HiddenAddresses.cpp - Secrets' addresses in integers ---------------===//

#include "llvm_pass/Analysis/HiddenAddresses.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace onsoc;

/// An offset within a page does not say where a secret is.
static constexpr unsigned AlignmentBits = 12;

bool HiddenAddresses::Shape::join(Shape Other) {
  const Kind Before = Is;
  if (!Base)
    *this = Other;
  else if (Other.Base && Is != Other.Is)
    Is = std::max({Is, Other.Is, LowBitsKept});
  return Is != Before;
}

HiddenAddresses::Shape HiddenAddresses::Shape::atLeast(Kind Vaguer) const {
  return Base ? Shape{std::max(Is, Vaguer), Base} : *this;
}

HiddenAddresses::Shape HiddenAddresses::Shape::negated() const {
  return {Is == Added ? Subtracted : Is == Subtracted ? Added : Is, Base};
}

HiddenAddresses::Shape HiddenAddresses::Shape::operator+(Shape Other) const {
  if (!Base || !Other.Base)
    return Base ? *this : Other;
  if (Is < LowBitsKept && Is == Other.negated().Is)
    return {};
  return atLeast(std::max(Other.Is, LowBitsKept));
}

HiddenAddresses::HiddenAddresses(Function &F, const Secrecy &S) : S(S) {
  if (none_of(instructions(F), IsaPred<PtrToIntInst, PtrToAddrInst>))
    return;
  // Terminates: every cycle passes through a phi or a local, whose shape only
  // rises in the lattice.
  const ReversePostOrderTraversal<Function *> Order(&F);
  for (bool Changed = true; std::exchange(Changed, false);)
    for (BasicBlock *BB : Order)
      for (Instruction &I : *BB) {
        if (auto *Store = dyn_cast<StoreInst>(&I)) {
          const Shape Stored = Values.lookup(Store->getValueOperand());
          for (AllocaInst *Local : S.factsOf(Store->getPointerOperand()).Locals)
            Changed |= Contents[Local].join(Stored);
        } else if (isa<PHINode>(I)) {
          const Shape New = evaluate(I);
          Changed |= Values[&I].join(New);
        } else if (const Shape New = evaluate(I);
                   New.Base || Values.count(&I)) {
          Changed |= std::exchange(Values[&I], New).Is != New.Is;
        }
      }
}

HiddenAddresses::Shape HiddenAddresses::shapeOf(const Value *V) const {
  if (const Shape Hidden = Values.lookup(V);
      Hidden.Base || V->getType()->isIntOrIntVectorTy())
    return Hidden;
  const Facts Address = S.factsOf(V);
  if (Address.Regions & (SecretMemory | OnChipMemory | StateMemory))
    return {Shape::Added, Address.Base};
  return {};
}

HiddenAddresses::Shape HiddenAddresses::evaluate(const Instruction &I) const {
  Shape Result;
  if (isa<CmpInst>(I) || isRealCall(I) || I.getType()->isVoidTy() ||
      markerOf(I) == Marker::Declassify)
    return Result;
  if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    for (AllocaInst *Local : S.factsOf(Load->getPointerOperand()).Locals)
      Result.join(Contents.lookup(Local));
    return Result.atLeast(Shape::Scrambled);
  }
  if (isa<PtrToIntInst, PtrToAddrInst>(I) || markerOf(I))
    Result = shapeOf(I.getOperand(0));
  else if (isa<GetElementPtrInst>(I))
    for (const Value *Operand : I.operands())
      Result = Result + Values.lookup(Operand);
  else
    for (const Value *Operand : I.operands())
      // The Secrecy analysis already tracks values that stay pointers.
      Result.join(Values.lookup(Operand));
  if (!Result.Base)
    return Result;

  const APInt *Number = nullptr;
  const bool KeepsOnlyLowBits =
      (I.isCast() && I.getType()->isIntOrIntVectorTy() &&
       I.getType()->getScalarSizeInBits() <= AlignmentBits) ||
      (match(&I, m_c_And(m_Value(), m_APInt(Number))) &&
       Number->isIntN(AlignmentBits)) ||
      (match(&I, m_IRem(m_Value(), m_Power2(Number))) &&
       Number->logBase2() <= AlignmentBits);
  if (KeepsOnlyLowBits && Result.Is != Shape::Scrambled)
    return {};
  if (match(&I, m_Not(m_Value())))
    return Result.negated();
  if (I.isCast() || markerOf(I) ||
      isa<PHINode, SelectInst, FreezeInst, GetElementPtrInst>(I))
    return Result;

  switch (I.getOpcode()) {
  case Instruction::Add:
    return shapeOf(I.getOperand(0)) + shapeOf(I.getOperand(1));
  case Instruction::Sub:
    return shapeOf(I.getOperand(0)) + shapeOf(I.getOperand(1)).negated();
  case Instruction::And:
  case Instruction::Or:
    // Rounding or tagging an address moves it only a little.
    if (match(I.getOperand(1), m_APInt(Number)) &&
        Number->isSignedIntN(AlignmentBits + 1))
      return Result;
    [[fallthrough]];
  case Instruction::Xor:
  case Instruction::Mul:
  case Instruction::Shl:
    return Result.atLeast(Shape::LowBitsKept);
  default:
    return Result.atLeast(Shape::Scrambled);
  }
}
