//===- LocalAccesses.cpp - How a local is used ----------------------------===//

#include "llvm_pass/Prepare/LocalAccesses.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace onsoc;

static bool isPlainAccess(const Use &U) {
  const auto *Load = dyn_cast<LoadInst>(U.getUser());
  const auto *Store = dyn_cast<StoreInst>(U.getUser());
  if (!(Load && Load->isSimple()) &&
      !(Store && Store->isSimple() &&
        U.getOperandNo() == StoreInst::getPointerOperandIndex()))
    return false;
  const auto *I = cast<Instruction>(U.getUser());
  Type *Ty = getLoadStoreType(I);
  return Ty->isSingleValueType() && !Ty->isScalableTy() &&
         !(Ty->isVectorTy() && Ty->isPtrOrPtrVectorTy()) &&
         I->getDataLayout().typeSizeEqualsStoreSize(Ty);
}

std::optional<LocalAccesses> LocalAccesses::of(AllocaInst &Local) {
  if (!Local.isStaticAlloca())
    return std::nullopt;
  LocalAccesses Result(Local);
  bool AddressIsObserved = false;
  Result.Pointers.insert(&Local);
  for (unsigned Next = 0; Next < Result.Pointers.size(); ++Next)
    for (Use &U : Result.Pointers[Next]->uses()) {
      auto *User = cast<Instruction>(U.getUser());
      auto *GEP = dyn_cast<GetElementPtrInst>(User);
      if ((GEP || isa<PHINode, SelectInst>(User)) &&
          User->getType()->isPointerTy()) {
        Result.Pointers.insert(User);
        Result.HasVariableOffsets |= !GEP || !GEP->hasAllConstantIndices();
      } else if (markerOf(*User) == Marker::Member) {
        Result.Pointers.insert(User);
      } else if (isPlainAccess(U)) {
        Result.Accesses.push_back(User);
      } else if (isa<ICmpInst>(User) ||
                 (isa<PtrToIntInst>(User) &&
                  all_of(User->users(), [](auto *Use) {
                    return isa<ICmpInst>(Use) ||
                           cast<Instruction>(Use)->getOpcode() ==
                               Instruction::Sub;
                  }))) {
        AddressIsObserved = true;
      } else if (!User->isLifetimeStartOrEnd()) {
        return std::nullopt;
      }
    }

  for (Value *Pointer : Result.Pointers)
    if (isa<PHINode, SelectInst>(Pointer))
      Result.IsMixed |= any_of(cast<User>(Pointer)->operands(), [&](Value *V) {
        return V->getType()->isPointerTy() && !isa<ConstantData>(V) &&
               !Result.Pointers.contains(V);
      });
  if (Result.IsMixed && AddressIsObserved)
    return std::nullopt;
  return Result;
}

LocalAccesses::Address LocalAccesses::addressOfPhi(PHINode &Phi) {
  IRBuilder<> B(&Phi);
  const unsigned Count = Phi.getNumIncomingValues();
  PHINode *Offset = B.CreatePHI(addressOf(Local).Offset->getType(), Count);
  PHINode *IsLocal = IsMixed ? B.CreatePHI(B.getInt1Ty(), Count) : nullptr;
  const Address Result = {Offset, IsLocal ? cast<Value>(IsLocal) : B.getTrue()};
  Addresses[&Phi] = Result;
  for (auto [Pointer, From] : zip(Phi.incoming_values(), Phi.blocks())) {
    const Address Incoming = addressOf(Pointer);
    Offset->addIncoming(Incoming.Offset, From);
    if (IsLocal)
      IsLocal->addIncoming(Incoming.IsLocal, From);
  }
  return Result;
}

LocalAccesses::Address LocalAccesses::addressOf(Value *Pointer) {
  const DataLayout &DL = Local->getDataLayout();
  if (Pointer == Local || !Pointers.contains(Pointer))
    return {ConstantInt::get(DL.getIndexType(Local->getType()), 0),
            ConstantInt::getBool(Local->getContext(),
                                 Pointer == Local || !IsMixed)};
  if (auto Known = Addresses.find(Pointer); Known != Addresses.end())
    return Known->second;
  if (auto *Phi = dyn_cast<PHINode>(Pointer))
    return addressOfPhi(*Phi);
  if (auto *Member = dyn_cast<CallInst>(Pointer))
    return addressOf(Member->getArgOperand(0));

  IRBuilder<> B(cast<Instruction>(Pointer));
  Address Result{};
  if (auto *Select = dyn_cast<SelectInst>(Pointer)) {
    const Address T = addressOf(Select->getTrueValue());
    const Address F = addressOf(Select->getFalseValue());
    Value *Condition = Select->getCondition();
    Result = {B.CreateSelect(Condition, T.Offset, F.Offset),
              IsMixed ? B.CreateSelect(Condition, T.IsLocal, F.IsLocal)
                      : B.getTrue()};
  } else {
    auto *GEP = cast<GetElementPtrInst>(Pointer);
    const Address Base = addressOf(GEP->getPointerOperand());
    Result = {B.CreateAdd(Base.Offset,
                          emitGEPOffset(&B, DL, GEP, /*NoAssumptions=*/true)),
              Base.IsLocal};
  }
  return Addresses[Pointer] = Result;
}

void LocalAccesses::retire() {
  for (User *U : make_early_inc_range(Local->users()))
    if (auto *I = cast<Instruction>(U); I->isLifetimeStartOrEnd())
      I->eraseFromParent();
  // The unused slot stays for comparisons of its address, unless a pointer may
  // lead either to it or elsewhere.
  if (!IsMixed)
    return;
  Local->replaceAllUsesWith(PoisonValue::get(Local->getType()));
  Local->eraseFromParent();
}
