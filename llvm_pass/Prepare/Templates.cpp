//===- Templates.cpp - The source, kept for an overflow -------------------===//

#include "llvm_pass/Prepare/Templates.h"
#include "llvm_pass/IR/Declared.h"
#include "llvm_pass/IR/Forward.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm_pass/Link/IndirectCalls.h"
#include "llvm_pass/Prepare/Bounds.h"
#include "llvm_pass/Prepare/Heap.h"
#include "llvm_pass/Prepare/Names.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace onsoc;

/// Arrays that are not live at once share registers, so these allow a few times
/// what fits.
static constexpr uint64_t MostInstructions = 30000, MostLocalBytes = 1536;

/// In instructions, before optimisation.
static constexpr unsigned SmallHelper = 150;

static Function &cloneAsTemplate(Function &Source) {
  ValueToValueMapTy Map;
  Function &Template = *CloneFunction(&Source, Map);
  Template.setName(Source.getName() + ".template");
  Template.setLinkage(GlobalValue::InternalLinkage);
  Template.setComdat(nullptr);
  Template.addFnAttr(SourceAttribute, Source.getName());
  // -O0 adds noinline along with optnone; it is not the programmer's wish.
  for (const auto Wish : {Attribute::NoInline, Attribute::AlwaysInline})
    if (Source.hasFnAttribute(Wish) && !Source.hasOptNone())
      Template.addFnAttr(InliningAttribute,
                         Attribute::getNameFromAttrKind(Wish));
  Template.removeFnAttr(Attribute::OptimizeNone);
  // What the caller passes is followed as it is.
  for (const StringRef Name : {SignatureAttribute, PositionsAttribute})
    Template.removeFnAttr(Name);
  return Template;
}

/// Restates the signature of \p Callee as markers around a call to it, since
/// its template has none. Leave to write secrets is not passed on: the pointer
/// may lead to a caller's local, which must not pass for published.
static void markBoundary(CallBase &Call, Function &Callee) {
  const Signature Declared = Signature::of(Callee);
  IRBuilder<> B(&Call);
  for (auto [A, P] : zip(Callee.args(), Declared.Parameters))
    if (Use &Passed = Call.getArgOperandUse(A.getArgNo());
        P.Ranges.empty() && P.K != Kind::OutputPointer)
      Passed.set(markAs(
          B, P.K == Kind::SecretOutputPointer ? Kind::SecretPointer : P.K,
          Passed,
          {A.getName(),
           numberIn(A.getAttributes().getAttribute(DeclarationAttribute))}));
  // markAnnotatedAddresses has seen to a pointer.
  if (Declared.Result != Kind::Secret && Declared.Result != Kind::Output)
    return;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call))
    SplitEdge(Invoke->getParent(), Invoke->getNormalDest());
  B.SetInsertPoint(*Call.getInsertionPointAfterDef());
  markUsesAs(B, Declared.Result, Call,
             {"", numberIn(Callee.getAttributes().getRetAttrs().getAttribute(
                      DeclarationAttribute))});
}

/// A waiver must not be lost, and naked code cannot be copied.
static Function *calleeToCopy(const CallBase &Call) {
  Function *Callee = definedCallee(Call);
  return Callee && !isShielded(*Callee) &&
                 !Callee->hasFnAttribute(Attribute::Naked) &&
                 !Callee->hasFnAttribute(WaiverAttribute)
             ? Callee
             : nullptr;
}

static uint64_t localBytesOf(Function &F) {
  uint64_t Bytes = 0;
  for (Instruction &I : F.getEntryBlock())
    if (const auto *Local = dyn_cast<AllocaInst>(&I))
      Bytes += Local->getAllocationSize(F.getDataLayout())
                   .value_or(TypeSize::getZero())
                   .getKnownMinValue();
  return Bytes;
}

/// What does not return, such as `abort`, would run on a stack of secrets.
static void trapInsteadOfExiting(Function &F) {
  for (BasicBlock &BB : F)
    if (const auto Exit = find_if(BB,
                                  [](const Instruction &I) {
                                    return isRealCall(I) &&
                                           cast<CallBase>(I).doesNotReturn();
                                  });
        Exit != BB.end()) {
      IRBuilder<>(&*Exit).CreateIntrinsic(Intrinsic::trap, {});
      changeToUnreachable(&*Exit);
    }
}

void Templates::simplify(Function &Template) {
  nameVariables(Template);
  trapInsteadOfExiting(Template);
  // Threading undoes the detours that Clang makes to end a local's lifetime.
  // It is safe while no select has been made of a mask.
  FunctionPassManager Passes;
  cantFail(PassBuilder().parsePassPipeline(
      Passes, "mem2reg,lower-expect,jump-threading,simplifycfg"));
  Passes.run(Template, FAM);
  promoteIndirectCalls(Template);
  recogniseBlockOperations(Template);
  inlineAllWipes(Template);
  dropAllStackBurners(Template);
}

/// Whether \p Call gives an array to a small helper that indexes it.
bool Templates::hidesArrayFrom(CallBase &Call) const {
  Function *Callee = Call.getCalledFunction();
  return Callee && isTemplate(*Callee) &&
         any_of(Callee->args(),
                [&](const Argument &A) {
                  return IndexedParameters.contains(&A) &&
                         isInArray(Call.getArgOperand(A.getArgNo()));
                }) &&
         Callee->getInstructionCount() <= SmallHelper &&
         isInlineViable(*Callee).isSuccess() &&
         Callee->getAttributes().getFnAttr("target-features") ==
             Call.getFunction()->getFnAttribute("target-features");
}

void Templates::bound(Function &Template) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(Template))
    if (auto *Call = dyn_cast<CallBase>(&I))
      Calls.push_back(Call);
  while (!Calls.empty())
    if (CallBase *Call = Calls.pop_back_val(); hidesArrayFrom(*Call))
      if (InlineFunctionInfo Info; InlineFunction(*Call, Info).isSuccess())
        append_range(Calls, Info.InlinedCallSites);
  boundAccesses(Template);
  IndexedParameters.insert_range(
      indexedParametersOf(Template, [&](const Argument &A) {
        return IndexedParameters.contains(&A);
      }));
}

Function &Templates::templateOf(Function &Source) {
  if (Function *Known = BySource.lookup(&Source).Template)
    return *Known;
  Function &Template = cloneAsTemplate(Source);
  BySource[&Source].Template = &Template;
  simplify(Template);

  Taken Own{&Template, {}, Template.getInstructionCount()};
  SmallVector<std::pair<CallBase *, Function *>> Calls;
  for (Instruction &I : instructions(Template))
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (Function *Callee = calleeToCopy(*Call))
        Calls.emplace_back(Call, Callee);
  for (auto [Call, Callee] : Calls) {
    markBoundary(*Call, *Callee);
    Call->setCalledFunction(&templateOf(*Callee));
    const Taken &Called = BySource[Callee];
    Own.Callees.insert(Callee);
    Own.Instructions = SaturatingAdd(Own.Instructions, Called.Instructions);
    Own.LocalBytes = std::max(Own.LocalBytes, Called.LocalBytes);
  }
  Own.LocalBytes += localBytesOf(Template);
  moveHeapToStack(Template, FAM);
  bound(Template);
  FAM.invalidate(Template, PreservedAnalyses::none());
  BySource[&Source] = std::move(Own);
  return Template;
}

void Templates::take(Function &F) {
  F.addFnAttr(TemplateAttribute, templateOf(F).getName());
}

SmallVector<Function *> Templates::callTreeOf(Function &F) const {
  SetVector<Function *> Tree = BySource.find(&F)->second.Callees;
  for (size_t Next = 0; Next < Tree.size(); ++Next)
    Tree.insert_range(BySource.find(Tree[Next])->second.Callees);
  return SmallVector<Function *>(Tree.getArrayRef());
}

bool Templates::isTooLargeForRegisters(Function &F) const {
  const Taken &Own = BySource.find(&F)->second;
  return Own.Instructions > MostInstructions || Own.LocalBytes > MostLocalBytes;
}

void Templates::insistOnOverflow(Function &F) {
  Function &Template = templateOf(F);
  IRBuilder<> B(F.getContext());
  startAfresh(F, B);
  createReturn(B, forwardArguments(B, Template));
  F.addFnAttr(MustOverflowAttribute);
  FAM.invalidate(F, PreservedAnalyses::none());
}

void Templates::keepOnlyFor(ArrayRef<Function *> Confined) {
  SmallPtrSet<Function *, 16> Needed;
  for (Function *F : Confined)
    if (F->hasFnAttribute(TemplateAttribute) && !F->isDeclaration()) {
      Needed.insert(F);
      Needed.insert_range(callTreeOf(*F));
    }
  SmallVector<Function *> Unneeded;
  for (auto &[Source, Each] : BySource)
    if (Needed.contains(Source)) {
      shield(*Each.Template);
    } else {
      Each.Template->dropAllReferences();
      Unneeded.push_back(Each.Template);
    }
  for (Function *Template : Unneeded) {
    FAM.clear(*Template, Template->getName());
    Template->eraseFromParent();
  }
}
