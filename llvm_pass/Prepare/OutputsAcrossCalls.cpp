//===- OutputsAcrossCalls.cpp - Values that helpers park in an output -----===//
//
// Outputs.cpp needs both stores in one function. Where helpers are not inlined
// anyway, those that are given the output are inlined on trial, in a copy of
// the function. The copy is kept only if a value turns out to be parked.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm_pass/Prepare/Bounds.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm_pass/Trace.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace onsoc;

/// In instructions. A small helper is inlined for the constants that it stores,
/// such as the position in a fresh context.
static constexpr unsigned SmallHelper = 60, LargestTrial = 20000;
static constexpr unsigned MostInliningRounds = 12, MostParkingRounds = 32;

/// Folds lengths and positions, and makes no branch of a value.
static constexpr StringLiteral FoldingPipeline =
    "sroa<preserve-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,"
    "simplifycfg,loop(loop-rotate,indvars,loop-deletion),gvn<no-pre>,sccp,"
    "correlated-propagation,simplifycfg";

static Function *inlinableCallee(const CallBase &Call) {
  Function *Callee = definedCallee(Call);
  return Callee && !isShielded(*Callee) && !Callee->isVarArg() ? Callee
                                                               : nullptr;
}

/// \p Pointer and the addresses that are computed from it.
static SetVector<Value *> addressesFrom(Value &Pointer) {
  SetVector<Value *> Derived;
  Derived.insert(&Pointer);
  for (size_t Next = 0; Next < Derived.size(); ++Next)
    for (User *U : Derived[Next]->users())
      if (isa<GetElementPtrInst, PHINode, SelectInst>(U) || markerOf(*U))
        Derived.insert(U);
  return Derived;
}

namespace {

/// A quick look at a call tree, which spares most functions the trial.
class Survey {
public:
  struct Writes {
    /// No byte at or past this offset is written.
    int64_t End = 0;
    bool MayOverlap = false;
  };

  Writes through(Argument &Pointer);

private:
  Writes by(Use &U);

  static constexpr int64_t Unbounded = INT32_MAX;
  DenseMap<Argument *, Writes> Known;
};

} // namespace

Survey::Writes Survey::by(Use &U) {
  auto *I = cast<Instruction>(U.getUser());
  if (isa<StoreInst>(I) && U.getOperandNo())
    return {int64_t(I->getDataLayout()
                        .getTypeStoreSize(getLoadStoreType(I))
                        .getKnownMinValue())};
  if (auto *Block = dyn_cast<MemIntrinsic>(I); Block && !U.getOperandNo()) {
    const auto *Length = dyn_cast<ConstantInt>(Block->getLength());
    return {Length ? int64_t(Length->getLimitedValue(Unbounded)) : Unbounded};
  }
  if (auto *Call = dyn_cast<CallBase>(I); Call && Call->isArgOperand(&U))
    if (Function *Callee = inlinableCallee(*Call))
      return through(*Callee->getArg(U.getOperandNo()));
  return {};
}

Survey::Writes Survey::through(Argument &Pointer) {
  if (const auto [Found, IsNew] = Known.try_emplace(&Pointer); !IsNew)
    return Found->second;
  // The writes at known distances from each address that is computed once.
  DenseMap<const Value *, SmallVector<std::pair<Instruction *, ByteRange>>>
      Sites;
  Writes All;
  for (Value *Address : addressesFrom(Pointer))
    for (Use &U : Address->uses()) {
      const Writes Each = by(U);
      if (!Each.End)
        continue;
      int64_t Begin = 0;
      Value *Root = stripConstantSteps(Address, Begin);
      const ByteRange Bytes{Begin, Begin + Each.End};
      All.End = std::clamp(Root == &Pointer ? Bytes.End : Unbounded, All.End,
                           Unbounded);
      All.MayOverlap |= Each.MayOverlap;
      auto Add = [&](const Value *From, ByteRange New) {
        auto *I = cast<Instruction>(U.getUser());
        All.MayOverlap = All.MayOverlap || any_of(Sites[From], [&](auto Old) {
                           return New.Begin < Old.second.End &&
                                  Old.second.Begin < New.End &&
                                  (isPotentiallyReachable(I, Old.first) ||
                                   isPotentiallyReachable(Old.first, I));
                         });
        Sites[From].emplace_back(I, New);
      };
      Add(Root, Bytes);
      // A loop may write the same bytes in each round.
      BasicBlock *Home = cast<Instruction>(U.getUser())->getParent();
      All.MayOverlap |=
          Root == &Pointer && any_of(successors(Home), [&](BasicBlock *Next) {
            return isPotentiallyReachable(Next, Home);
          });
      if (auto *Indexed = dyn_cast<GetElementPtrInst>(Root)) {
        Root = stripConstantSteps(Indexed->getPointerOperand(), Begin);
        Add(Root, {Begin, Unbounded});
      }
    }
  return Known[&Pointer] = All;
}

static bool isSmall(const Function &Helper) {
  if (Helper.hasFnAttribute(Attribute::NoInline) ||
      Helper.getInstructionCount() > SmallHelper)
    return false;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> Loops;
  FindFunctionBackedges(Helper, Loops);
  return Loops.empty();
}

/// Returns whether there was anything to inline.
static bool inlineUsersOf(Argument &Output, FunctionAnalysisManager &FAM) {
  Function &F = *Output.getParent();
  const SetVector<Value *> Addresses = addressesFrom(Output);
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call ? inlinableCallee(*Call) : nullptr;
    if (!Callee)
      continue;
    auto IsOutput = [&](Value *V) { return Addresses.contains(V); };
    if ((isSmall(*Callee) || any_of(Call->args(), IsOutput)) &&
        isInlineViable(*Callee).isSuccess() &&
        (Callee->hasFnAttribute(Attribute::AlwaysInline) ||
         FAM.getResult<TargetIRAnalysis>(*Callee).areInlineCompatible(&F,
                                                                      Callee)))
      Calls.push_back(Call);
  }
  unsigned Size = F.getInstructionCount();
  return count_if(Calls, [&](CallBase *Call) {
    InlineFunctionInfo Info;
    Size += Call->getCalledFunction()->getInstructionCount();
    return Size <= LargestTrial &&
           InlineFunction(*Call, Info, /*MergeAttributes=*/true).isSuccess();
  });
}

/// Returns whether a value has been kept out of \p Output.
static bool tryOn(Argument &Output, FunctionAnalysisManager &FAM) {
  Function &F = *Output.getParent();
  FunctionPassManager Folding;
  cantFail(PassBuilder().parsePassPipeline(Folding, FoldingPipeline));
  Folding.addPass(FoldBoundsPass());
  auto Fold = [&] {
    recogniseBlockOperations(F);
    resolveAddressMarkers(F, Secrecy(F));
    dropRedundantMarkers(F, Secrecy(F));
    FAM.invalidate(F, PreservedAnalyses::none());
    Folding.run(F, FAM);
  };
  for (unsigned Round = 0;
       Round < MostInliningRounds && inlineUsersOf(Output, FAM); ++Round)
    Fold();

  bool HasParked = false;
  for (unsigned Round = 0; Round < MostParkingRounds; ++Round) {
    Fold();
    const Parking Step = parkInLocals(F, Secrecy(F), FAM);
    if (Step == Parking::Nothing)
      break;
    HasParked |= Step == Parking::Parked;
  }
  if (isTraced("outputs"))
    trace("outputs") << "the trial gives\n" << F;
  return HasParked;
}

/// Gives \p F the code of its copy \p Trial.
static void adoptBody(Function &F, Function &Trial) {
  for (BasicBlock &BB : F)
    BB.dropAllReferences();
  F.erase(F.begin(), F.end());
  F.splice(F.end(), &Trial);
  for (auto [Own, Copied] : zip_equal(F.args(), Trial.args()))
    Copied.replaceAllUsesWith(&Own);
  F.setAttributes(Trial.getAttributes());
  F.setSubprogram(Trial.getSubprogram());
  if (Trial.hasPersonalityFn())
    F.setPersonalityFn(Trial.getPersonalityFn());
}

bool onsoc::keepWorkOutOfOutputsAcrossCalls(Function &F,
                                            FunctionAnalysisManager &FAM) {
  const Signature Declared = Signature::of(F);
  bool Changed = false;
  for (Argument &A : F.args()) {
    if (Declared.argument(A.getArgNo()) != Kind::OutputPointer ||
        !Survey().through(A).MayOverlap)
      continue;
    ValueToValueMapTy Map;
    Function &Trial = *CloneFunction(&F, Map);
    if (tryOn(*Trial.getArg(A.getArgNo()), FAM)) {
      FAM.clear(F, F.getName());
      adoptBody(F, Trial);
      Changed = true;
    }
    FAM.clear(Trial, Trial.getName());
    Trial.eraseFromParent();
  }
  return Changed;
}
