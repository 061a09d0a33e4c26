//===- Convention.cpp - Where arguments travel ----------------------------===//

#include "llvm_pass/Target/Convention.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace onsoc;

SmallVector<Type *> onsoc::leavesOf(Type *Ty) {
  SmallVector<Type *> Leaves;
  if (auto *Array = dyn_cast<ArrayType>(Ty))
    for (uint64_t Left = Array->getNumElements(); Left; --Left)
      Leaves.append(leavesOf(Array->getElementType()));
  else if (Ty->isStructTy())
    for (Type *Element : Ty->subtypes())
      Leaves.append(leavesOf(Element));
  else if (!Ty->isVoidTy())
    Leaves.push_back(Ty);
  return Leaves;
}

StringRef onsoc::namedAbiOf(const Function &F) {
  const auto *Name =
      dyn_cast_or_null<MDString>(F.getParent()->getModuleFlag("target-abi"));
  return Name ? Name->getString() : "";
}

namespace {

class Allocator {
public:
  Allocator(const Convention &C, ArrayRef<StringLiteral> Registers,
            const DataLayout &DL)
      : C(C), Registers(Registers), DL(DL), TakenSlots(C.VectorSlots) {}

  Place take(Type *Ty) {
    const SmallVector<Type *> Leaves = leavesOf(Ty);
    if (Leaves.empty())
      return {};
    // The x87's long double goes on the stack.
    if (Ty->isX86_FP80Ty())
      return takeStack(DL.getTypeAllocSize(Ty), DL.getABITypeAlign(Ty));
    if (C.SplitsVectors && all_of(Leaves, IsaPred<FixedVectorType>))
      return takeElements(Ty, Leaves);
    const bool FallsBack =
        C.FloatsFallBack &&
        (TakenSlots.all() || DL.getTypeStoreSize(Leaves.front()) > C.WordBytes);
    if (C.VectorSlots && !Leaves.front()->isIntOrPtrTy() && !FallsBack)
      return takeVectors(Ty, Leaves);
    return takeWords(DL.getTypeStoreSize(Ty), DL.getABITypeAlign(Ty),
                     Ty->isAggregateType());
  }

  Place takeCopy(Type *Ty, Align Alignment) {
    const uint64_t Size = DL.getTypeAllocSize(Ty);
    Place P = C.SplitsAggregates ? takeWords(Size, Alignment, true)
                                 : takeStack(Size, Alignment);
    P.Parts.clear();
    return P;
  }

private:
  Place takeStack(uint64_t Size, Align Alignment) {
    Alignment = std::max(Alignment, Align(C.WordBytes));
    if (C.IsAAPCS)
      Alignment = std::min(Alignment, Align(2 * C.WordBytes));
    Place P;
    P.StackOffset = alignTo(StackSize, Alignment);
    StackSize = P.StackOffset + alignTo(Size, C.WordBytes);
    return P;
  }

  Place takeWords(uint64_t Size, Align Alignment, bool IsAggregate) {
    if (C.IsAAPCS && Alignment > C.WordBytes)
      NextWord = alignTo(NextWord, 2);
    const uint64_t Room = (Registers.size() - NextWord) * C.WordBytes;
    if (Size > Room) {
      const bool Splits =
          C.SplitsAggregates && (IsAggregate || C.FloatsFallBack) && !StackSize;
      if (C.IsAAPCS || Splits)
        NextWord = Registers.size();
      return takeStack(Splits ? Size - Room : Size, Alignment);
    }
    Place P;
    for (uint64_t Done = 0; Done < Size; Done += C.WordBytes)
      P.Parts.push_back({Registers[NextWord++].str(),
                         std::min<unsigned>(Size - Done, C.WordBytes)});
    return P;
  }

  Place takeElements(Type *Ty, ArrayRef<Type *> Vectors) {
    SmallVector<Type *> Elements;
    for (Type *Vector : Vectors)
      Elements.append(cast<FixedVectorType>(Vector)->getNumElements(),
                      Vector->getScalarType());
    if (C.VectorSlots && Elements.front()->isFloatingPointTy())
      return takeVectors(Ty, Elements);
    const uint64_t Each =
        alignTo(DL.getTypeStoreSize(Elements.front()), C.WordBytes);
    return takeWords(Elements.size() * Each, DL.getABITypeAlign(Ty),
                     /*IsAggregate=*/true);
  }

  /// The first free run of slots, which lets a float fill a gap on Arm.
  Place takeVectors(Type *Ty, ArrayRef<Type *> Leaves) {
    const unsigned Bytes = DL.getTypeStoreSize(Leaves.front());
    const unsigned Width =
        C.VectorSlotBytes ? divideCeil(Bytes, C.VectorSlotBytes) : 1;
    const unsigned Run = Width * Leaves.size();
    for (unsigned First = 0; First + Run <= C.VectorSlots; First += Width) {
      if (any_of(seq(First, First + Run),
                 [&](unsigned N) { return TakenSlots.test(N); }))
        continue;
      TakenSlots.set(First, First + Run);
      Place P;
      for (unsigned Slot = First; Slot < First + Run; Slot += Width)
        P.Parts.push_back({C.VectorName(Slot, Bytes), Bytes});
      return P;
    }
    TakenSlots.set();
    return takeStack(DL.getTypeAllocSize(Ty), DL.getABITypeAlign(Ty));
  }

  const Convention &C;
  ArrayRef<StringLiteral> Registers;
  const DataLayout &DL;
  unsigned NextWord = 0;
  SmallBitVector TakenSlots;
  uint64_t StackSize = 0;
};

} // namespace

SmallVector<Place> Convention::placeArguments(const Function &F) const {
  Allocator Free(*this, Arguments, F.getDataLayout());
  SmallVector<Place> Places;
  for (const Argument &A : F.args()) {
    if (A.hasStructRetAttr() && !ResultAddress.empty())
      Places.push_back({{{ResultAddress.str(), WordBytes}}});
    else if (A.hasByValAttr())
      Places.push_back(
          Free.takeCopy(A.getParamByValType(), A.getParamAlign().valueOrOne()));
    else
      Places.push_back(Free.take(A.getType()));
  }
  return Places;
}

Place Convention::placeResult(const Function &F) const {
  Allocator Free(*this, Results, F.getDataLayout());
  Place Result;
  for (Type *Leaf : leavesOf(F.getReturnType())) {
    const Place P = Free.take(Leaf);
    if (P.isOnStack())
      return {};
    Result.Parts.append(P.Parts);
  }
  for (Place::Part &Part : Result.Parts)
    Part.Bytes = std::max(Part.Bytes, NarrowestResult);
  return Result;
}

bool Convention::describes(const Function &F) {
  return is_contained<CallingConv::ID>(
      {CallingConv::C, CallingConv::X86_64_SysV, CallingConv::ARM_AAPCS,
       CallingConv::ARM_AAPCS_VFP},
      F.getCallingConv());
}
