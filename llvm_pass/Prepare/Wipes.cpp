//===- Wipes.cpp - Wipes of what never reaches memory ---------------------===//

#include "llvm_pass/Prepare/Steps.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace onsoc;

/// The callee's name, looking through `static void *(*volatile wipe)(...) =
/// memset`, the portable way to write a wipe that is not optimised out.
static StringRef calleeName(const CallInst &Call) {
  const Value *Callee = Call.getCalledOperand();
  if (const auto *Load = dyn_cast<LoadInst>(Callee))
    if (const auto *Slot = dyn_cast<GlobalVariable>(Load->getPointerOperand()))
      if (Slot->hasLocalLinkage() && Slot->hasInitializer() &&
          all_of(Slot->users(), IsaPred<LoadInst>))
        Callee = Slot->getInitializer();
  return isa<Function>(Callee) ? Callee->getName() : "";
}

static bool replaceWipeByMemset(CallInst &Call) {
  const StringRef Name = calleeName(Call);
  const bool TakesByte = Name == "memset" || Name == "memset_explicit";
  const bool Zeroes = is_contained<StringRef>(
      {"bzero", "explicit_bzero", "__explicit_bzero_chk", "OPENSSL_cleanse",
       "sodium_memzero", "mbedtls_platform_zeroize"},
      Name);
  const unsigned SizeIndex = TakesByte ? 2 : 1;
  if (!(TakesByte || Zeroes) || Call.arg_size() <= SizeIndex ||
      !Call.use_empty() ||
      !Call.getArgOperand(SizeIndex)->getType()->isIntegerTy() ||
      !Call.getArgOperand(1)->getType()->isIntegerTy())
    return false;

  IRBuilder<> B(&Call);
  Value *Byte = TakesByte ? B.CreateTrunc(Call.getArgOperand(1), B.getInt8Ty())
                          : B.getInt8(0);
  B.CreateMemSet(Call.getArgOperand(0), Byte, Call.getArgOperand(SizeIndex),
                 Align(1));
  Call.eraseFromParent();
  return true;
}

/// Drops `asm("" : : "r"(&local) : "memory")` and `asm("" : "+r"(pointer))`.
static bool dropEmptyAssembly(CallInst &Call) {
  const auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand());
  if (!Assembly || !Assembly->getAsmString().trim().empty())
    return false;
  if (!Call.use_empty()) {
    if (Call.arg_size() != 1 ||
        Call.getArgOperand(0)->getType() != Call.getType() ||
        !Assembly->ParseConstraints().front().hasMatchingInput())
      return false;
    Call.replaceAllUsesWith(Call.getArgOperand(0));
  }
  Call.eraseFromParent();
  return true;
}

bool onsoc::dropWipeBarriers(Function &F, const Secrecy &S) {
  auto IsSecretLocal = [&](const Value *Pointer) {
    return S.leadsToSecretLocal(Pointer) && !S.factsOf(Pointer).Regions;
  };
  bool Changed = false;
  auto DropVolatile = [&](auto *Access) {
    if (Access->isVolatile() && IsSecretLocal(Access->getPointerOperand())) {
      Access->setVolatile(false);
      Changed = true;
    }
  };
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Load = dyn_cast<LoadInst>(&I))
      DropVolatile(Load);
    else if (auto *Store = dyn_cast<StoreInst>(&I))
      DropVolatile(Store);
    else if (auto *Call = dyn_cast<CallInst>(&I);
             Call && any_of(Call->args(), IsSecretLocal))
      Changed |=
          dropEmptyAssembly(*Call) ||
          (IsSecretLocal(Call->getArgOperand(0)) && replaceWipeByMemset(*Call));
  }
  return Changed;
}
