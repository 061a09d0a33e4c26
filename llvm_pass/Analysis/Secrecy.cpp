//===- Secrecy.cpp - Which values are secret ------------------------------===//

#include "llvm_pass/Analysis/Secrecy.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/IR/Variable.h"
#include "llvm_pass/IR/WipeCalls.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace onsoc;

bool Facts::join(const Facts &Other) {
  bool Changed = (Other.Origin && !Origin) || (Other.Regions & ~Regions);
  if (!Origin)
    Origin = Other.Origin;
  if (!Base || (Other.Regions & ~Regions & ~PlainMemory))
    Base = Other.Base;
  Regions |= Other.Regions;
  for (AllocaInst *Local : Other.Locals)
    if (!is_contained(Locals, Local)) {
      Locals.push_back(Local);
      Changed = true;
    }
  return Changed;
}

static Facts declaredAs(Kind K, const Value &V) {
  Facts Declared;
  Declared.Origin = K == Kind::Secret ? &V : nullptr;
  if (!V.getType()->isPointerTy())
    return Declared;
  Declared.Base = &V;
  if (K == Kind::SecretPointer)
    Declared.Regions = SecretMemory;
  else if (K == Kind::OnChipPointer)
    Declared.Regions = OnChipMemory;
  else if (K == Kind::SecretOutputPointer)
    Declared.Regions = OutputMemory | StateMemory;
  else
    Declared.Regions = isPointerKind(K) ? OutputMemory : PlainMemory;
  return Declared;
}

Secrecy::Secrecy(Function &F) : F(F) {
  const Signature Declared = Signature::of(F);
  for (Argument &A : F.args()) {
    // A parameter that is secret only in some ranges has markers on its
    // accesses instead.
    const unsigned Index = A.getArgNo();
    const bool HasRanges = Index < Declared.Parameters.size() &&
                           !Declared.Parameters[Index].Ranges.empty();
    Values[&A] =
        declaredAs(HasRanges ? Kind::Public : Declared.argument(Index), A);
  }

  // Sweeps in reverse post-order, over just the instructions whose inputs have
  // changed. What a local holds is an input of anything that touches memory.
  SmallVector<Instruction *, 0> Order;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F))
    append_range(Order, make_pointer_range(*BB));
  Values.reserve(Order.size());
  SmallPtrSet<const Value *, 32> Outdated;
  for (bool IsFirst = true; IsFirst || ContentsChanged || !Outdated.empty();
       IsFirst = false) {
    const bool RereadMemory = std::exchange(ContentsChanged, false);
    bool Remains = false;
    for (Instruction *I : Order) {
      if (!Outdated.erase(I) && !IsFirst &&
          !(RereadMemory && I->mayReadOrWriteMemory()))
        continue;
      const Facts New = evaluate(*I);
      if ((!New.Origin && !New.Regions && New.Locals.empty()) ||
          !Values[I].join(New))
        continue;
      for (User *U : I->users())
        if (!IsFirst || isa<PHINode>(U))
          Remains |= Outdated.insert(U).second;
    }
    // What is left then is in unreachable blocks.
    if (!Remains)
      Outdated.clear();
  }
}

Facts Secrecy::factsOf(const Value *V) const {
  if (isa<ConstantData>(V))
    return {};
  if (isa<Constant>(V) && V->getType()->isPointerTy())
    return declaredAs(Kind::Public, *getUnderlyingObject(V));
  return Values.lookup(V);
}

bool Secrecy::isSecret(const Value *V) const {
  auto Found = Values.find(V);
  return Found != Values.end() && Found->second.Origin;
}

bool Secrecy::holdsSecret(const AllocaInst *Local) const {
  return Contents.lookup(Local).Origin;
}

bool Secrecy::holdsAnnotatedPointer(const AllocaInst *Local) const {
  const Facts Held = Contents.lookup(Local);
  return Held.Regions & ~PlainMemory ||
         any_of(Held.Locals, [&](AllocaInst *L) { return holdsSecret(L); });
}

bool Secrecy::readsSecret(const Value *Pointer) const {
  return read(Pointer, Pointer).Origin;
}

bool Secrecy::leadsToSecretLocal(const Value *Pointer) const {
  return any_of(factsOf(Pointer).Locals,
                [&](AllocaInst *Local) { return holdsSecret(Local); });
}

bool Secrecy::leadsToLentLocal(const Value *Pointer) const {
  return any_of(factsOf(Pointer).Locals,
                [&](AllocaInst *Local) { return Lent.contains(Local); });
}

SmallVector<AllocaInst *> Secrecy::secretLocals() const {
  SmallVector<AllocaInst *> Locals;
  for (Instruction &I : instructions(F))
    if (auto *Local = dyn_cast<AllocaInst>(&I); Local && holdsSecret(Local))
      Locals.push_back(Local);
  return Locals;
}

Facts Secrecy::read(const Value *Pointer, const Value *Access) const {
  const Facts Address = factsOf(Pointer);
  Facts Result;
  if (Address.Regions && Access->getType()->isPointerTy())
    Result = declaredAs(Kind::Public, *Access);
  Result.Origin = Address.Regions & ~PlainMemory ? Access : Address.Origin;
  for (AllocaInst *Local : Address.Locals)
    Result.join(Contents.lookup(Local));
  return Result;
}

/// With the locals whose addresses those hold.
void Secrecy::lend(const Value *Pointer) {
  SmallSetVector<AllocaInst *, 4> Reached(from_range, factsOf(Pointer).Locals);
  for (size_t I = 0; I < Reached.size(); ++I)
    Reached.insert_range(Contents.lookup(Reached[I]).Locals);
  Lent.insert_range(Reached);
}

void Secrecy::write(const Value *Pointer, const Facts &Stored) {
  for (AllocaInst *Local : factsOf(Pointer).Locals)
    ContentsChanged |= Contents[Local].join(Stored);
}

/// Whether the result of \p I can be an address that an operand was.
static bool passesOnAddresses(const Instruction &I) {
  return !isa<CmpInst>(I) && !I.isShift() && !I.isIntDivRem() &&
         I.getOpcode() != Instruction::Mul;
}

Facts Secrecy::evaluate(Instruction &I) {
  Facts Result;
  if (auto *Local = dyn_cast<AllocaInst>(&I)) {
    Result.Locals.push_back(Local);
  } else if (auto *Load = dyn_cast<LoadInst>(&I)) {
    Result = read(Load->getPointerOperand(), Load);
  } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
    write(Store->getPointerOperand(), factsOf(Store->getValueOperand()));
    if (const Facts Address = factsOf(Store->getPointerOperand());
        Address.Regions && Address.Locals.empty())
      lend(Store->getValueOperand());
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I)) {
    Result = read(I.getOperand(0), &I);
    for (Value *Operand : drop_begin(I.operands()))
      Result.join(factsOf(Operand));
    write(I.getOperand(0), Result);
  } else if (auto *Call = dyn_cast<CallBase>(&I)) {
    Result = evaluateCall(*Call);
  } else if (!I.getType()->isVoidTy()) {
    for (Use &Operand : I.operands()) {
      Facts Input = factsOf(Operand);
      const bool IsIndex = isa<GetElementPtrInst>(I) && Operand.getOperandNo();
      if (IsIndex || !passesOnAddresses(I))
        Input = {Input.Origin, nullptr, 0, {}};
      Result.join(Input);
    }
  }
  return Result;
}

Facts Secrecy::evaluateMarker(CallInst &Call) {
  Facts Result = factsOf(Call.getArgOperand(0));
  switch (*markerOf(Call)) {
  case Marker::Secret:
    Result.Origin = &Call;
    return Result;
  case Marker::Declassify:
    return Facts{nullptr, &Call, declaredAs(Kind::Public, Call).Regions,
                 Result.Locals};
  case Marker::SecretLocal:
    write(Call.getArgOperand(0), declaredAs(Kind::Secret, Call));
    return Result;
  case Marker::Member:
  case Marker::StateField:
    return Result;
  case Marker::SecretPointer:
  case Marker::SecretFields:
    if (Result.Regions & PlainMemory || !Result.Locals.empty())
      Result.Regions = (Result.Regions & ~PlainMemory) | SecretMemory;
    break;
  case Marker::OutputPointer:
    if (Result.Regions != (OutputMemory | StateMemory))
      Result.Regions = OutputMemory;
    break;
  case Marker::StatePointer:
    // What is declared an output or on-chip stays so, as in the verifier.
    if (Result.Regions != OutputMemory && Result.Regions != OnChipMemory)
      Result.Regions = OutputMemory | StateMemory;
    break;
  case Marker::OnChipPointer:
    Result.Regions = OnChipMemory;
    break;
  }
  Result.Base = &Call;
  return Result;
}

/// Intrinsics and inline assembly mix all their inputs, memory included.
Facts Secrecy::evaluateIntrinsic(CallBase &Call) {
  if (auto *Copy = dyn_cast<AnyMemTransferInst>(&Call)) {
    write(Copy->getRawDest(), read(Copy->getRawSource(), Copy));
    return {};
  }
  if (auto *II = dyn_cast<IntrinsicInst>(&Call);
      II && II->isAssumeLikeIntrinsic() && !II->getType()->isPointerTy())
    return {};

  Facts Result;
  for (auto [Index, Argument] : enumerate(Call.args())) {
    Result.join(factsOf(Argument));
    if (const auto *Plain = dyn_cast<CallInst>(&Call);
        Call.isInlineAsm() && !(Plain && isEmptyAssembly(*Plain)))
      lend(Argument);
    const bool IsRead =
        Call.isInlineAsm()
            ? Call.getParamElementType(Index) != nullptr
            : Argument->getType()->isPointerTy() && !Call.onlyWritesMemory();
    if (IsRead)
      Result.join(read(Argument, &Call));
  }
  if (!Call.onlyReadsMemory() && Result.Origin)
    for (Value *Argument : Call.args())
      write(Argument, {Result.Origin, nullptr, 0, {}});
  if (Call.getType()->isPointerTy() && !Result.Regions && Call.arg_empty())
    Result.join(declaredAs(Kind::Public, Call));
  return Result;
}

/// Whether the callee needs what it is given to be in memory.
static bool needsMemory(CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (Callee && isSubroutine(*Callee))
    return false;
  auto *Plain = dyn_cast<CallInst>(&Call);
  if (!Plain)
    return true;
  if (WipeCall::of(*Plain) || fillBehindBarrier(*Plain))
    return false;
  // A wipe's pointer is resolved so that its helper can be inlined.
  const Function *Helper = Callee ? nullptr : knownCallee(*Plain);
  return !Helper || Helper->isDeclaration() || Helper->isInterposable();
}

Facts Secrecy::evaluateCall(CallBase &Call) {
  if (markerOf(Call))
    return evaluateMarker(cast<CallInst>(Call));
  if (Call.isInlineAsm() || isa<IntrinsicInst>(Call))
    return evaluateIntrinsic(Call);

  const Signature Callee = Signature::ofCallee(Call);
  for (auto [Index, Argument] : enumerate(Call.args())) {
    const Kind K = Callee.argument(Index);
    // A local can be kept from memory if the function that fills it is inlined.
    const bool MayFill =
        (isPointerKind(K) && K != Kind::SecretPointer) ||
        any_of(factsOf(Argument).Locals,
               [](const AllocaInst *Local) { return hasStateFields(*Local); });
    const bool IsUndeclaredState =
        K == Kind::SecretOutputPointer && !factsOf(Argument).Regions;
    if (IsUndeclaredState || (MayFill && definedCallee(Call)))
      write(Argument, declaredAs(Kind::Secret, Call));
    write(Argument, {nullptr, &Call, PlainMemory, {}});
    if (!factsOf(Argument).Locals.empty() && needsMemory(Call))
      lend(Argument);
  }
  return declaredAs(
      Callee.Result == Kind::Output ? Kind::Public : Callee.Result, Call);
}

bool onsoc::isRealCall(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || Call->isInlineAsm() || markerOf(I))
    return false;
  return !isa<IntrinsicInst>(Call) || isa<AnyMemIntrinsic>(Call);
}

Function *onsoc::definedCallee(const CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  return Callee && !Callee->isDeclaration() && !Callee->isInterposable()
             ? Callee
             : nullptr;
}
