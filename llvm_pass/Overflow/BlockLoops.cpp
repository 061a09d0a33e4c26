//===- BlockLoops.cpp - memcpy and memset, as loops -----------------------===//

#include "llvm_pass/IR/Bound.h"
#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/Overflow/Steps.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace onsoc;

/// Up to so many of the widest moves are written out.
static constexpr uint64_t MostUnrolledMoves = 16;

namespace {

class Expander {
public:
  Expander(MemIntrinsic &Operation, const TargetHooks &T);

  void expand();

private:
  Type *typeOf(unsigned Bytes);
  Value *read(Value *Offset, unsigned Bytes);
  void write(Value *Offset, unsigned Bytes, Value *Moved);
  void moveAtOnce(uint64_t Begin, uint64_t End);
  void moveInLoop(Value *Begin, Value *End, unsigned Bytes, bool Backwards);
  void moveAll(bool Backwards);

  MemIntrinsic &Operation;
  IRBuilder<> B;
  const std::optional<BoundedLength> Bound;
  IntegerType *Index;
  Value *Length;
  const unsigned Widest;
  AllocaInst *const CheckedSource;
};

} // namespace

static uint64_t sizeOf(const AllocaInst &Local) {
  return Local.getAllocationSize(Local.getDataLayout())
      .value_or(TypeSize::getZero())
      .getKnownMinValue();
}

/// The local that \p Operation reads, if the reads must be seen to stay in it.
/// A frame that is aligned at run time lies at no known distance from the rest
/// of the stack, so a read that may stray has no known value.
static AllocaInst *sourceToCheck(MemIntrinsic &Operation) {
  Function &F = *Operation.getFunction();
  auto *Copy = dyn_cast<MemTransferInst>(&Operation);
  const MaybeAlign Natural = F.getDataLayout().getStackAlignment();
  if (!Copy || isa<Constant>(Copy->getLength()) ||
      !F.hasFnAttribute(CautiousAttribute) ||
      none_of(F.getEntryBlock(), [&](const Instruction &I) {
        return isa<AllocaInst>(I) &&
               cast<AllocaInst>(I).getAlign() > Natural.valueOrOne();
      }))
    return nullptr;
  return dyn_cast<AllocaInst>(getUnderlyingObject(Copy->getRawSource()));
}

Expander::Expander(MemIntrinsic &Operation, const TargetHooks &T)
    : Operation(Operation), B(&Operation),
      Bound(BoundedLength::match(*Operation.getLength())),
      Index(Operation.getDataLayout().getIntPtrType(B.getContext())),
      Length(B.CreateZExtOrTrunc(Bound ? Bound->Length : Operation.getLength(),
                                 Index)),
      Widest(T.parkingAreas().empty() ? Index->getBitWidth() / 8 : 16),
      CheckedSource(sourceToCheck(Operation)) {}

Type *Expander::typeOf(unsigned Bytes) {
  if (Bytes * 8 <= Index->getBitWidth())
    return B.getIntNTy(Bytes * 8);
  return FixedVectorType::get(B.getInt8Ty(), Bytes);
}

Value *Expander::read(Value *Offset, unsigned Bytes) {
  if (auto *Fill = dyn_cast<MemSetInst>(&Operation))
    return B.CreateBitCast(B.CreateVectorSplat(Bytes, Fill->getValue()),
                           typeOf(Bytes));
  Value *Base = cast<MemTransferInst>(Operation).getRawSource();
  if (CheckedSource && sizeOf(*CheckedSource) >= Bytes) {
    Value *Start = B.CreateSub(B.CreatePtrToInt(Base, Index),
                               B.CreatePtrToInt(CheckedSource, Index));
    Base = CheckedSource;
    Offset = BoundedOffset::create(B, B.CreateAdd(Start, Offset),
                                   sizeOf(*CheckedSource) - Bytes);
  }
  return B.CreateAlignedLoad(typeOf(Bytes), B.CreatePtrAdd(Base, Offset),
                             Align(1), Operation.isVolatile());
}

void Expander::write(Value *Offset, unsigned Bytes, Value *Moved) {
  Value *Base = Operation.getRawDest();
  if (Bound) {
    Base = Bound->Array;
    Offset = BoundedOffset::create(B, B.CreateAdd(Bound->Offset, Offset),
                                   Bound->Size - Bytes);
  }
  B.CreateAlignedStore(Moved, B.CreatePtrAdd(Base, Offset), Align(1),
                       Operation.isVolatile());
}

/// Reads all before it writes any, so the two ranges may overlap.
void Expander::moveAtOnce(uint64_t Begin, uint64_t End) {
  SmallVector<std::tuple<Value *, unsigned, Value *>> Moves;
  for (unsigned Bytes = Widest; Begin < End; Begin += Bytes) {
    Bytes = std::min<uint64_t>(Bytes, bit_floor(End - Begin));
    Value *Offset = ConstantInt::get(Index, Begin);
    Value *Moved = read(Offset, Bytes);
    if (isa<MemMoveInst>(Operation))
      Moves.emplace_back(Offset, Bytes, Moved);
    else
      write(Offset, Bytes, Moved);
  }
  for (auto [Offset, Bytes, Moved] : Moves)
    write(Offset, Bytes, Moved);
}

void Expander::moveInLoop(Value *Begin, Value *End, unsigned Bytes,
                          bool Backwards) {
  Instruction &Next = *B.GetInsertPoint();
  BasicBlock *Before = Next.getParent();
  Instruction *Latch = SplitBlockAndInsertIfThen(B.CreateICmpULT(Begin, End),
                                                 &Next, /*Unreachable=*/false);
  BasicBlock *Loop = Latch->getParent();
  Latch->eraseFromParent();
  B.SetInsertPoint(Loop);
  PHINode *Current = B.CreatePHI(Index, 2);
  Value *Step = ConstantInt::get(Index, Bytes);
  Value *Stepped =
      Backwards ? B.CreateSub(Current, Step) : B.CreateAdd(Current, Step);
  Value *Offset = Backwards ? Stepped : Current;
  write(Offset, Bytes, read(Offset, Bytes));
  B.CreateCondBr(Backwards ? B.CreateICmpUGT(Stepped, Begin)
                           : B.CreateICmpULT(Stepped, End),
                 Loop, Next.getParent());
  Current->addIncoming(Backwards ? End : Begin, Before);
  Current->addIncoming(Stepped, Loop);
  B.SetInsertPoint(&Next);
}

void Expander::moveAll(bool Backwards) {
  Value *Start = ConstantInt::get(Index, 0);
  const bool HasWideMoves = !Bound || Bound->Size >= Widest;
  Value *Tail =
      HasWideMoves
          ? B.CreateAnd(Length, ConstantInt::getSigned(Index, -int64_t(Widest)))
          : Start;
  auto MoveTail = [&] {
    if (auto *Known = dyn_cast<ConstantInt>(Length))
      moveAtOnce(cast<ConstantInt>(Tail)->getZExtValue(),
                 Known->getZExtValue());
    else
      moveInLoop(Tail, Length, 1, Backwards);
  };
  if (Backwards)
    MoveTail();
  if (HasWideMoves)
    moveInLoop(Start, Tail, Widest, Backwards);
  if (!Backwards)
    MoveTail();
}

void Expander::expand() {
  auto *Known = dyn_cast<ConstantInt>(Length);
  if (Known && Known->getValue().ule(MostUnrolledMoves * Widest) && !Bound) {
    moveAtOnce(0, Known->getZExtValue());
  } else if (auto *Move = dyn_cast<MemMoveInst>(&Operation)) {
    Instruction *Upwards = nullptr, *Downwards = nullptr;
    SplitBlockAndInsertIfThenElse(
        B.CreateICmpUGT(Move->getRawDest(), Move->getRawSource()), Move,
        &Upwards, &Downwards);
    B.SetInsertPoint(Upwards);
    moveAll(/*Backwards=*/true);
    B.SetInsertPoint(Downwards);
    moveAll(/*Backwards=*/false);
  } else {
    moveAll(/*Backwards=*/false);
  }
  Operation.eraseFromParent();
}

void onsoc::expandBlockOperations(Function &F, const TargetHooks &T) {
  SmallVector<MemIntrinsic *> Operations;
  for (Instruction &I : instructions(F))
    if (auto *Operation = dyn_cast<MemIntrinsic>(&I))
      Operations.push_back(Operation);
  for (MemIntrinsic *Operation : Operations)
    Expander(*Operation, T).expand();
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (const auto Spent = BoundedLength::match(I)) {
      I.replaceAllUsesWith(Spent->Length);
      I.eraseFromParent();
    }
}
