//===- Neon.cpp - Arm's vector loads and stores, on locals ----------------===//
//
// Clang leaves vst1q_u32 and its kin as intrinsics, which would keep a local in
// memory. Every other target's are ordinary loads and stores already.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Prepare/Steps.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace onsoc;

/// How the lanes of an access's registers lie in memory.
enum class Layout { Consecutive, Interleaved };

/// For `vld1`, `st1x4`, `vst3` and so on; not for the forms that move one lane.
static std::optional<Layout> layoutOf(const IntrinsicInst &Call) {
  StringRef Name = Intrinsic::getBaseName(Call.getIntrinsicID());
  if ((!Name.consume_front("llvm.arm.neon.v") &&
       !Name.consume_front("llvm.aarch64.neon.")) ||
      (!Name.consume_front("ld") && !Name.consume_front("st")))
    return std::nullopt;
  if (is_contained({"1", "1x2", "1x3", "1x4"}, Name))
    return Layout::Consecutive;
  if (is_contained({"2", "3", "4"}, Name))
    return Layout::Interleaved;
  return std::nullopt;
}

static void expandLoad(IntrinsicInst &Call, Value *Pointer, Layout InMemory) {
  IRBuilder<> B(&Call);
  auto *Several = dyn_cast<StructType>(Call.getType());
  const unsigned Count = Several ? Several->getNumElements() : 1;
  auto *Ty = cast<FixedVectorType>(Several ? Several->getElementType(0)
                                           : Call.getType());
  SmallVector<Value *, 4> Registers;
  for (unsigned Index : seq(Count))
    Registers.push_back(B.CreateAlignedLoad(
        Ty, B.CreateConstInBoundsGEP1_32(Ty, Pointer, Index), Align(1)));
  if (InMemory == Layout::Interleaved) {
    Value *All = concatenateVectors(B, Registers);
    for (auto [Index, Register] : enumerate(Registers))
      Register = B.CreateShuffleVector(
          All, createStrideMask(Index, Count, Ty->getNumElements()));
  }
  Value *Result = Several ? PoisonValue::get(Several) : Registers.front();
  if (Several)
    for (auto [Index, Register] : enumerate(Registers))
      Result = B.CreateInsertValue(Result, Register, Index);
  Call.replaceAllUsesWith(Result);
}

static void expandStore(IntrinsicInst &Call, Value *Pointer, Layout InMemory) {
  IRBuilder<> B(&Call);
  SmallVector<Value *, 4> Registers(
      make_filter_range(Call.args(), [](Value *Argument) {
        return Argument->getType()->isVectorTy();
      }));
  auto *Ty = cast<FixedVectorType>(Registers.front()->getType());
  if (InMemory == Layout::Interleaved) {
    const unsigned Lanes = Ty->getNumElements();
    const SmallVector<int> Order =
        createInterleaveMask(Lanes, Registers.size());
    Value *All = concatenateVectors(B, Registers);
    for (auto [Index, Register] : enumerate(Registers))
      Register = B.CreateShuffleVector(
          All, ArrayRef(Order).slice(Index * Lanes, Lanes));
  }
  for (auto [Index, Register] : enumerate(Registers))
    B.CreateAlignedStore(
        Register, B.CreateConstInBoundsGEP1_32(Ty, Pointer, Index), Align(1));
}

bool onsoc::expandNeonAccesses(Function &F, const Secrecy &S) {
  SmallVector<std::tuple<IntrinsicInst *, Value *, Layout>> Accesses;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I))
      if (const std::optional<Layout> InMemory = layoutOf(*Call))
        for (Value *Argument : Call->args())
          if (Argument->getType()->isPointerTy() &&
              S.leadsToSecretLocal(Argument))
            Accesses.emplace_back(Call, Argument, *InMemory);
  for (auto [Call, Pointer, InMemory] : Accesses) {
    (Call->getType()->isVoidTy() ? expandStore : expandLoad)(*Call, Pointer,
                                                             InMemory);
    Call->eraseFromParent();
  }
  return !Accesses.empty();
}
