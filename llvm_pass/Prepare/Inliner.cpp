//===- Inliner.cpp - Inlining into confined functions ---------------------===//

#include "llvm_pass/Prepare/Inliner.h"
#include "llvm_pass/Analysis/SecretLiveness.h"
#include "llvm_pass/Analysis/Violations.h"
#include "llvm_pass/IR/Declared.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/Prepare/Reshaper.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace onsoc;

/// In instructions, before optimisation.
static constexpr unsigned SmallHelper = 100;
/// Past this size a function takes no more, and the call is refused.
static constexpr unsigned LargestCaller = 500000;

Inliner::~Inliner() {
  for (auto [Original, Copy] : Copies) {
    FAM.clear(*Copy, Copy->getName());
    Copy->eraseFromParent();
  }
}

/// Restates the signature as markers, which survive inlining.
static void markBoundary(Function &Copy, const Signature &Declared) {
  IRBuilder<> B(&*Copy.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (auto [A, P] : zip(Copy.args(), Declared.Parameters))
    if (P.Ranges.empty())
      markUsesAs(B, P.K, A,
                 {A.getName(), numberIn(A.getAttributes().getAttribute(
                                   DeclarationAttribute))});
  const MarkerSource Result{
      "", numberIn(Copy.getAttributes().getRetAttrs().getAttribute(
              DeclarationAttribute))};
  for (BasicBlock &BB : Copy)
    if (auto *Return = dyn_cast<ReturnInst>(BB.getTerminator());
        Return && Return->getReturnValue()) {
      B.SetInsertPoint(Return);
      Return->setOperand(
          0, markAs(B, Declared.Result, Return->getOperand(0), Result));
    }
}

Function &Inliner::copyOf(Function &F) {
  if (isSubroutine(F))
    return F;
  if (Function *Copy = Copies.lookup(&F))
    return *Copy;
  ValueToValueMapTy Map;
  Function &Copy = *CloneFunction(&F, Map);
  Copy.setLinkage(GlobalValue::PrivateLinkage);
  Copy.setComdat(nullptr);
  // -O0 adds noinline along with optnone; it is not the programmer's wish.
  if (Copy.hasOptNone())
    Copy.removeFnAttr(Attribute::NoInline);
  markBoundary(Copy, Signature::of(F));
  canonicalise(Copy, FAM);
  return *(Copies[&F] = &Copy);
}

void Inliner::preserve(Function &F) {
  if (!F.use_empty())
    copyOf(F);
}

bool Inliner::canInline(CallBase &Call) {
  Function *Callee = definedCallee(Call);
  Function *Caller = Call.getFunction();
  if (!Callee || Callee == Caller || Forbidden.contains(Callee) ||
      Callee->hasFnAttribute(Attribute::Naked) ||
      Call.getCallingConv() != Callee->getCallingConv())
    return false;
  // A waiver must not spread to the caller, nor be lost.
  if (Callee->hasFnAttribute(WaiverAttribute))
    return false;
  return isInlineViable(*Callee).isSuccess() &&
         (Callee->hasFnAttribute(Attribute::AlwaysInline) ||
          FAM.getResult<TargetIRAnalysis>(*Callee).areInlineCompatible(Caller,
                                                                       Callee));
}

Function *Inliner::bodyFor(CallBase &Call) {
  return canInline(Call) ? &copyOf(*Call.getCalledFunction()) : nullptr;
}

bool Inliner::hasMarks(Function &Helper) {
  return any_of(instructions(copyOf(Helper)), [](const Instruction &I) {
    return markerOf(I).value_or(Marker::Member) != Marker::Member;
  });
}

SmallVector<Function *> Inliner::absorb(CallBase &Call) {
  Function &Draft = *Call.getFunction();
  if (inlineCall(Call))
    Reshaper(FAM, *this).run(Draft);
  SmallVector<Function *> Helpers(inlinedInto(Draft));
  Inlined.erase(&Draft);
  Forecasts.erase(&Draft);
  return Helpers;
}

bool Inliner::isWorthInlining(Function &Callee) {
  if (isSubroutine(Callee))
    return false;
  if (Callee.hasFnAttribute(Attribute::AlwaysInline))
    return true;
  if (isAnnotated(Callee) && !Callee.isDiscardableIfUnused())
    return false;
  const Function &Copy = copyOf(Callee);
  return !Copy.hasFnAttribute(Attribute::NoInline) &&
         !Signature::of(Callee).IrqsOff &&
         Copy.getInstructionCount() <= SmallHelper;
}

/// Whether \p Call hands over more than its callee was declared to take.
static bool passesUndeclaredSecret(CallBase &Call, const Secrecy &S) {
  const Signature Callee = Signature::ofCallee(Call);
  return any_of(Call.args(), [&](const Use &Argument) {
    const Kind Declared = Callee.argument(Argument.getOperandNo());
    const Facts Given = S.factsOf(Argument);
    return (Given.Origin && Declared != Kind::Secret) ||
           S.leadsToSecretLocal(Argument) ||
           (Given.Regions & ~PlainMemory && !isPointerKind(Declared)) ||
           any_of(Given.Locals, [&](AllocaInst *Local) {
             return S.holdsAnnotatedPointer(Local);
           });
  });
}

bool Inliner::inlineCall(CallBase &Call) {
  Function *Caller = Call.getFunction(), *Callee = Call.getCalledFunction();
  Call.setCalledFunction(&copyOf(*Callee));
  InlineFunctionInfo Info;
  if (InlineFunction(Call, Info, /*MergeAttributes=*/true).isSuccess()) {
    if (!isSubroutine(*Callee))
      Inlined[Caller].insert(Callee);
    return true;
  }
  Call.setCalledFunction(Callee);
  return false;
}

/// Each of \p Calls is to a helper that is repeated.
bool Inliner::shareOrInline(ArrayRef<CallBase *> Calls, const Secrecy &S) {
  // S holds only until the first of them is replaced.
  const auto Replacements = map_to_vector<0>(
      Calls, [&](CallBase *Call) { return Shared.replacementFor(*Call, S); });
  bool Changed = false;
  uint64_t Forecast = 0;
  for (auto [Call, Replacement] : zip_equal(Calls, Replacements)) {
    const Function *Caller = Call->getFunction();
    if (Replacement) {
      Inlined[Caller].insert_range(Replacement->Helpers);
      replaceCall(*Call, Replacement->Form, Replacement->How);
    } else if (const uint64_t Size = Shared.reshapedSizeOf(*Call)) {
      Forecast = (Forecast ? Forecast : Caller->getInstructionCount()) + Size;
      Forecasts[Caller] = Forecast;
    }
    Changed |= Replacement || inlineCall(*Call);
  }
  return Changed;
}

bool Inliner::inlineCalls(Function &F, const Secrecy &S) {
  if (F.getInstructionCount() > LargestCaller)
    return false;
  SmallVector<CallBase *> Candidates, Chosen, Repeated;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I); Call && canInline(*Call))
      Candidates.push_back(Call);
  if (Candidates.empty())
    return false;
  Shared.countCopies(F);
  for (CallBase *Call : Candidates) {
    Function &Callee = *Call->getCalledFunction();
    const bool IsRepeated = Shared.isRepeated(*Call);
    if (passesUndeclaredSecret(*Call, S) || isInlineOnly(&Callee))
      (IsRepeated ? Repeated : Chosen).push_back(Call);
    else if (!IsRepeated && isWorthInlining(Callee))
      Chosen.push_back(Call);
  }

  // A callee would save the registers of a secret that outlives the call.
  if (Chosen.empty() && Repeated.empty()) {
    const auto Crossings = SecretLiveness(F, S).liveAcrossCalls();
    for (CallBase *Call : Candidates) {
      // A subroutine would make secrets of public locals.
      const bool PassesLocal = any_of(Call->args(), [&](const Use &Argument) {
        return !S.factsOf(Argument).Locals.empty();
      });
      if (Crossings.contains(Call))
        (Shared.isRepeated(*Call) && !PassesLocal ? Repeated : Chosen)
            .push_back(Call);
    }
  }
  // Inlining comes first, as it may show more of the arguments to be secret.
  return count_if(Chosen, [&](CallBase *Call) { return inlineCall(*Call); }) ||
         shareOrInline(Repeated, S);
}

bool Inliner::retractSubroutines(Function &F) {
  if (subroutineCallsIn(F).empty() || findViolations(F, Secrecy(F)).empty())
    return false;
  bool Changed = false;
  while (inlineSubroutines(F))
    Changed = true;
  return Changed;
}
