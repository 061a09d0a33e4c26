//===- Members.cpp - Arrays inside secret structs -------------------------===//
//
// In `ctx.buffer[ctx.used]` the index stays inside the buffer, but only the
// front end's address arithmetic says so. Without that, the store could reach
// `used` too, which would then be secret.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Variable.h"
#include "llvm_pass/Prepare/Layout.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace onsoc;

void onsoc::markMembers(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *GEP = dyn_cast<GetElementPtrInst>(&I);
    if (!GEP || !GEP->getSourceElementType()->isStructTy() ||
        !GEP->getResultElementType()->isArrayTy() ||
        !GEP->getType()->isPointerTy())
      continue;
    const uint64_t Size =
        F.getDataLayout().getTypeAllocSize(GEP->getResultElementType());
    IRBuilder<> B(GEP->getNextNode());
    CallInst *Marked =
        createMarker(B, Marker::Member, GEP, {std::to_string(Size)});
    GEP->replaceUsesWithIf(Marked,
                           [&](Use &U) { return U.getUser() != Marked; });
  }
}

namespace {

/// A use of the bytes [Begin, End) of a local.
struct Slice {
  Use *U;
  int64_t Begin, End;

  bool isMember() const { return markerOf(*U->getUser()) == Marker::Member; }
  bool contains(const Slice &S) const {
    return Begin <= S.Begin && S.End <= End;
  }
  bool overlaps(const Slice &S) const { return Begin < S.End && S.Begin < End; }
};

} // namespace

/// Whether a constant access through \p Member runs past its \p Size bytes, as
/// a memcpy of two neighbouring arrays does.
static bool isOverrun(const Value &Member, int64_t Size, const DataLayout &DL) {
  return any_of(Member.users(), [&](const User *U) {
    const auto *GEP = dyn_cast<GEPOperator>(U);
    APInt Offset(DL.getIndexTypeSizeInBits(Member.getType()), 0);
    return GEP && GEP->accumulateConstantOffset(DL, Offset) &&
           (Offset.isNegative() || Offset.sge(Size)) &&
           any_of(GEP->users(), IsaPred<LoadInst, StoreInst>);
  });
}

/// Returns false if some use has no known extent.
static bool collectSlices(Value &Address, int64_t Offset, const DataLayout &DL,
                          SmallVectorImpl<Slice> &Slices) {
  for (Use &U : Address.uses()) {
    auto *User = cast<Instruction>(U.getUser());
    int64_t Size = 0;
    if (auto *GEP = dyn_cast<GetElementPtrInst>(User)) {
      APInt Step(DL.getIndexTypeSizeInBits(GEP->getType()), 0);
      if (!GEP->accumulateConstantOffset(DL, Step) ||
          !collectSlices(*GEP, Offset + Step.getSExtValue(), DL, Slices))
        return false;
      continue;
    }
    if (markerOf(*User) == Marker::Member) {
      Size = sizeOfMember(*cast<CallInst>(User));
      if (!Size || isOverrun(*User, Size, DL))
        return false;
    } else if (getLoadStorePointerOperand(User) == &Address) {
      Size = DL.getTypeStoreSize(getLoadStoreType(User));
    } else if (!User->isLifetimeStartOrEnd()) {
      return false;
    }
    if (Size)
      Slices.push_back({&U, Offset, Offset + Size});
  }
  return true;
}

static void moveToOwnLocal(AllocaInst &Struct, const Slice &Member,
                           ArrayRef<Slice> Slices) {
  IRBuilder<> B(&Struct);
  AllocaInst *Array =
      B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Member.End - Member.Begin),
                     nullptr, Struct.getName() + ".member");
  Array->setAlignment(Struct.getAlign());
  Array->setMetadata(VariableMetadata, Struct.getMetadata(VariableMetadata));
  for (const Slice &S : Slices)
    if (Member.contains(S)) {
      B.SetInsertPoint(cast<Instruction>(S.U->getUser()));
      S.U->set(B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Array,
                                            S.Begin - Member.Begin));
    }
}

static bool splitStruct(AllocaInst &Struct) {
  SmallVector<Slice> Slices;
  if (!Struct.isStaticAlloca() ||
      !collectSlices(Struct, 0, Struct.getDataLayout(), Slices))
    return false;
  SmallVector<Slice> Moved;
  for (const Slice &Member : Slices) {
    auto Straddles = [&](const Slice &S) {
      return Member.overlaps(S) && !Member.contains(S);
    };
    auto Covers = [&](const Slice &S) { return S.contains(Member); };
    if (Member.isMember() && none_of(Moved, Covers) &&
        none_of(Slices, Straddles)) {
      moveToOwnLocal(Struct, Member, Slices);
      Moved.push_back(Member);
    }
  }
  return !Moved.empty();
}

/// Whether an address at a run-time offset is computed from \p Address.
static bool isIndexed(const Value &Address) {
  return any_of(Address.users(), [](const User *U) {
    if (const auto *GEP = dyn_cast<GetElementPtrInst>(U))
      return !GEP->hasAllConstantIndices() || isIndexed(*GEP);
    return markerOf(*U) ? isIndexed(*U)
                        : isa<PHINode, SelectInst, MemIntrinsic>(U);
  });
}

/// Whether \p Member alone keeps an index off the rest of a secret local.
static bool boundsAnIndex(const CallInst &Member, const Secrecy &S) {
  const auto *Local = dyn_cast<AllocaInst>(objectBehind(&Member));
  if (!Local || !S.holdsSecret(Local) || !sizeOfMember(Member))
    return false;
  const std::optional<TypeSize> Size =
      Local->getAllocationSize(Local->getDataLayout());
  return Size && uint64_t(sizeOfMember(Member)) < Size->getKnownMinValue() &&
         isIndexed(Member);
}

static SmallVector<CallInst *> membersIn(Function &F) {
  SmallVector<CallInst *> Members;
  forEachMarker(F, [&](CallInst &Call, Marker M) {
    if (M == Marker::Member)
      Members.push_back(&Call);
  });
  return Members;
}

static bool removeAll(ArrayRef<CallInst *> Markers) {
  for (CallInst *Call : Markers)
    removeMarker(*Call);
  return !Markers.empty();
}

bool onsoc::splitMembers(Function &F, const Secrecy &S) {
  SmallVector<CallInst *> Members = membersIn(F);
  if (Members.empty())
    return false;
  const bool HasSplit = count_if(
      S.secretLocals(), [](AllocaInst *Local) { return splitStruct(*Local); });
  std::optional<Secrecy> Renewed;
  const Secrecy &Now = HasSplit ? Renewed.emplace(F) : S;
  erase_if(Members,
           [&](CallInst *Member) { return boundsAnIndex(*Member, Now); });
  return removeAll(Members) || HasSplit;
}

bool onsoc::dropMemberMarkers(Function &F) { return removeAll(membersIn(F)); }
