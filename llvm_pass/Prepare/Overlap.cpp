//===- Overlap.cpp - Other names for a parked byte ------------------------===//

#include "llvm_pass/Prepare/Overlap.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/ConstantRangeList.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace onsoc;

void onsoc::guardAgainstOverlap(Value &Base, ArrayRef<Rival> Rivals) {
  if (Rivals.empty())
    return;
  IRBuilder<> B(Base.getContext());
  Type *IndexType =
      Rivals.front().At->getDataLayout().getIndexType(Base.getType());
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
    for (const ByteRange &Run : R.Held) {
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
