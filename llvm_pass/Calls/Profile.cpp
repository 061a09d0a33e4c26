//===- Profile.cpp - What a helper costs and touches ----------------------===//

#include "llvm_pass/Calls/Profile.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace onsoc;

/// A loop weighs as if it were unrolled at most this often.
static constexpr unsigned MostRounds = 64;
/// Offsets of more bits than this count as unknown, so that no sum overflows.
static constexpr unsigned OffsetBits = 24;

void Span::include(const Span &Other) {
  if (empty())
    *this = Other;
  else if (!Other.empty())
    *this = {std::min(Begin, Other.Begin), std::max(End, Other.End)};
}

static Footprint unbounded() { return {false, true, true, {}, {}, 0}; }

namespace {

class Profiler {
public:
  Profiler(Function &F, FunctionAnalysisManager &FAM,
           function_ref<const Profile *(CallBase &)> OfCallee)
      : F(F), SE(FAM.getResult<ScalarEvolutionAnalysis>(F)),
        Loops(FAM.getResult<LoopAnalysis>(F)),
        Dominators(FAM.getResult<DominatorTreeAnalysis>(F)),
        PostDominators(FAM.getResult<PostDominatorTreeAnalysis>(F)),
        OfCallee(OfCallee) {}

  uint64_t weight();
  Footprint footprintOf(Value &Base);

private:
  Footprint footprintAt(Use &U);
  bool alwaysRuns(const BasicBlock &BB);
  bool reachesBothEnds(const SCEV *Offset, const BasicBlock &At);
  void add(Footprint &Total, Value &Base, Use &U);

  Function &F;
  ScalarEvolution &SE;
  const LoopInfo &Loops;
  const DominatorTree &Dominators;
  const PostDominatorTree &PostDominators;
  function_ref<const Profile *(CallBase &)> OfCallee;
  SmallPtrSet<const Value *, 8> Open;
};

} // namespace

uint64_t Profiler::weight() {
  uint64_t Total = 0;
  for (BasicBlock &BB : F) {
    uint64_t Rounds = 1;
    for (const Loop *L = Loops.getLoopFor(&BB); L; L = L->getParentLoop())
      Rounds *= std::clamp(SE.getSmallConstantTripCount(L), 1U, MostRounds);
    Rounds = std::min<uint64_t>(Rounds, MostRounds);
    for (Instruction &I : BB) {
      auto *Call = dyn_cast<CallBase>(&I);
      const Profile *Callee = Call ? OfCallee(*Call) : nullptr;
      Total = SaturatingMultiplyAdd<uint64_t>(
          Rounds, Callee ? Callee->Weight : 1, Total);
    }
  }
  return Total;
}

/// What the user of \p U does through it.
Footprint Profiler::footprintAt(Use &U) {
  auto &User = *cast<Instruction>(U.getUser());
  auto Access = [](int64_t Bytes, bool Writes, unsigned WordBytes) {
    return Footprint{true, !Writes, Writes, {0, Bytes}, {0, Bytes}, WordBytes};
  };
  if (isa<LoadInst>(User) ||
      (isa<StoreInst>(User) &&
       U.getOperandNo() == StoreInst::getPointerOperandIndex())) {
    Type *Ty = getLoadStoreType(&User);
    const TypeSize Size = F.getDataLayout().getTypeStoreSize(Ty);
    if (Size.isScalable())
      return unbounded();
    return Access(Size, isa<StoreInst>(User), Ty->isIntegerTy() ? Size : 0);
  }
  if (auto *Block = dyn_cast<MemIntrinsic>(&User)) {
    const auto *Length = dyn_cast<ConstantInt>(Block->getLength());
    const bool Writes = U.getOperandNo() == 0;
    return Length && Length->getValue().isIntN(OffsetBits)
               ? Access(Length->getSExtValue(), Writes, 0)
               : Footprint{false, !Writes, Writes, {}, {}, 0};
  }
  if (markerOf(User))
    return footprintOf(User);
  auto *Call = dyn_cast<CallBase>(&User);
  const Profile *Callee = Call ? OfCallee(*Call) : nullptr;
  return Callee && U.getOperandNo() < Callee->Footprints.size()
             ? Callee->Footprints[U.getOperandNo()]
             : unbounded();
}

/// Whether \p BB runs in every call, and in every round of the loops around it.
bool Profiler::alwaysRuns(const BasicBlock &BB) {
  const BasicBlock *Inner = &BB;
  for (const Loop *L = Loops.getLoopFor(&BB); L; L = L->getParentLoop()) {
    const BasicBlock *Latch = L->getLoopLatch();
    if (!Latch || L->getExitingBlock() != Latch ||
        !Dominators.dominates(Inner, Latch))
      return false;
    Inner = L->getHeader();
  }
  return PostDominators.dominates(Inner, &F.getEntryBlock());
}

/// Whether \p Offset is sure to take the least and greatest values of its
/// range.
bool Profiler::reachesBothEnds(const SCEV *Offset, const BasicBlock &At) {
  const ConstantRange Range = SE.getSignedRange(Offset);
  const auto *Counter = dyn_cast<SCEVAddRecExpr>(Offset);
  if (!Counter)
    return isa<SCEVConstant>(Offset);
  const auto *First = dyn_cast<SCEVConstant>(Counter->getStart());
  const SCEV *Rounds = SE.getBackedgeTakenCount(Counter->getLoop());
  if (!First || !isa<SCEVConstant>(Rounds) ||
      !Counter->getLoop()->contains(&At))
    return false;
  const auto *Last =
      dyn_cast<SCEVConstant>(Counter->evaluateAtIteration(Rounds, SE));
  return Last &&
         APIntOps::smin(First->getAPInt(), Last->getAPInt()) ==
             Range.getSignedMin() &&
         APIntOps::smax(First->getAPInt(), Last->getAPInt()) ==
             Range.getSignedMax();
}

void Profiler::add(Footprint &Total, Value &Base, Use &U) {
  const Footprint Here = footprintAt(U);
  Total.Reads |= Here.Reads;
  Total.Writes |= Here.Writes;
  Total.WordBytes = std::max(Total.WordBytes, Here.WordBytes);
  Total.IsBounded &= Here.IsBounded;
  if (!Total.IsBounded || Here.Possible.empty())
    return;
  const SCEV *Offset = SE.getMinusSCEV(SE.getSCEV(U), SE.getSCEV(&Base));
  Total.IsBounded = !isa<SCEVCouldNotCompute>(Offset) &&
                    SE.getSignedRange(Offset).getMinSignedBits() <= OffsetBits;
  if (!Total.IsBounded)
    return;
  auto Moved = [&](const Span &S) {
    return Span{S.Begin + SE.getSignedRangeMin(Offset).getSExtValue(),
                S.End + SE.getSignedRangeMax(Offset).getSExtValue()};
  };
  Total.Possible.include(Moved(Here.Possible));
  const BasicBlock &At = *cast<Instruction>(U.getUser())->getParent();
  if (!Here.Certain.empty() && alwaysRuns(At) && reachesBothEnds(Offset, At))
    Total.Certain.include(Moved(Here.Certain));
}

Footprint Profiler::footprintOf(Value &Base) {
  // A marker in a loop may lead back to itself.
  if (!Open.insert(&Base).second)
    return unbounded();
  Footprint Total;
  SetVector<Value *> Derived;
  Derived.insert(&Base);
  for (size_t Next = 0; Next < Derived.size(); ++Next)
    for (Use &U : Derived[Next]->uses()) {
      User *By = U.getUser();
      if (isa<GetElementPtrInst, PHINode, SelectInst>(By) &&
          By->getType()->isPointerTy())
        Derived.insert(By);
      else
        add(Total, Base, U);
    }
  Open.erase(&Base);
  return Total;
}

Profile onsoc::profile(Function &F, FunctionAnalysisManager &FAM,
                       function_ref<const Profile *(CallBase &)> OfCallee) {
  Profiler Worker(F, FAM, OfCallee);
  Profile Result{Worker.weight(), {}};
  for (Argument &A : F.args())
    Result.Footprints.push_back(
        A.getType()->isPointerTy() ? Worker.footprintOf(A) : Footprint());
  return Result;
}
