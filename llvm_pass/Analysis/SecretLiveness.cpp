//===- SecretLiveness.cpp - Live secrets ----------------------------------===//

#include "llvm_pass/Analysis/SecretLiveness.h"
#include "llvm_pass/IR/Subroutine.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace onsoc;

/// A value takes at least a 32-bit register or lane.
static constexpr unsigned SmallestLane = 4;

static unsigned bytesOf(const Value &V, const DataLayout &DL) {
  // A struct that is being filled takes only what has been put into it.
  if (const auto *Insert = dyn_cast<InsertValueInst>(&V))
    if (const Value *Before = Insert->getAggregateOperand();
        isa<InsertValueInst, UndefValue>(Before))
      return bytesOf(*Insert->getInsertedValueOperand(), DL) +
             (isa<UndefValue>(Before) ? 0 : bytesOf(*Before, DL));
  // The back end keeps no register for the upper half of a widened factor.
  if (isa<ZExtInst, SExtInst>(V) && V.getType()->isIntegerTy() &&
      !DL.fitsInLegalInteger(V.getType()->getIntegerBitWidth()))
    return bytesOf(*cast<Instruction>(V).getOperand(0), DL);
  return alignTo(DL.getTypeStoreSize(V.getType()).getKnownMinValue(),
                 SmallestLane);
}

SecretLiveness::SecretLiveness(Function &F, const Secrecy &S) : F(F) {
  auto Number = [&](const Value &V) {
    if (!S.isSecret(&V) || !V.getType()->isSized())
      return;
    Numbers[&V] = Secrets.size();
    Secrets.push_back(&V);
    Bytes.push_back(bytesOf(V, F.getDataLayout()));
  };
  for_each(F.args(), Number);
  for_each(instructions(F), Number);
  for (BasicBlock &BB : F)
    LiveOut[&BB].resize(Secrets.size());

  // Walk up from each use to the definition.
  SmallVector<const BasicBlock *> Pending;
  for (auto [Index, Secret] : enumerate(Secrets)) {
    const auto *Def = dyn_cast<Instruction>(Secret);
    const BasicBlock *Home = Def ? Def->getParent() : &F.getEntryBlock();
    for (const Use &U : Secret->uses()) {
      const auto *User = cast<Instruction>(U.getUser());
      if (const auto *Phi = dyn_cast<PHINode>(User))
        Pending.push_back(Phi->getIncomingBlock(U));
      else if (User->getParent() != Home)
        append_range(Pending, predecessors(User->getParent()));
    }
    while (!Pending.empty()) {
      const BasicBlock *BB = Pending.pop_back_val();
      BitVector &Live = LiveOut[BB];
      if (!Live.test(Index) && BB != Home)
        append_range(Pending, predecessors(BB));
      Live.set(Index);
    }
  }
}

void SecretLiveness::walk(const BasicBlock &BB, BitVector &Live,
                          Visitor Visit) const {
  unsigned Total = 0;
  for (unsigned Index : Live.set_bits())
    Total += Bytes[Index];
  auto Set = [&](const Value *V, bool IsLive) {
    auto Found = Numbers.find(V);
    if (Found == Numbers.end() || Live.test(Found->second) == IsLive)
      return;
    Live.flip(Found->second);
    Total += IsLive ? Bytes[Found->second] : -Bytes[Found->second];
  };
  for (const Instruction &I : reverse(BB)) {
    const unsigned After = Total;
    Set(&I, false);
    Visit(I, Live, After);
    if (!isa<PHINode>(I))
      for (const Value *Operand : I.operands())
        Set(Operand, true);
  }
}

DenseMap<const Instruction *, const Value *>
SecretLiveness::liveAcrossCalls() const {
  DenseMap<const Instruction *, const Value *> Crossings;
  for (BasicBlock &BB : F) {
    if (none_of(BB, isRealCall))
      continue;
    BitVector Live = LiveOut.at(&BB);
    walk(BB, Live,
         [&](const Instruction &I, const BitVector &Across, unsigned) {
           if (isRealCall(I) && !calledSubroutine(I) && Across.any())
             Crossings[&I] = Secrets[Across.find_first()];
         });
  }
  return Crossings;
}

DenseMap<const Function *, unsigned>
SecretLiveness::bytesAcrossSubroutines() const {
  DenseMap<const Function *, unsigned> Most;
  for (BasicBlock &BB : F) {
    BitVector Live = LiveOut.at(&BB);
    walk(BB, Live,
         [&](const Instruction &I, const BitVector &Across, unsigned) {
           const Function *Callee = calledSubroutine(I);
           if (!Callee)
             return;
           unsigned Total = 0;
           for (unsigned Index : Across.set_bits())
             Total += Bytes[Index];
           Most[Callee] = std::max(Most.lookup(Callee), Total);
         });
  }
  return Most;
}

unsigned SecretLiveness::peakBytes(const BasicBlock &BB) const {
  unsigned Peak = 0;
  BitVector Live = LiveOut.at(&BB);
  walk(BB, Live, [&](const Instruction &, const BitVector &, unsigned Total) {
    Peak = std::max(Peak, Total);
  });
  return Peak;
}

unsigned SecretLiveness::peakBytes() const {
  unsigned Peak = 0;
  for (BasicBlock &BB : F)
    Peak = std::max(Peak, peakBytes(BB));
  return Peak;
}

SmallVector<std::pair<const Value *, unsigned>>
SecretLiveness::liveAtPeak() const {
  unsigned Peak = 0;
  BitVector AtPeak;
  for (BasicBlock &BB : F) {
    BitVector Live = LiveOut.at(&BB);
    walk(BB, Live,
         [&](const Instruction &I, const BitVector &Across, unsigned Total) {
           if (Total <= Peak)
             return;
           Peak = Total;
           AtPeak = Across;
           if (auto Own = Numbers.find(&I);
               Own != Numbers.end() && !I.use_empty())
             AtPeak.set(Own->second);
         });
  }
  SmallVector<std::pair<const Value *, unsigned>> Result;
  for (unsigned Index : AtPeak.set_bits())
    Result.emplace_back(Secrets[Index], Bytes[Index]);
  return Result;
}
