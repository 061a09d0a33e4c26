//===- WipeCalls.cpp - The calls that wipes are made of -------------------===//

#include "llvm_pass/IR/WipeCalls.h"
#include "llvm_pass/IR/Signature.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace onsoc;

/// The only value that the variable at \p Slot ever holds, if it has one.
static Value *onlyValueIn(Value &Slot) {
  if (auto *Global = dyn_cast<GlobalVariable>(&Slot)) {
    const bool IsFixed =
        Global->isConstant() ||
        (Global->hasLocalLinkage() && all_of(Slot.users(), IsaPred<LoadInst>));
    return IsFixed && Global->hasDefinitiveInitializer()
               ? Global->getInitializer()
               : nullptr;
  }
  if (!isa<AllocaInst>(Slot))
    return nullptr;
  Value *Held = nullptr;
  for (User *U : Slot.users()) {
    if (isa<LoadInst, LifetimeIntrinsic>(U))
      continue;
    if (!isa<StoreInst>(U) || (Held && Held != U->getOperand(0)))
      return nullptr;
    Held = U->getOperand(0);
  }
  return Held;
}

Function *onsoc::knownCallee(const CallInst &Call) {
  Value *Callee = Call.getCalledOperand();
  if (auto *Load = dyn_cast<LoadInst>(Callee))
    Callee = onlyValueIn(*Load->getPointerOperand());
  auto *F = dyn_cast_if_present<Function>(Callee);
  return F && F->getFunctionType() == Call.getFunctionType() ? F : nullptr;
}

std::optional<WipeCall> WipeCall::of(const CallInst &Call) {
  const Function *Callee = knownCallee(Call);
  if (!Callee || isAnnotated(*Callee))
    return std::nullopt;
  const StringRef Name = Callee->getName();
  // The numbers of the arguments. The first is the address, so 0 means none.
  unsigned Byte = 0, Size = 1;
  if (is_contained<StringRef>({"memset", "__memset_chk", "memset_explicit",
                               "__memset_explicit_chk", "explicit_memset"},
                              Name))
    Byte = 1, Size = 2;
  else if (!is_contained<StringRef>({"bzero", "explicit_bzero",
                                     "__explicit_bzero_chk", "OPENSSL_cleanse",
                                     "sodium_memzero",
                                     "mbedtls_platform_zeroize"},
                                    Name))
    return std::nullopt;
  if (Call.arg_size() <= Size ||
      !Call.getArgOperand(0)->getType()->isPointerTy() ||
      !Call.getArgOperand(1)->getType()->isIntegerTy() ||
      !Call.getArgOperand(Size)->getType()->isIntegerTy() ||
      !(Call.use_empty() || Call.getType()->isPointerTy()))
    return std::nullopt;
  return WipeCall{Byte ? Call.getArgOperand(Byte) : nullptr,
                  Call.getArgOperand(Size)};
}

bool onsoc::isEmptyAssembly(const CallInst &Call) {
  const auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand());
  return Assembly && Assembly->getAsmString().trim().empty();
}

bool onsoc::callsEmptyFunction(const CallInst &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && Callee->size() == 1 && Call.use_empty() &&
         all_of(Callee->front(), [](const Instruction &I) {
           return isa<AllocaInst, ReturnInst>(I) ||
                  isa_and_present<AllocaInst>(getLoadStorePointerOperand(&I));
         });
}

MemSetInst *onsoc::fillBehindBarrier(CallInst &Call) {
  auto *Fill = dyn_cast_if_present<MemSetInst>(Call.getPrevNode());
  return Fill && is_contained(Call.args(), Fill->getRawDest()) &&
                 callsEmptyFunction(Call)
             ? Fill
             : nullptr;
}
