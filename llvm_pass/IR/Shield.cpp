//===- Shield.cpp - Hiding functions from stock passes --------------------===//

#include "llvm_pass/IR/Shield.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace onsoc;

static constexpr StringLiteral ShieldedAttribute = "onsoc-shielded";

/// Never defined, so that bitcode that another back end compiles cannot link.
static constexpr StringLiteral Tripwire = "onsoc.needs.the.onsoc.backend";

static constexpr Attribute::AttrKind Sanitizers[] = {
    Attribute::SanitizeAddress,  Attribute::SanitizeHWAddress,
    Attribute::SanitizeMemory,   Attribute::SanitizeThread,
    Attribute::SanitizeMemTag,   Attribute::SanitizeType,
    Attribute::SanitizeRealtime, Attribute::SanitizeNumericalStability};
static constexpr StringLiteral Hooks[] = {"instrument-function-entry",
                                          "instrument-function-exit",
                                          "instrument-function-entry-inlined",
                                          "instrument-function-exit-inlined",
                                          "fentry-call",
                                          "xray-instruction-threshold",
                                          "function-instrument"};

bool onsoc::asksForInstrumentation(const Function &F) {
  auto Has = [&](auto Attribute) { return F.hasFnAttribute(Attribute); };
  return any_of(Sanitizers, Has) || any_of(Hooks, Has);
}

static void optOutOfInstrumentation(Function &F) {
  for (Attribute::AttrKind Sanitizer : Sanitizers)
    F.removeFnAttr(Sanitizer);
  for (StringRef Hook : Hooks)
    F.removeFnAttr(Hook);
  F.addFnAttr(Attribute::DisableSanitizerInstrumentation);
  F.addFnAttr(Attribute::NoSanitizeCoverage);
  F.addFnAttr(Attribute::NoProfile);
}

void onsoc::shield(Function &F) {
  Module &M = *F.getParent();
  F.addFnAttr(ShieldedAttribute);
  for (Attribute::AttrKind Conflicting :
       {Attribute::AlwaysInline, Attribute::MinSize, Attribute::OptimizeForSize,
        Attribute::OptimizeForDebugging})
    F.removeFnAttr(Conflicting);
  F.addFnAttr(Attribute::OptimizeNone);
  F.addFnAttr(Attribute::NoInline);
  // Or a clone of it would be specialised for constant arguments.
  F.addFnAttr(Attribute::NoDuplicate);
  optOutOfInstrumentation(F);

  // Interprocedural passes change the signatures of the functions they own.
  if (F.hasLocalLinkage())
    appendToCompilerUsed(M, &F);

  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  B.CreateCall(M.getOrInsertFunction(Tripwire, B.getVoidTy()))
      ->setDoesNotThrow();
}

void onsoc::unshield(Function &F) {
  F.removeFnAttr(Attribute::OptimizeNone);
  F.removeFnAttr(Attribute::NoDuplicate);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<CallInst>(&I))
      if (Call->getCalledOperand()->getName() == Tripwire)
        Call->eraseFromParent();
}

void onsoc::setShielded(Function &F, bool IsShielded) {
  if (IsShielded)
    F.addFnAttr(ShieldedAttribute);
  else
    F.removeFnAttr(ShieldedAttribute);
}

bool onsoc::isShielded(const Function &F) {
  return F.hasFnAttribute(ShieldedAttribute) && !F.isDeclaration();
}
