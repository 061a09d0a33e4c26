//===- Overflow.cpp - A place for what does not fit -----------------------===//

#include "llvm_pass/Overflow/Overflow.h"
#include "llvm_pass/Analysis/SecretLiveness.h"
#include "llvm_pass/Analysis/Violations.h"
#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/Overflow/Steps.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm_pass/Trace.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace onsoc;

bool onsoc::mayOverflow(const Function &F) {
  return F.hasFnAttribute(TemplateAttribute) &&
         !F.hasFnAttribute(CautiousAttribute);
}

bool onsoc::isWorthTryingInRegisters(Function &F, const TargetHooks &T) {
  if (F.hasFnAttribute(MustOverflowAttribute) ||
      any_of(subroutinesOf(F), [](Function *Callee) {
        return !findViolations(*Callee, Secrecy(*Callee)).empty();
      }))
    return false;
  const Secrecy S(F);
  SmallVector<Violation> Found = findViolations(F, S);
  erase_if(Found, [&](const Violation &V) { return isWaived(F, V.rule()); });
  // Reordering and recomputing seldom halve what is live.
  if (Found.empty())
    return SecretLiveness(F, S).peakBytes() <=
           2 * (T.generalBytes() + T.vectorBytes());
  return any_of(Found, [](const Violation &V) {
    return V.What == Violation::AddressStored ||
           V.What == Violation::AddressReturned;
  });
}

std::unique_ptr<Module> onsoc::withoutTemplates(const Module &M) {
  ValueToValueMapTy Map;
  std::unique_ptr<Module> Copy = CloneModule(M, Map, [](const GlobalValue *G) {
    return !isa<Function>(G) || !isTemplate(*cast<Function>(G));
  });
  removeFromUsedLists(*Copy, [](Constant *Used) {
    return isa<Function>(Used) && isTemplate(*cast<Function>(Used));
  });
  return Copy;
}

SmallVector<Function *> onsoc::overflow(ArrayRef<Function *> Functions,
                                        TargetMachine &TM) {
  Module &M = *Functions.front()->getParent();
  for (Function *F : Functions)
    if (isWrapper(*F))
      F->addFnAttr(CautiousAttribute);
  for (auto [F, Root] : zip_equal(Functions, copyCallTrees(Functions)))
    wrap(*F, *Root, *TargetHooks::create(*F, TM));
  optimiseCopies(M, TM);

  SmallVector<Function *> Copies;
  for (Function &Copy : make_filter_range(M, isFreshCopy)) {
    const std::unique_ptr<TargetHooks> T = TargetHooks::create(Copy, TM);
    expandBlockOperations(Copy, *T);
    checkBounds(Copy, *T);
    setShielded(Copy, true);
    Copy.removeFnAttr(Attribute::AlwaysInline);
    Copy.addFnAttr(Attribute::NoInline);
    if (isTraced("overflow"))
      trace("overflow") << "gives\n" << Copy;
    Copies.push_back(&Copy);
  }
  return Copies;
}
