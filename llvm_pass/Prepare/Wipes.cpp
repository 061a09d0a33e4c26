//===- Wipes.cpp - Wipes of what never reaches memory ---------------------===//

#include "llvm_pass/Analysis/SecretLiveness.h"
#include "llvm_pass/IR/WipeCalls.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace onsoc;

static bool isSecretLocal(const Value *Pointer, const Secrecy &S) {
  return S.leadsToSecretLocal(Pointer) && !S.factsOf(Pointer).Regions &&
         !S.leadsToLentLocal(Pointer);
}

/// Also a local that holds the address of a secret or of another local, as the
/// pointer of a wipe that is itself volatile does.
static bool belongsInRegisters(const Value *Pointer, const Secrecy &S) {
  const Facts Address = S.factsOf(Pointer);
  return !Address.Regions && !S.leadsToLentLocal(Pointer) &&
         (!S.read(Pointer, Pointer).Locals.empty() ||
          any_of(Address.Locals, [&](AllocaInst *Local) {
            return S.holdsSecret(Local) || S.holdsAnnotatedPointer(Local);
          }));
}

static void replaceByMemset(CallInst &Call, WipeCall Wipe, bool IsVolatile) {
  IRBuilder<> B(&Call);
  Value *Address = Call.getArgOperand(0);
  B.CreateMemSet(Address,
                 Wipe.Byte ? B.CreateTrunc(Wipe.Byte, B.getInt8Ty())
                           : B.getInt8(0),
                 Wipe.Size, Align(1), IsVolatile);
  if (!Call.use_empty())
    Call.replaceAllUsesWith(Address);
  Call.eraseFromParent();
}

/// Drops `asm("" : : "r"(&local) : "memory")` and `asm("" : "+r"(pointer))`.
static bool dropEmptyAssembly(CallInst &Call) {
  if (!isEmptyAssembly(Call))
    return false;
  if (!Call.use_empty()) {
    if (Call.arg_size() != 1 ||
        Call.getArgOperand(0)->getType() != Call.getType() ||
        !cast<InlineAsm>(Call.getCalledOperand())
             ->ParseConstraints()
             .front()
             .hasMatchingInput())
      return false;
    Call.replaceAllUsesWith(Call.getArgOperand(0));
  }
  Call.eraseFromParent();
  return true;
}

static bool dropEmptyCallAfterFill(CallInst &Call) {
  MemSetInst *Fill = fillBehindBarrier(Call);
  if (!Fill)
    return false;
  Fill->setVolatile(ConstantInt::getTrue(Call.getContext()));
  Call.eraseFromParent();
  return true;
}

/// Lets a helper behind a volatile pointer be inlined.
static bool callDirectly(CallInst &Call) {
  Function *Callee = Call.isIndirectCall() ? knownCallee(Call) : nullptr;
  if (!Callee)
    return false;
  auto *Load = cast<LoadInst>(Call.getCalledOperand());
  Load->setVolatile(false);
  Call.setCalledFunction(Callee);
  return true;
}

static bool dropFromCall(CallInst &Call, const Secrecy &S) {
  if (const std::optional<WipeCall> Wipe = WipeCall::of(Call)) {
    const Value *Address = Call.getArgOperand(0);
    if (!S.readsSecret(Address))
      return false;
    // Memory other than a secret local must really be wiped.
    replaceByMemset(Call, *Wipe, /*IsVolatile=*/!isSecretLocal(Address, S));
    return true;
  }
  return any_of(Call.args(),
                [&](const Value *V) { return isSecretLocal(V, S); }) &&
         (dropEmptyAssembly(Call) || dropEmptyCallAfterFill(Call) ||
          callDirectly(Call));
}

bool onsoc::dropWipeBarriers(Function &F, const Secrecy &S) {
  bool Changed = false;
  auto DropVolatile = [&](auto *Access) {
    if (Access->isVolatile() &&
        belongsInRegisters(Access->getPointerOperand(), S)) {
      Access->setVolatile(false);
      Changed = true;
    }
  };
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Load = dyn_cast<LoadInst>(&I))
      DropVolatile(Load);
    else if (auto *Store = dyn_cast<StoreInst>(&I))
      DropVolatile(Store);
    else if (auto *Call = dyn_cast<CallInst>(&I))
      Changed |= dropFromCall(*Call, S);
  }
  return Changed;
}

bool onsoc::inlineWipesAmongSecrets(Function &F, const Secrecy &S) {
  SmallVector<CallInst *> Wipes;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && WipeCall::of(*Call))
      Wipes.push_back(Call);
  if (Wipes.empty())
    return false;
  const auto Crossings = SecretLiveness(F, S).liveAcrossCalls();
  erase_if(Wipes, [&](CallInst *Call) { return !Crossings.contains(Call); });
  for (CallInst *Call : Wipes)
    replaceByMemset(*Call, *WipeCall::of(*Call), /*IsVolatile=*/true);
  return !Wipes.empty();
}

bool onsoc::inlineAllWipes(Function &F) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call)
      continue;
    if (const std::optional<WipeCall> Wipe = WipeCall::of(*Call)) {
      replaceByMemset(*Call, *Wipe, /*IsVolatile=*/true);
      Changed = true;
    } else {
      Changed |= dropEmptyCallAfterFill(*Call) || callDirectly(*Call);
    }
  }
  return Changed;
}
