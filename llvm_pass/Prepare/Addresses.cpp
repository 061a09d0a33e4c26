//===- Addresses.cpp - Markers on addresses -------------------------------===//

#include "llvm_pass/IR/Declared.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/PointerSlot.h"
#include "llvm_pass/Prepare/Layout.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace onsoc;

static void markGlobal(Function &F, GlobalVariable &G, Kind K) {
  convertUsersOfConstantsToInstructions(&G, &F);
  SmallVector<Use *> Uses;
  for (Use &U : G.uses())
    if (auto *I = dyn_cast<Instruction>(U.getUser());
        I && I->getFunction() == &F)
      Uses.push_back(&U);
  if (Uses.empty())
    return;

  // The address of a thread-local variable is the result of an intrinsic.
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *Marked = G.isThreadLocal() ? nullptr : markAs(B, K, &G, {G.getName()});
  for (Use *U : Uses) {
    auto *User = cast<Instruction>(U->getUser());
    if (Marked) {
      U->set(Marked);
    } else if (User->getType()->isPointerTy()) {
      B.SetInsertPoint(*User->getInsertionPointAfterDef());
      markUsesAs(B, K, *User, {G.getName()});
    }
  }
}

static void markReturnedPointer(CallBase &Call) {
  const Kind Result = Signature::ofCallee(Call).Result;
  if (!isPointerKind(Result))
    return;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call))
    SplitEdge(Invoke->getParent(), Invoke->getNormalDest());
  IRBuilder<> B(Call.getContext());
  B.SetInsertPoint(*Call.getInsertionPointAfterDef());
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  markUsesAs(B, Result, Call);
}

void onsoc::markAnnotatedAddresses(Function &F) {
  for (GlobalVariable &G : F.getParent()->globals())
    if (std::optional<Kind> K = kindOf(G))
      markGlobal(F, G, *K);

  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Calls.push_back(Call);
  for (CallBase *Call : Calls)
    markReturnedPointer(*Call);

  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  const Signature Declared = Signature::of(F);
  for (auto [A, P] : zip(F.args(), Declared.Parameters))
    if (!P.Ranges.empty()) {
      SmallVector<Use *> Uses(make_pointer_range(A.uses()));
      Value *Marked = &A;
      if (P.K == Kind::SecretOutputPointer)
        for (const ByteRange &R : P.Ranges)
          Marked = markStateField(B, Marked,
                                  A.getName().str() + spell(ByteRanges{R}), R);
      Marked = createMarker(B, Marker::SecretFields, Marked, {spell(P.Ranges)});
      for (Use *U : Uses)
        U->set(Marked);
    }
}

void onsoc::pinAnnotatedGlobals(Module &M) {
  SmallVector<GlobalValue *> Pinned;
  for (GlobalVariable &G : M.globals())
    if (kindOf(G) && G.hasLocalLinkage())
      Pinned.push_back(&G);
  appendToCompilerUsed(M, Pinned);
}

/// The uses of \p Address, and of the addresses computed from it, that do
/// something other than compute an address.
static SmallVector<Use *> accessesThrough(Value &Address) {
  SmallVector<Use *> Accesses;
  SmallSetVector<Value *, 16> Derived;
  Derived.insert(&Address);
  for (unsigned Next = 0; Next < Derived.size(); ++Next)
    for (Use &U : Derived[Next]->uses()) {
      std::optional<Marker> M = markerOf(*U.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst>(U.getUser()) ||
          (M && M != Marker::Secret && M != Marker::Declassify))
        Derived.insert(U.getUser());
      else
        Accesses.push_back(&U);
    }
  return Accesses;
}

static StoreInst *asStoreThrough(Use &U) {
  return U.getOperandNo() == StoreInst::getPointerOperandIndex()
             ? dyn_cast<StoreInst>(U.getUser())
             : nullptr;
}

static bool isLoadOrStoreThrough(Use *U) {
  return isa<LoadInst, ICmpInst, LifetimeIntrinsic>(U->getUser()) ||
         asStoreThrough(*U);
}

static void markStored(StoreInst &Store, MarkerSource Source) {
  IRBuilder<> B(&Store);
  Store.setOperand(0, markAs(B, Kind::Secret, Store.getValueOperand(), Source));
}

static void markLoaded(LoadInst &Load, MarkerSource Source) {
  IRBuilder<> B(Load.getNextNode());
  B.SetCurrentDebugLocation(Load.getDebugLoc());
  markUsesAs(B, Kind::Secret, Load, Source);
}

/// What is stored in a local that was declared secret becomes secret. The
/// marker stays while anything else could write the local.
static bool resolveSecretLocal(CallInst &Marked) {
  const SmallVector<Use *> Accesses = accessesThrough(Marked);
  if (!all_of(Accesses, isLoadOrStoreThrough))
    return false;
  for (Use *U : Accesses)
    if (StoreInst *Store = asStoreThrough(*U))
      markStored(*Store, sourceOf(Marked));
  removeMarker(Marked);
  return true;
}

/// A pointer marker on a local's address must not keep the local in memory.
static bool resolvePointerToLocal(CallInst &Marked, const Secrecy &S) {
  const Facts Address = S.factsOf(Marked.getArgOperand(0));
  if (Address.Locals.empty() || Address.Regions)
    return false;
  // A local whose address escapes is ordinary memory.
  for (AllocaInst *Local : Address.Locals)
    if (!all_of(accessesThrough(*Local), [](Use *U) {
          return isLoadOrStoreThrough(U) || isa<MemIntrinsic>(U->getUser());
        }))
      return false;
  const SmallVector<Use *> Accesses = accessesThrough(Marked);
  if (any_of(Accesses, [](Use *U) { return isa<MemIntrinsic>(U->getUser()); }))
    return false;
  for (Use *U : Accesses)
    if (auto *Load = dyn_cast<LoadInst>(U->getUser()))
      markLoaded(*Load, sourceOf(Marked));
  removeMarker(Marked);
  return true;
}

/// The bytes of \p Struct that the load or store by \p U touches, if they are
/// fixed.
static std::optional<ByteRange> extentOf(const Use &U, const CallInst &Struct) {
  const std::optional<int64_t> Begin = offsetFrom(Struct, U.get());
  if (!Begin || !isa<LoadInst, StoreInst>(U.getUser()))
    return std::nullopt;
  const int64_t Size =
      Struct.getDataLayout().getTypeStoreSize(getLoadStoreType(U.getUser()));
  return ByteRange{*Begin, *Begin + Size};
}

static bool mayReadSecretField(const Use &U, const CallInst &Struct) {
  if (!isa<LoadInst>(U.getUser()))
    return !isa<ICmpInst, StoreInst, ReturnInst>(U.getUser());
  const std::optional<ByteRange> Read = extentOf(U, Struct);
  return !Read || any_of(rangesOf(Struct), [&](const ByteRange &R) {
    return Read->Begin < R.End && R.Begin < Read->End;
  });
}

static bool isWriteThrough(Use &U) {
  const auto *Call = dyn_cast<CallBase>(U.getUser());
  if (!Call)
    return asStoreThrough(U);
  return isa<MemIntrinsic>(Call)
             ? U.getOperandNo() == 0
             : Signature::ofCallee(*Call).argument(U.getOperandNo()) ==
                   Kind::SecretOutputPointer;
}

/// What of \p Struct a write with no fixed extent is taken to stay within.
static std::optional<ByteRange> memberOf(const Use &U, const CallInst &Struct) {
  if (const std::optional<ByteRange> Array = memberAround(U.get(), Struct))
    return Array;
  // A callee that gets the start of the struct may write to all of it.
  const int64_t Start = offsetFrom(Struct, U.get()).value_or(0);
  if (!Start || isa<StoreInst, MemIntrinsic>(U.getUser()))
    return std::nullopt;
  return ByteRange{Start, Start + 1};
}

/// Lets the writes that are seen to stay within the field hold secrets.
static bool resolveStateField(CallInst &Struct) {
  for (Use *U : accessesThrough(Struct)) {
    if (!isWriteThrough(*U))
      continue;
    const std::optional<ByteRange> Fixed = extentOf(*U, Struct);
    const std::optional<ByteRange> Written =
        Fixed ? Fixed : memberOf(*U, Struct);
    for (const ByteRange &Field : rangesOf(Struct)) {
      if (!Written || Written->Begin < Field.Begin || Written->End > Field.End)
        continue;
      // At fixed offsets one marker serves the field, once its copies merge.
      IRBuilder<> B(cast<Instruction>(U->getUser()));
      auto At = [&](Value *Base, int64_t Offset) {
        return B.CreateConstGEP1_64(B.getInt8Ty(), Base, Offset);
      };
      Value *Marked =
          markAs(B, Kind::SecretOutputPointer,
                 Fixed ? At(&Struct, Field.Begin) : U->get(), sourceOf(Struct));
      U->set(Fixed ? At(Marked, Fixed->Begin - Field.Begin) : Marked);
    }
  }
  removeMarker(Struct);
  return true;
}

static bool resolveSecretFields(CallInst &Struct) {
  for (Use *U : accessesThrough(Struct))
    if (mayReadSecretField(*U, Struct)) {
      IRBuilder<> B(cast<Instruction>(U->getUser()));
      U->set(markAs(B, Kind::SecretPointer, U->get(),
                    {"", sourceOf(Struct).Declaration}));
    }
  removeMarker(Struct);
  return true;
}

/// An address may be stored in an annotated pointer in memory, since each load
/// of that pointer is marked again.
static bool handOverToSlot(StoreInst &Store, const Secrecy &S) {
  auto *Marked = dyn_cast<CallInst>(Store.getValueOperand());
  if (!Marked || !Marked->hasMetadata(PointerSlotMetadata) ||
      !S.factsOf(Store.getPointerOperand()).Regions)
    return false;
  Value *Address = Marked->getArgOperand(0);
  const Facts Given = S.factsOf(Address);
  const std::optional<unsigned> HandOver =
      numberIn(Marked->getFnAttr(HandOverAttribute));
  IRBuilder<> B(&Store);
  Store.setOperand(0, Given.Regions & ~PlainMemory && !Given.Origin
                          ? markAs(B, Kind::Output, Address, {"", HandOver})
                          : Address);
  return true;
}

bool onsoc::resolveAddressMarkers(Function &F, const Secrecy &S) {
  bool Changed = false;
  for (Instruction &I : instructions(F))
    if (auto *Store = dyn_cast<StoreInst>(&I))
      Changed |= handOverToSlot(*Store, S);
  forEachMarker(F, [&](CallInst &Call, Marker M) {
    if (M == Marker::SecretLocal)
      Changed |= resolveSecretLocal(Call);
    else if (M == Marker::SecretFields)
      Changed |= resolveSecretFields(Call);
    else if (M == Marker::StateField)
      Changed |= resolveStateField(Call);
    else if (isPointerMarker(M))
      Changed |= resolvePointerToLocal(Call, S);
  });
  return Changed;
}

static bool isRedundant(const CallInst &Call, Marker M, const Secrecy &S) {
  const Value *Operand = Call.getArgOperand(0);
  if (isPointerMarker(M) && M != Marker::StateField)
    return S.factsOf(Operand).Regions == S.factsOf(&Call).Regions;
  if (M != Marker::Secret)
    return false;
  // A phi or a local may be secret only because of this very marker.
  SmallSetVector<const Value *, 16> Inputs;
  Inputs.insert(Operand);
  for (unsigned Next = 0; Next < Inputs.size(); ++Next) {
    const Value *V = Inputs[Next];
    if (!S.isSecret(V))
      continue;
    if (const auto *Load = dyn_cast<LoadInst>(V)) {
      if (const Facts Address = S.factsOf(Load->getPointerOperand());
          Address.Locals.empty() && !(Address.Regions & PlainMemory))
        return true;
    } else if (isa<Argument>(V) || markerOf(*V) == Marker::Secret) {
      if (V != &Call)
        return true;
    } else if (!isa<SelectInst>(V)) {
      Inputs.insert_range(cast<User>(V)->operands());
    }
  }
  return false;
}

bool onsoc::dropRedundantMarkers(Function &F, const Secrecy &S) {
  bool Changed = false;
  forEachMarker(F, [&](CallInst &Call, Marker M) {
    if (isRedundant(Call, M, S)) {
      removeMarker(Call);
      Changed = true;
    }
  });
  return Changed;
}
