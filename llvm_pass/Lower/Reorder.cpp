//===- Reorder.cpp - Values computed when needed --------------------------===//
//
// Textbook code expands a whole key or message schedule before the first round.
// Computing each word just before its first use keeps only a window of it live.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Analysis/SecretLiveness.h"
#include "llvm_pass/Lower/Lower.h"
#include "llvm/IR/DataLayout.h"

using namespace llvm;
using namespace onsoc;

using Order = SmallVector<Instruction *, 0>;

/// Depth first from each instruction that has an effect or no user in the
/// block. The operand that came last in the source is followed first: it ends
/// the longest chain, and the others need not be live while that one runs.
static Order lazyOrder(const Order &Source) {
  DenseMap<const Value *, unsigned> Waiting;
  for (auto [Position, I] : enumerate(Source))
    Waiting[I] = Position;

  Order Result;
  auto Emit = [&](Instruction *Root) {
    SmallVector<Instruction *> Stack;
    if (Waiting.contains(Root))
      Stack.push_back(Root);
    while (!Stack.empty()) {
      std::optional<unsigned> Latest;
      for (const Value *Operand : Stack.back()->operands())
        if (auto Found = Waiting.find(Operand); Found != Waiting.end())
          Latest = std::max(Latest.value_or(0), Found->second);
      if (Latest) {
        Stack.push_back(Source[*Latest]);
      } else {
        Waiting.erase(Stack.back());
        Result.push_back(Stack.pop_back_val());
      }
    }
  };

  SmallVector<Instruction *> Reads;
  for (Instruction *I : Source) {
    const bool IsLeaf =
        none_of(I->users(), [&](User *U) { return Waiting.contains(U); });
    if (I->mayHaveSideEffects() || I->isTerminator()) {
      for_each(
          make_filter_range(reverse(I->operand_values()), IsaPred<Instruction>),
          [&](Value *Operand) { Emit(cast<Instruction>(Operand)); });
      for_each(std::exchange(Reads, {}), Emit);
      Emit(I);
    } else if (IsLeaf || isa<AllocaInst>(I)) {
      Emit(I);
    } else if (I->mayReadFromMemory()) {
      Reads.push_back(I);
    }
  }
  return Result;
}

/// Whether \p V is a sum or a product that takes more than one register.
static bool isWideArithmetic(const Value &V) {
  const auto *I = dyn_cast<BinaryOperator>(&V);
  return I &&
         is_contained({Instruction::Add, Instruction::Mul}, I->getOpcode()) &&
         I->getType()->isIntegerTy() &&
         !I->getDataLayout().fitsInLegalInteger(
             I->getType()->getIntegerBitWidth());
}

/// Computes each wide sum in one go. Long multiplication is often written row
/// by row, which keeps the sums of all its columns live at once.
static Order columnOrder(const Order &Source) {
  // The position of the whole sum that it goes into, and then its own.
  DenseMap<const Value *, std::pair<size_t, size_t>> Ranks;
  for (const size_t Position : reverse(seq(Source.size()))) {
    const Instruction *I = Source[Position];
    const bool IsTerm = isWideArithmetic(*I) && I->hasOneUse() &&
                        isWideArithmetic(*I->user_back()) &&
                        Ranks.contains(I->user_back());
    const size_t Sum = IsTerm ? Ranks.at(I->user_back()).first : Position;
    Ranks[I] = {Sum, Position};
  }
  Order Result = Source;
  sort(Result, [&](const Instruction *A, const Instruction *B) {
    return Ranks.at(A) < Ranks.at(B);
  });
  return Result;
}

static void arrange(BasicBlock &BB, const Order &Instructions) {
  for (Instruction *I : drop_end(Instructions))
    I->moveBefore(BB.getTerminator()->getIterator());
}

void onsoc::computeLazily(Function &F, const Secrecy &S, unsigned Budget) {
  const SecretLiveness Liveness(F, S);
  // Keeps the new order if at most Limit bytes are then live at once.
  auto Try = [&](BasicBlock &BB, Order (*Choose)(const Order &),
                 unsigned Limit) {
    const Order Source(
        make_pointer_range(make_range(BB.getFirstNonPHIIt(), BB.end())));
    arrange(BB, Choose(Source));
    if (Liveness.peakBytes(BB) > Limit)
      arrange(BB, Source);
  };
  for (BasicBlock &BB : F) {
    if (BB.isEHPad())
      continue;
    if (any_of(BB, isWideArithmetic))
      Try(BB, columnOrder, Liveness.peakBytes(BB));
    if (const unsigned Peak = Liveness.peakBytes(BB); Peak > Budget)
      Try(BB, lazyOrder, Peak - 1);
  }
}

void onsoc::fenceOrder(Function &F) {
  constexpr unsigned BlockLength = 12;
  SmallVector<Instruction *> Cuts;
  for (BasicBlock &BB : F) {
    unsigned Length = 0;
    // An alloca has a fixed slot only in the entry block.
    const auto LastLocal = find_if(reverse(BB), IsaPred<AllocaInst>);
    for (Instruction &I :
         make_range(LastLocal == BB.rend() ? BB.getFirstInsertionPt()
                                           : LastLocal.getReverse(),
                    BB.end()))
      if (++Length % BlockLength == 0 && !I.isTerminator())
        Cuts.push_back(&I);
  }
  for (Instruction *Cut : reverse(Cuts))
    Cut->getParent()->splitBasicBlock(Cut);
}
