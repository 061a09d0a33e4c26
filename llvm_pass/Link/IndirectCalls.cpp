//===- IndirectCalls.cpp - Calls through pointers -------------------------===//

#include "llvm_pass/Link/IndirectCalls.h"
#include "llvm_pass/Link/PointsTo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace onsoc;

static constexpr StringLiteral TargetsMetadata = "onsoc.targets";

static bool isIndirectCall(const Instruction &I) {
  return isa<CallBase>(I) && cast<CallBase>(I).isIndirectCall();
}

void onsoc::noteCallTargets(Module &M) {
  if (none_of(M, [](Function &F) {
        return any_of(instructions(F), isIndirectCall);
      }))
    return;
  for (const auto &Entry : findCallTargets(M)) {
    CallBase &Call = *Entry.first;
    if (Call.isMustTailCall() || any_of(Entry.second, [&](Function *Target) {
          return Target->getFunctionType() != Call.getFunctionType() ||
                 !isLegalToPromote(Call, Target);
        }))
      continue;
    SmallVector<Metadata *> Targets;
    for (Function *Target : Entry.second)
      Targets.push_back(ConstantAsMetadata::get(Target));
    Call.setMetadata(TargetsMetadata, MDNode::get(M.getContext(), Targets));
  }
}

void onsoc::forgetCallTargets(Module &M) {
  const unsigned Kind = M.getMDKindID(TargetsMetadata);
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      I.setMetadata(Kind, nullptr);
}

/// A target that has been erased since leaves a hole, and spoils the note.
static const MDNode *noteOn(const Instruction &I) {
  const MDNode *Note =
      isIndirectCall(I) ? I.getMetadata(TargetsMetadata) : nullptr;
  return Note && all_of(Note->operands(),
                        [](const MDOperand &Target) {
                          return mdconst::dyn_extract_or_null<Function>(Target);
                        })
             ? Note
             : nullptr;
}

SmallVector<Function *> onsoc::notedTargetsOf(const Instruction &I) {
  SmallVector<Function *> Targets;
  if (const MDNode *Note = noteOn(I))
    for (const MDOperand &Target : Note->operands())
      Targets.push_back(mdconst::extract<Function>(Target));
  return Targets;
}

static void promote(CallBase &Call) {
  const SmallVector<Function *> Targets = notedTargetsOf(Call);
  Call.setMetadata(TargetsMetadata, nullptr);
  for (Function *Target : Targets)
    promoteCallWithIfThenElse(Call, Target);
  IRBuilder<>(&Call).CreateIntrinsic(Intrinsic::trap, {});
  changeToUnreachable(&Call);
}

bool onsoc::promoteIndirectCalls(Function &F) {
  // Promoting one call may delete others, which followed it.
  SmallVector<WeakVH> Calls;
  for (Instruction &I : instructions(F))
    if (noteOn(I))
      Calls.emplace_back(&I);
  for (const WeakVH &Call : Calls)
    if (Call)
      promote(*cast<CallBase>(Call));
  if (!Calls.empty())
    removeUnreachableBlocks(F);
  return !Calls.empty();
}

PreservedAnalyses PromoteCallsPass::run(Module &M, ModuleAnalysisManager &) {
  noteCallTargets(M);
  for (Function &F : M)
    promoteIndirectCalls(F);
  return PreservedAnalyses::none();
}
