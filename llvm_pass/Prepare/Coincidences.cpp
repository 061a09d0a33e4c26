//===- Coincidences.cpp - Stores that meet at one length alone ------------===//
//
// Two stores to an output may coincide for a single value of a parameter. That
// value gets its own copy of the function, in which the first store is plainly
// overwritten, so that Outputs.cpp parks it. In the rest they are apart.
//
//   out[0] = a;               if (size == 0) { out[0] = a; out[0] = b; }
//   out[size] = b;     ==>    else           { out[0] = a; out[size] = b; }
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Prepare/Steps.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace onsoc;

static constexpr const char *CopiesAttribute = "onsoc-coincidences";
static constexpr unsigned MostCopies = 4;

using Coincidence = std::pair<Argument *, ConstantInt *>;

/// The value of a parameter for which \p Distance, linear in it, is zero.
static std::optional<Coincidence> rootOf(const SCEV *Distance,
                                         ScalarEvolution &SE) {
  Argument *Parameter = nullptr;
  SCEVExprContains(Distance, [&](const SCEV *Part) {
    if (const auto *Unknown = dyn_cast<SCEVUnknown>(Part))
      Parameter = dyn_cast<Argument>(Unknown->getValue());
    return Parameter;
  });
  auto *Type =
      Parameter ? dyn_cast<IntegerType>(Parameter->getType()) : nullptr;
  if (!Type)
    return std::nullopt;
  auto DistanceAt = [&](const APInt &Number) {
    ValueToSCEVMapTy Fixed = {{Parameter, SE.getConstant(Number)}};
    return dyn_cast<SCEVConstant>(
        SCEVParameterRewriter::rewrite(Distance, SE, Fixed));
  };
  const unsigned Bits = Type->getBitWidth();
  const SCEVConstant *AtZero = DistanceAt(APInt(Bits, 0)),
                     *AtOne = DistanceAt(APInt(Bits, 1));
  if (!AtZero || !AtOne || AtZero == AtOne)
    return std::nullopt;
  const APInt Root = AtZero->getAPInt()
                         .sdiv(AtZero->getAPInt() - AtOne->getAPInt())
                         .sextOrTrunc(Bits);
  const SCEVConstant *AtRoot = DistanceAt(Root);
  if (Root.isNegative() || !AtRoot || !AtRoot->isZero())
    return std::nullopt;
  return Coincidence(Parameter, ConstantInt::get(SE.getContext(), Root));
}

/// LazyValueInfo loses what it knows at a loop, so ask at each dominator.
static bool isRuledOut(Coincidence When, Instruction &At,
                       FunctionAnalysisManager &FAM) {
  Function &F = *At.getFunction();
  auto &LVI = FAM.getResult<LazyValueAnalysis>(F);
  for (const DomTreeNode *Node =
           FAM.getResult<DominatorTreeAnalysis>(F).getNode(At.getParent());
       Node; Node = Node->getIDom())
    if (!LVI.getConstantRange(When.first, Node->getBlock()->getTerminator(),
                              /*UndefAllowed=*/false)
             .contains(When.second->getValue()))
      return true;
  return false;
}

/// Those that no branch rules out, between two stores that each run once.
static SmallSetVector<Coincidence, MostCopies>
findCoincidences(Function &F, const Secrecy &S, FunctionAnalysisManager &FAM) {
  FAM.invalidate(F, PreservedAnalyses::none());
  const auto &LI = FAM.getResult<LoopAnalysis>(F);
  const auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  SmallVector<StoreInst *> Fixed, Moving;
  for (Instruction &I : instructions(F))
    if (auto *Store = dyn_cast<StoreInst>(&I);
        Store && Store->isSimple() && !LI.getLoopFor(I.getParent()) &&
        S.factsOf(Store->getPointerOperand()).Regions == OutputMemory) {
      const SCEV *Address = SE.getSCEV(Store->getPointerOperand());
      if (!isa<SCEVConstant>(SE.removePointerBase(Address)))
        Moving.push_back(Store);
      else if (S.isSecret(Store->getValueOperand()))
        Fixed.push_back(Store);
    }

  SmallSetVector<Coincidence, MostCopies> Found;
  for (StoreInst *Later : Moving)
    for (StoreInst *Earlier : Fixed) {
      const SCEV *Distance =
          SE.getMinusSCEV(SE.getSCEV(Later->getPointerOperand()),
                          SE.getSCEV(Earlier->getPointerOperand()));
      if (isa<SCEVCouldNotCompute>(Distance) || !DT.dominates(Earlier, Later))
        continue;
      if (const std::optional<Coincidence> Root = rootOf(Distance, SE);
          Root && !S.isSecret(Root->first) && !isRuledOut(*Root, *Later, FAM))
        Found.insert(*Root);
    }
  return Found;
}

static void specialise(Function &F, Coincidence When) {
  BasicBlock &Entry = F.getEntryBlock();
  BasicBlock *Body = Entry.splitBasicBlock(Entry.getFirstNonPHIOrDbgOrAlloca());
  ValueToValueMapTy Copies;
  Copies[When.first] = When.second;
  SmallVector<BasicBlock *> Copied;
  for (BasicBlock *BB : to_vector(make_pointer_range(drop_begin(F))))
    Copies[BB] = Copied.emplace_back(CloneBasicBlock(BB, Copies, "", &F));
  remapInstructionsInBlocks(Copied, Copies);

  Entry.getTerminator()->eraseFromParent();
  IRBuilder<> B(&Entry);
  B.CreateCondBr(B.CreateICmpEQ(When.first, When.second), Copied.front(), Body);
}

bool onsoc::separateCoincidingStores(Function &F, const Secrecy &S,
                                     FunctionAnalysisManager &FAM) {
  const auto Found = findCoincidences(F, S, FAM);
  const uint64_t Made = F.getFnAttributeAsParsedInteger(CopiesAttribute);
  if (Found.empty() || Made + Found.size() > MostCopies)
    return false;
  // The lowest is then tested first, so each test leaves a range with no hole.
  specialise(F, *max_element(Found, [](Coincidence A, Coincidence B) {
               return A.second->getLimitedValue() < B.second->getLimitedValue();
             }));
  F.addFnAttr(CopiesAttribute, std::to_string(Made + 1));
  return true;
}
