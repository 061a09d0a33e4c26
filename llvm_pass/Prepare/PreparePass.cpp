//===- PreparePass.cpp - The first half of confinement --------------------===//

#include "llvm_pass/Prepare/PreparePass.h"
#include "llvm_pass/Analysis/Violations.h"
#include "llvm_pass/Declare/Declarations.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm_pass/Link/Defer.h"
#include "llvm_pass/Link/IndirectCalls.h"
#include "llvm_pass/Prepare/Inliner.h"
#include "llvm_pass/Prepare/Require.h"
#include "llvm_pass/Prepare/Reshaper.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm_pass/Prepare/Templates.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace onsoc;

bool onsoc::hasAnnotations(const Module &M) {
  return any_of(M,
                [](const Function &F) {
                  return isAnnotated(F) || F.getName().starts_with("onsoc.");
                }) ||
         any_of(M.globals(), [](const GlobalVariable &G) {
           return G.hasAttribute(SignatureAttribute);
         });
}

static void validateAnnotations(Module &M) {
  for (Function &F : M)
    if (isAnnotated(F))
      if (Error E = validateSignature(F))
        report(M, Severity::Error, positionOf(F),
               "invalid annotation on " + quoted(F) + ": " +
                   toString(std::move(E)));
  for (GlobalVariable &G : M.globals())
    if (G.hasAttribute(SignatureAttribute) &&
        !isPointerKind(kindOf(G).value_or(Kind::Public)))
      report(M, Severity::Error, {},
             "invalid annotation on '" + G.getName() + "': expected 'KIND*'");
  for (GlobalAlias &Alias : M.aliases())
    if (const auto *G =
            dyn_cast_if_present<GlobalVariable>(Alias.getAliaseeObject());
        G && kindOf(*G))
      report(M, Severity::Error, {},
             "'" + Alias.getName() + "' is an alias of the secret '" +
                 G->getName() + "', and would be read as public");
}

static bool callsInlineOnly(Function &F, const Inliner &Helpers) {
  return any_of(instructions(F), [&](Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    return Call && Helpers.isInlineOnly(Call->getCalledFunction());
  });
}

static bool isHelper(const Function &F) {
  return F.isDiscardableIfUnused() && !F.hasAddressTaken() && !F.use_empty();
}

static bool canOverflow(const Function &F) {
  return overflowMode() != OverflowMode::Refuse && !F.isVarArg() &&
         !F.hasFnAttribute(ScheduledAttribute);
}

/// Why \p F, which has a template, cannot overflow after all; empty if it can.
/// Other code provides the stack or its key, and may save any register.
static std::string obstacleToOverflow(const Function &F) {
  if (overflowMode() == OverflowMode::Wiped || isWaived(F, Rule::Call))
    return "";
  const Signature Declared = Signature::of(F);
  for (const Argument &A : functionIn(F, TemplateAttribute)->args())
    if (Declared.argument(A.getArgNo()) == Kind::Secret && !A.use_empty()) {
      const StringRef Name = A.getName().split('.').first;
      return "it takes " +
             (Name.empty() ? "a secret" : "the secret '" + Name.str() + "'") +
             " by value; pass a pointer";
    }
  if (Declared.Result == Kind::Secret && overflowMode() == OverflowMode::OnChip)
    return "it returns a secret; store that through a pointer";
  return "";
}

/// Takes the templates of \p F, and returns whether it is not worth trying in
/// registers.
static bool planOverflow(Function &F, Templates &Sources,
                         const Declarations &Declared) {
  Sources.take(F);
  const bool IsTooLarge = Sources.isTooLargeForRegisters(F);
  const std::string Obstacle = obstacleToOverflow(F);
  if (!Obstacle.empty())
    F.addFnAttr(ObstacleAttribute, Obstacle);
  // With nothing to fall back on, it gets the whole search.
  if (!Obstacle.empty() && !IsTooLarge)
    F.removeFnAttr(TemplateAttribute);
  else
    F.addFnAttr(WrapperAccountsForAttribute,
                Declared.accountedBy(F, Sources.callTreeOf(F)));
  return IsTooLarge;
}

/// Whether \p F is a helper that only makes sense inside its callers, because
/// it hands them a secret that its declaration does not mention.
static bool dependsOnCaller(Function &F) {
  if (!isHelper(F))
    return false;
  const Secrecy S(F);
  auto LeaksToCaller = [&](const Violation &V) {
    return V.What == Violation::Returned ||
           V.What == Violation::AddressReturned ||
           ((V.What == Violation::Stored ||
             V.What == Violation::PassedAsState) &&
            isa_and_present<Argument>(S.factsOf(V.Place).Base));
  };
  auto HandsOverPointer = [&](Instruction &I) {
    return isa<ReturnInst, StoreInst>(I) && I.getNumOperands() &&
           I.getOperand(0)->getType()->isPointerTy() &&
           S.factsOf(I.getOperand(0)).Regions & ~PlainMemory;
  };
  return any_of(findViolations(F, S), LeaksToCaller) ||
         any_of(instructions(F), HandsOverPointer);
}

/// The defined functions, callees first. Tells \p Helpers which are recursive.
static SmallVector<Function *> bottomUpOrder(Module &M, Inliner &Helpers) {
  SetVector<Function *> Order;
  CallGraph Graph(M);
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      for (Function *Target : notedTargetsOf(I))
        Graph[&F]->addCalledFunction(nullptr, Graph[Target]);
  for (Function &Root : M) {
    if (Root.isDeclaration() || Order.contains(&Root))
      continue;
    for (auto Cycle = scc_begin(Graph[&Root]); !Cycle.isAtEnd(); ++Cycle)
      for (CallGraphNode *Node : *Cycle)
        if (Function *F = Node->getFunction(); F && !F->isDeclaration()) {
          Order.insert(F);
          if (Cycle.hasCycle())
            Helpers.forbid(*F);
        }
  }
  return SmallVector<Function *>(Order.getArrayRef());
}

/// Prepares the functions that must be confined, and returns them.
static SmallVector<Function *>
prepareAll(Module &M, FunctionAnalysisManager &FAM, Templates &Sources) {
  for (Function &F : M)
    if (!F.isDeclaration() && !isShielded(F))
      markAnnotatedAddresses(F);
  const Declarations Declared(M, FAM);

  Inliner Helpers(FAM);
  Reshaper Shaper(FAM, Helpers);
  SmallVector<Function *> Confined;
  for (Function *F : bottomUpOrder(M, Helpers)) {
    // Its marks cite the declarations of an earlier compilation.
    if (isShielded(*F))
      Helpers.forbid(*F);
    if (isShielded(*F) ||
        !(Declared.isConfined(*F) || callsInlineOnly(*F, Helpers)))
      continue;
    if (F->hasFnAttribute(Attribute::Naked) || F->isPresplitCoroutine()) {
      report(M, Severity::Error, positionOf(*F),
             quoted(*F) + " cannot be confined: it is " +
                 (F->isPresplitCoroutine() ? "a coroutine" : "naked"));
      continue;
    }
    if (canOverflow(*F) && planOverflow(*F, Sources, Declared)) {
      Sources.insistOnOverflow(*F);
      Declared.bind(*F, Sources.callTreeOf(*F));
      // Its callers are larger still, and take a copy.
      if (isHelper(*F) && !isAnnotated(*F))
        Helpers.setInlineOnly(*F);
      Confined.push_back(F);
      continue;
    }
    Helpers.preserve(*F);
    Shaper.run(*F);
    if (Helpers.retractSubroutines(*F))
      Shaper.run(*F);
    Declared.bind(*F, Helpers.inlinedInto(*F));
    if (dependsOnCaller(*F))
      Helpers.setInlineOnly(*F);
    Confined.push_back(F);
  }
  Confined.append(Helpers.takeSubroutines());
  return Confined;
}

/// Erases the helpers that inlining has left unused: as they stand, they may
/// touch secrets without being confined.
static void eraseDeadHelpers(Module &M, FunctionAnalysisManager &FAM,
                             SmallVectorImpl<Function *> &Confined) {
  for (bool Changed = true; std::exchange(Changed, false);)
    for (Function &F : make_early_inc_range(M)) {
      if (F.isDeclaration() || !F.isDefTriviallyDead() || isTemplate(F) ||
          (F.hasComdat() && F.getComdat()->getUsers().size() > 1))
        continue;
      erase(Confined, &F);
      FAM.clear(F, F.getName());
      F.eraseFromParent();
      Changed = true;
    }
}

/// A use of \p Callee that lets it be called without its declaration.
static const User *blindUserOf(const GlobalValue &Callee) {
  auto IsBlind = [&](const Use &U) {
    const User *By = U.getUser();
    if (const auto *Call = dyn_cast<CallBase>(By))
      return !Call->isCallee(&U) || !Call->getCalledFunction();
    if (const auto *Alias = dyn_cast<GlobalAlias>(By))
      return blindUserOf(*Alias) != nullptr;
    return !isa<Constant>(By) || isa<GlobalValue>(By) ||
           any_of(By->users(), [](const User *Holder) {
             return !Holder->getName().starts_with("llvm.");
           });
  };
  Callee.removeDeadConstantUsers();
  const auto Found = find_if(Callee.uses(), IsBlind);
  return Found == Callee.use_end() ? nullptr : Found->getUser();
}

/// A call through a pointer has no declaration to say what it returns.
static void refuseUndeclaredResults(Module &M) {
  for (Function &F : M) {
    const Kind Result = Signature::of(F).Result;
    if (Result == Kind::Public || Result == Kind::Output ||
        isWaived(F, Rule::Residue))
      continue;
    if (const User *Blind = blindUserOf(F))
      report(M, Severity::Error,
             isa<Instruction>(Blind) ? positionOf(*cast<Instruction>(Blind))
                                     : positionOf(F),
             "the address of " + quoted(F) +
                 " is taken, but whatever calls it that way does not know that "
                 "its "
                 "result is secret [residue]");
  }
}

PreservedAnalyses PreparePass::run(Module &M, ModuleAnalysisManager &MAM) {
  if (std::optional<StringRef> Word = unknownWaiver())
    report(M, Severity::Error, {},
           "-fonsoc-allow: '" + *Word + "' is not a rule; the rules are " +
               listRules());
  if (!hasAnnotations(M)) {
    checkRequired(M, {});
    return PreservedAnalyses::all();
  }
  validateAnnotations(M);
  if (wasRefused(M) || isDeferred(M))
    return PreservedAnalyses::all();

  auto &FAM = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  Templates Sources(FAM);
  noteCallTargets(M);
  SmallVector<Function *> Confined = prepareAll(M, FAM, Sources);
  forgetCallTargets(M);
  checkRequired(M, Confined);
  eraseDeadHelpers(M, FAM, Confined);
  refuseUndeclaredResults(M);
  pinAnnotatedGlobals(M);
  for (Function *F : Confined) {
    // Another file emits it, and its copy is the one that is checked.
    if (F->hasAvailableExternallyLinkage()) {
      F->deleteBody();
      continue;
    }
    if (F->hasFnAttribute(CountedAttribute) || asksForInstrumentation(*F))
      report(M, Severity::Warning, positionOf(*F),
             quoted(*F) + " is confined, so sanitizers, profiling and coverage "
                          "leave it out");
    shield(*F);
    recordWaivers(*F);
  }
  Sources.keepOnlyFor(Confined);
  for (Function &F : M)
    if (!isShielded(F))
      forEachMarker(F, [](CallInst &Call, Marker) { removeMarker(Call); });
  return PreservedAnalyses::none();
}

bool onsoc::needsPreparing(const Module &M) {
  return !wasRefused(M) && any_of(M, [](const Function &F) {
    return isAnnotated(F) && !F.isDeclaration() && !isShielded(F);
  });
}
