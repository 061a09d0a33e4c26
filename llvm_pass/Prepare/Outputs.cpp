//===- Outputs.cpp - Working values that are parked in an output ----------===//
//
// A store to an output that every path overwrites was never meant to be
// published. It goes to a local instead, and so do the loads that read it back:
//
//   out[0] = key & 248;               parked[0] = key & 248;
//   x = f(out[0], in[0]);      ==>    if (in == out) trap;
//   out[0] = x;                       x = f(parked[0], in[0]);
//                                     out[0] = x;
//
// The check is there because a caller that overlaps the two buffers would have
// reached the parked value by the other name.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Variable.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm_pass/Prepare/Unroll.h"
#include "llvm_pass/Prepare/WipeCalls.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRangeList.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include <bitset>

using namespace llvm;
using namespace onsoc;

/// Only so many bytes at the start of an output are followed.
static constexpr unsigned FollowedBytes = 512;
/// In instructions: the most that a loop may grow to, to show what it stores.
static constexpr uint64_t LargestUnrolledStores = 8000;

using Bytes = std::bitset<FollowedBytes>;

static Bytes bytesIn(uint64_t Begin, uint64_t End) {
  return Bytes().set() >> (FollowedBytes - (End - Begin)) << Begin;
}

namespace {

/// A load or a store through the output.
struct Access {
  const SCEV *Offset = nullptr;
  /// All that it may touch, of the bytes that are followed.
  Bytes Reach;
  /// Whether it touches no other bytes than those.
  bool IsBounded = false;
  /// The bytes that every path stores to afterwards.
  Bytes Overwritten;
  bool IsParked = false;

  bool isExact() const { return IsBounded && isa<SCEVConstant>(Offset); }
};

/// The bytes whose current value is in the local, on some path and on all.
struct Parked {
  Bytes Maybe, Surely;
};

/// An access by another pointer, while the bytes in Held are parked.
struct Rival {
  Instruction *At;
  Value *Pointer, *Size;
  Bytes Held;
};

class Output {
public:
  Output(Function &F, const Secrecy &S, Value &Base)
      : F(F), S(S), Base(Base), DL(F.getDataLayout()) {}

  void add(Instruction &I, ScalarEvolution &SE);
  bool keepParkedValuesOut(FunctionAnalysisManager &FAM);

private:
  bool storesTwice() const;
  bool unrollStores(FunctionAnalysisManager &FAM);
  void findOverwrites();
  bool chooseParkedStores();
  void step(Instruction &I, Parked &Now) const;
  DenseMap<const BasicBlock *, Parked> findParkedBytes() const;
  bool plan(Instruction &I, const Parked &Now);
  bool planAccess(Instruction &I, const Access &A, const Parked &Now);
  bool planRival(Instruction &I, Value *Pointer, Value *Size,
                 const Parked &Now);
  void redirect(ScalarEvolution &SE);
  void guardAgainstOverlap();

  Function &F;
  const Secrecy &S;
  Value &Base;
  const DataLayout &DL;
  MapVector<Instruction *, Access> Accesses;
  SmallVector<BasicBlock *> PostOrder;
  /// The accesses that go to the local, each with the bytes that must first be
  /// copied there from the output.
  SmallVector<std::pair<Instruction *, Bytes>, 0> Redirected;
  SmallVector<Rival, 0> Rivals;
};

} // namespace

void Output::add(Instruction &I, ScalarEvolution &SE) {
  Access &A = Accesses[&I];
  A.Offset = SE.removePointerBase(SE.getSCEV(getLoadStorePointerOperand(&I)));
  const ConstantRange Starts = SE.getSignedRange(A.Offset);
  const int64_t Size =
      DL.getTypeStoreSize(getLoadStoreType(&I)).getKnownMinValue();
  const int64_t First = Starts.getSignedMin().getSExtValue();
  const int64_t Last = Starts.getSignedMax().getSExtValue();
  A.IsBounded = First >= 0 && Last <= int64_t(FollowedBytes) - Size &&
                !getLoadStoreType(&I)->isScalableTy();
  if (A.IsBounded)
    A.Reach = bytesIn(First, Last + Size);
  else if (First < int64_t(FollowedBytes))
    A.Reach.set();
}

bool Output::storesTwice() const {
  Bytes Stored;
  return any_of(Accesses, [&](const auto &Entry) {
    const auto &[I, A] = Entry;
    return isa<StoreInst>(I) && A.IsBounded &&
           (std::exchange(Stored, Stored | A.Reach) & A.Reach).any();
  });
}

/// Unrolls a loop whose stores overwrite others, or are overwritten.
bool Output::unrollStores(FunctionAnalysisManager &FAM) {
  const auto &LI = FAM.getResult<LoopAnalysis>(F);
  const auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  for (const auto &Entry : Accesses) {
    Instruction *Store = Entry.first;
    const Access &A = Entry.second;
    Loop *L = LI.getLoopFor(Store->getParent());
    if (!isa<StoreInst>(Store) || !L || !A.IsBounded || A.isExact() ||
        Store->isVolatile())
      continue;
    auto Clashes = [&](const std::pair<Instruction *, Access> &Other) {
      const auto &[I, B] = Other;
      return isa<StoreInst>(I) && B.IsBounded && (A.Reach & B.Reach).any() &&
             !L->contains(I) &&
             (isPotentiallyReachable(I, Store, nullptr, &DT, &LI) ||
              isPotentiallyReachable(Store, I, nullptr, &DT, &LI));
    };
    if (any_of(Accesses, Clashes) &&
        unrollFully(*L, LargestUnrolledStores, FAM))
      return true;
  }
  return false;
}

/// A backward analysis. A path that ends in a trap publishes nothing, and one
/// that runs for ever publishes all.
void Output::findOverwrites() {
  df_iterator_default_set<BasicBlock *> Returning;
  for (BasicBlock *BB : PostOrder)
    if (isa<ReturnInst>(BB->getTerminator()))
      for ([[maybe_unused]] auto *Each : inverse_depth_first_ext(BB, Returning))
        ;
  DenseMap<const BasicBlock *, Bytes> AtEntry;
  for (BasicBlock *BB : PostOrder)
    if (Returning.contains(BB) || isa<UnreachableInst>(BB->getTerminator()))
      AtEntry[BB].set();

  for (bool Changed = true; std::exchange(Changed, false);)
    for (BasicBlock *BB : PostOrder) {
      if (!Returning.contains(BB))
        continue;
      Bytes Later = succ_empty(BB) ? Bytes() : Bytes().set();
      for (BasicBlock *Next : successors(BB))
        Later &= AtEntry.lookup(Next);
      for (Instruction &I : reverse(*BB))
        if (auto *Found = Accesses.find(&I); Found != Accesses.end()) {
          Access &A = Found->second;
          A.Overwritten = Later;
          if (isa<StoreInst>(I) && A.isExact())
            Later |= A.Reach;
        }
      Changed |= std::exchange(AtEntry[BB], Later) != Later;
    }
}

/// Returns whether there are any. A public value is parked only where a secret
/// is too.
bool Output::chooseParkedStores() {
  auto IsTemporary = [](const Instruction *I, const Access &A) {
    return isa<StoreInst>(I) && cast<StoreInst>(I)->isSimple() && A.IsBounded &&
           (A.Reach & ~A.Overwritten).none();
  };
  Bytes Secret;
  for (auto &[I, A] : Accesses)
    if (IsTemporary(I, A) && S.isSecret(I->getOperand(0)))
      Secret |= A.Reach;
  for (auto &[I, A] : Accesses)
    A.IsParked = IsTemporary(I, A) && (A.Reach & Secret).any();
  return Secret.any();
}

void Output::step(Instruction &I, Parked &Now) const {
  const auto *Found = isa<StoreInst>(I) ? Accesses.find(&I) : Accesses.end();
  if (Found == Accesses.end() || !Found->second.isExact())
    return;
  const Access &A = Found->second;
  for (Bytes *Set : {&Now.Maybe, &Now.Surely})
    *Set = A.IsParked ? *Set | A.Reach : *Set & ~A.Reach;
}

/// A forward analysis, which gives the state at the entry of each block.
DenseMap<const BasicBlock *, Parked> Output::findParkedBytes() const {
  DenseMap<const BasicBlock *, Parked> AtEntry = {{&F.getEntryBlock(), {}}};
  for (bool Changed = true; std::exchange(Changed, false);)
    for (BasicBlock *BB : reverse(PostOrder)) {
      Parked Now = AtEntry.lookup(BB);
      for (Instruction &I : *BB)
        step(I, Now);
      for (BasicBlock *Next : successors(BB)) {
        Parked &Known = AtEntry.try_emplace(Next, Now).first->second;
        const Parked Joined = {Known.Maybe | Now.Maybe,
                               Known.Surely & Now.Surely};
        Changed |= Joined.Maybe != Known.Maybe || Joined.Surely != Known.Surely;
        Known = Joined;
      }
    }
  return AtEntry;
}

bool Output::planAccess(Instruction &I, const Access &A, const Parked &Now) {
  if (isa<StoreInst>(I) && A.isExact()) {
    if (A.IsParked)
      Redirected.push_back({&I, {}});
    return true;
  }
  if ((A.Reach & Now.Maybe).none())
    return !A.IsParked;
  const Bytes InMemory = A.Reach & ~Now.Surely;
  Redirected.emplace_back(&I, InMemory);
  if (!A.IsBounded || I.isVolatile() || I.isAtomic() ||
      (InMemory & Now.Maybe).any())
    return false;
  if (isa<StoreInst>(I))
    return A.IsParked && InMemory.none();
  // A byte that will be stored to is there to be read.
  return A.isExact() || (InMemory & ~A.Overwritten).none();
}

bool Output::planRival(Instruction &I, Value *Pointer, Value *Size,
                       const Parked &Now) {
  auto IsRestrict = [](const Value *V) {
    return isa<Argument>(V) && cast<Argument>(V)->hasNoAliasAttr();
  };
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  bool MayOverlap = false;
  for (const Value *Marked : Objects) {
    const Value *Object = objectBehind(Marked);
    // It may be the output itself, by a way that is not followed here.
    if (S.factsOf(Marked).Regions & OutputMemory &&
        (!isa<Argument, GlobalVariable>(Object) ||
         Object == objectBehind(&Base)))
      return false;
    const auto *Global = dyn_cast<GlobalVariable>(Object);
    MayOverlap |= !isa<AllocaInst, ConstantPointerNull>(Object) &&
                  !(Global && Global->isConstant()) && !IsRestrict(Object) &&
                  !IsRestrict(&Base);
  }
  if (!MayOverlap)
    return true;
  Rivals.push_back({&I, Pointer, Size, Now.Maybe});
  return Now.Maybe == Now.Surely && !S.isSecret(Pointer) && !S.isSecret(Size);
}

/// Returns false if \p I stands in the way.
bool Output::plan(Instruction &I, const Parked &Now) {
  // Whoever reads this copy of the address could reach what is parked.
  if (isa<StoreInst>(I) && objectBehind(I.getOperand(0)) == objectBehind(&Base))
    return false;
  if (const auto *Found = Accesses.find(&I); Found != Accesses.end())
    return planAccess(I, Found->second, Now);
  if (Now.Maybe.none() || !I.mayReadOrWriteMemory() || markerOf(I) ||
      isAssumeLikeIntrinsic(&I))
    return true;
  if (I.isVolatile() || I.isAtomic())
    return false;
  if (Value *Pointer = getLoadStorePointerOperand(&I))
    return planRival(
        I, Pointer,
        ConstantInt::get(DL.getIndexType(Pointer->getType()),
                         DL.getTypeStoreSize(getLoadStoreType(&I))),
        Now);
  if (auto *Block = dyn_cast<MemIntrinsic>(&I))
    return planRival(I, Block->getRawDest(), Block->getLength(), Now) &&
           (!isa<MemTransferInst>(Block) ||
            planRival(I, Block->getArgOperand(1), Block->getLength(), Now));
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call &&
         (Call->onlyAccessesInaccessibleMemory() || isEmptyAssembly(*Call));
}

void Output::redirect(ScalarEvolution &SE) {
  Bytes Used;
  for (Instruction *I : make_first_range(Redirected))
    Used |= Accesses[I].Reach;
  unsigned Size = FollowedBytes;
  while (!Used[Size - 1])
    --Size;

  IRBuilder<> B(&F.getEntryBlock().front());
  AllocaInst *Local =
      B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Size), nullptr, "parked");
  const SourcePosition Where = positionOf(F);
  if (const StringRef Name = objectBehind(&Base)->getName(); !Name.empty())
    Local->setMetadata(
        VariableMetadata,
        Variable{Name, Where.File, Where.Line, Where.Column}.encode(
            F.getContext()));

  SCEVExpander Expander(SE, "parked");
  for (auto &[I, InMemory] : Redirected) {
    Value *Offset = Expander.expandCodeFor(Accesses[I].Offset, nullptr, I);
    B.SetInsertPoint(I);
    for (unsigned Byte = 0; Byte < Size; ++Byte)
      if (InMemory[Byte])
        B.CreateStore(
            B.CreateLoad(B.getInt8Ty(),
                         B.CreateConstGEP1_32(B.getInt8Ty(), &Base, Byte)),
            B.CreateConstGEP1_32(B.getInt8Ty(), Local, Byte));
    I->setOperand(isa<StoreInst>(I), B.CreatePtrAdd(Local, Offset));
    setLoadStoreAlignment(I, Align(1));
    I->setAAMetadata(AAMDNodes());
  }
}

/// The runs of set bits in \p Set.
static ByteRanges runsOf(const Bytes &Set) {
  ByteRanges Runs;
  for (unsigned Byte = 0; Byte < FollowedBytes; ++Byte)
    if (Set[Byte] && Byte && Set[Byte - 1])
      ++Runs.back().End;
    else if (Set[Byte])
      Runs.push_back({Byte, Byte + 1});
  return Runs;
}

/// Traps exactly where a rival would touch a parked byte, so that a caller may
/// still work in place if each byte is read before it is stored to.
void Output::guardAgainstOverlap() {
  IRBuilder<> B(F.getContext());
  Type *IndexType = DL.getIndexType(Base.getType());
  SmallVector<std::pair<Instruction *, Value *>> Traps;
  auto TrapIfWithin = [&](Value *Pointer, Value *Low, Value *High,
                          Value *Condition) {
    Value *Distance = B.CreateSub(B.CreatePtrToInt(Pointer, IndexType),
                                  B.CreatePtrToInt(&Base, IndexType));
    Value *IsWithin =
        B.CreateICmpULT(B.CreateSub(Distance, Low), B.CreateSub(High, Low));
    Traps.emplace_back(&*B.GetInsertPoint(), B.CreateAnd(IsWithin, Condition));
  };
  auto Number = [&](int64_t N) { return ConstantInt::getSigned(IndexType, N); };

  // One check serves a block's accesses at fixed offsets from one pointer.
  struct Check {
    Instruction *First;
    ConstantRangeList Distances;
  };
  MapVector<std::pair<BasicBlock *, Value *>, Check> Checks;
  for (const Rival &R : Rivals) {
    int64_t Offset = 0;
    Value *Root = stripConstantSteps(R.Pointer, Offset);
    const auto *Fixed = dyn_cast<ConstantInt>(R.Size);
    B.SetInsertPoint(R.At);
    for (const ByteRange &Run : runsOf(R.Held)) {
      if (Fixed && !Fixed->isZero() && Fixed->getValue().isIntN(31)) {
        Checks.try_emplace({R.At->getParent(), Root}, Check{R.At, {}})
            .first->second.Distances.insert(Run.Begin + 1 -
                                                Fixed->getSExtValue() - Offset,
                                            Run.End - Offset);
        continue;
      }
      Value *Size = B.CreateZExtOrTrunc(R.Size, IndexType);
      TrapIfWithin(R.Pointer, B.CreateSub(Number(Run.Begin + 1), Size),
                   Number(Run.End), B.CreateIsNotNull(Size));
    }
  }
  for (auto &[Key, Each] : Checks) {
    B.SetInsertPoint(Each.First);
    for (const ConstantRange &Range : Each.Distances)
      TrapIfWithin(Key.second, Number(Range.getLower().getSExtValue()),
                   Number(Range.getUpper().getSExtValue()), B.getTrue());
  }
  for (auto [Before, Overlaps] : Traps) {
    B.SetInsertPoint(
        SplitBlockAndInsertIfThen(Overlaps, Before, /*Unreachable=*/true));
    B.CreateIntrinsic(Intrinsic::trap, {});
  }
}

bool Output::keepParkedValuesOut(FunctionAnalysisManager &FAM) {
  if (!storesTwice())
    return false;
  if (unrollStores(FAM))
    return true;
  append_range(PostOrder, post_order(&F));
  findOverwrites();
  if (!chooseParkedStores())
    return false;
  const DenseMap<const BasicBlock *, Parked> AtEntry = findParkedBytes();
  for (BasicBlock *BB : reverse(PostOrder)) {
    Parked Now = AtEntry.lookup(BB);
    for (Instruction &I : *BB) {
      if (!plan(I, Now))
        return false;
      step(I, Now);
    }
  }
  redirect(FAM.getResult<ScalarEvolutionAnalysis>(F));
  guardAgainstOverlap();
  return true;
}

bool onsoc::keepWorkOutOfOutputs(Function &F, const Secrecy &S,
                                 FunctionAnalysisManager &FAM) {
  FAM.invalidate(F, PreservedAnalyses::none());
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  MapVector<Value *, Output> Outputs;
  for (Instruction &I : instructions(F)) {
    Value *Pointer = getLoadStorePointerOperand(&I);
    if (!Pointer || S.factsOf(Pointer).Regions != OutputMemory)
      continue;
    const auto *Root =
        dyn_cast<SCEVUnknown>(SE.getPointerBase(SE.getSCEV(Pointer)));
    // A pointer that changes from one round of a loop to the next is no base.
    if (Value *Base = Root ? Root->getValue() : nullptr;
        Base && isa<Argument, GlobalVariable>(objectBehind(Base)) &&
        (isa<Argument>(Base) || !FAM.getResult<LoopAnalysis>(F).getLoopFor(
                                    cast<Instruction>(Base)->getParent())))
      Outputs.try_emplace(Base, F, S, *Base).first->second.add(I, SE);
  }
  return any_of(make_second_range(Outputs),
                [&](Output &Each) { return Each.keepParkedValuesOut(FAM); });
}
