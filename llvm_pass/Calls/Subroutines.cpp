//===- Subroutines.cpp - One copy of a helper for many calls --------------===//

#include "llvm_pass/Calls/Subroutines.h"
#include "llvm_pass/Analysis/Violations.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/Trace.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace onsoc;

/// In instructions: the least that a subroutine must do, and must save.
static constexpr uint64_t SmallestSubroutine = 100, LeastSaving = 1500;
/// It must also do this much for each value that it takes.
static constexpr uint64_t WorkPerArgument = 8;
/// In instructions. A smaller helper is profiled anew for its constants.
static constexpr uint64_t LargestSpecialised = 200;

static bool saves(uint64_t Size, uint64_t Copies) {
  return Size >= SmallestSubroutine && Copies > 1 &&
         SaturatingMultiply(Size, Copies - 1) >= LeastSaving;
}

const Profile *Subroutines::profileOf(CallBase &Call) {
  Function *Body = Source.bodyFor(Call);
  if (!Body)
    return nullptr;
  const ProfileKey Key(Body, {});
  if (!Profiles.count(Key))
    Profiles.emplace(Key, measure(*Body));
  return &Profiles.at(Key);
}

Profile Subroutines::measure(Function &Body) {
  return profile(Body, FAM, [&](CallBase &Call) { return profileAt(Call); });
}

/// A helper that loads or stores an array is usually told its length.
const Profile *Subroutines::profileAt(CallBase &Call) {
  const Profile *General = profileOf(Call);
  if (!General || General->isBounded() ||
      General->Weight > LargestSpecialised ||
      none_of(Call.args(), IsaPred<ConstantInt>))
    return General;
  ProfileKey Key(Source.bodyFor(Call), {});
  for (Value *Argument : Call.args())
    Key.second.push_back(dyn_cast<ConstantInt>(Argument));
  if (!Profiles.count(Key)) {
    ValueToValueMapTy Map;
    Function &Special = *CloneFunction(Key.first, Map);
    for (auto [A, Fixed] : zip(Special.args(), Key.second))
      if (Fixed)
        A.replaceAllUsesWith(Fixed);
    for (BasicBlock &BB : Special) {
      SimplifyInstructionsInBlock(&BB);
      ConstantFoldTerminator(&BB);
    }
    removeUnreachableBlocks(Special);
    Profiles.emplace(Key, measure(Special));
    discard(Special);
  }
  return &Profiles.at(Key);
}

static SmallVector<Function *> bodiesCalledBy(Function &F,
                                              HelperSource &Source) {
  SmallVector<Function *> Bodies;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I); Call && !calledSubroutine(I))
      if (Function *Body = Source.bodyFor(*Call))
        Bodies.push_back(Body);
  return Bodies;
}

void Subroutines::visitCallees(Function &Body, SetVector<Function *> &Order) {
  for (Function *Callee : bodiesCalledBy(Body, Source))
    if (!Order.contains(Callee))
      visitCallees(*Callee, Order);
  Order.insert(&Body);
}

void Subroutines::countCopies(Function &F) {
  SetVector<Function *> Order;
  visitCallees(F, Order);
  DenseMap<const Function *, uint64_t> Paths = {{&F, 1}};
  for (Function *Caller : reverse(Order)) {
    const uint64_t Count = Paths.lookup(Caller);
    if (Caller != &F)
      Copies[Caller] = std::max(Copies.lookup(Caller), Count);
    for (const Function *Callee : bodiesCalledBy(*Caller, Source))
      Paths[Callee] = SaturatingAdd(Paths.lookup(Callee), Count);
  }
}

bool Subroutines::isRepeated(CallBase &Call) {
  const Function &Helper = *Call.getCalledFunction();
  if (Helper.isVarArg() || Helper.hasFnAttribute(Attribute::AlwaysInline))
    return false;
  if (isSubroutine(Helper))
    return true;
  const Profile *Found = profileOf(Call);
  return Found && saves(Found->Weight, Copies.lookup(Source.bodyFor(Call)));
}

/// Whether \p I needs the registers scrubbed, a stack of its own or a record.
static bool isUnfitForSubroutine(const Instruction &I) {
  if (isa<AllocaInst, UnreachableInst>(I) || I.isEHPad() || markerOf(I))
    return true;
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || calledSubroutine(I))
    return false;
  const auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand());
  return isRealCall(I) || (Assembly && Assembly->hasSideEffects() &&
                           !Assembly->getAsmString().trim().empty());
}

static bool canBeSubroutine(Function &Draft, uint64_t Copies) {
  if (count_if(instructions(Draft), IsaPred<ReturnInst>) != 1 ||
      any_of(instructions(Draft), isUnfitForSubroutine))
    return false;
  // If the copies are too many to inline, this is where its faults are best
  // reported.
  return SaturatingMultiply<uint64_t>(Draft.getInstructionCount(), Copies) >
             LargestExpansion ||
         findViolations(Draft, Secrecy(Draft)).empty();
}

bool Subroutines::isWorthCalling(Function &Subroutine, uint64_t Count) {
  const uint64_t Size = expandedSize(Subroutine);
  return all_of(Subroutine.getReturnType()->subtypes(),
                [](const Type *Ty) { return Ty->isIntegerTy(); }) &&
         saves(Size, Count) && Size >= WorkPerArgument * Subroutine.arg_size();
}

void Subroutines::discard(Function &F) {
  FAM.clear(F, F.getName());
  F.eraseFromParent();
}

/// Shapes that differ, say in which buffers overlap, may give the same code.
Function &Subroutines::share(Function &Subroutine) {
  GlobalNumberState Numbers;
  for (Function *Earlier : All)
    if (FunctionComparator(Earlier, &Subroutine, &Numbers).compare() == 0) {
      discard(Subroutine);
      return *Earlier;
    }
  All.push_back(&Subroutine);
  return Subroutine;
}

Subroutines::Made Subroutines::make(CallBase &Call, const Shape &Form) {
  const StringRef Name = Call.getCalledFunction()->getName();
  const uint64_t Count = Copies.lookup(Source.bodyFor(Call));
  CallInst &Inner = draftSubroutine(Call, Form);
  Function &Draft = *Inner.getFunction();
  Made Result{{}, Source.absorb(Inner)};
  uint64_t &Least =
      DraftSizes.try_emplace(Source.bodyFor(Call), UINT64_MAX).first->second;
  Least = std::min<uint64_t>(Least, Draft.getInstructionCount());
  if (!canBeSubroutine(Draft, Count)) {
    trace("calls") << Name << " cannot be a subroutine as\n" << Draft;
    discard(Draft);
    return {};
  }
  FAM.clear(Draft, Draft.getName());
  Result.How = trimDraft(Draft, Form);
  Function &Subroutine = *Result.How.Subroutine;
  if (!isWorthCalling(Subroutine, Count)) {
    trace("calls") << Name << " is not worth a call: " << Count << " copies of "
                   << expandedSize(Subroutine) << " instructions, with "
                   << Subroutine.arg_size() << " arguments\n";
    discard(Subroutine);
    return {};
  }
  Result.How.Subroutine = &share(Subroutine);
  // It becomes a helper itself if a public argument turns out to be secret.
  Copies[Result.How.Subroutine] = Count;
  trace("calls") << Name << " is called as " << Result.How.Subroutine->getName()
                 << '\n';
  return Result;
}

/// A subroutine must not use more of the CPU than its caller may.
static std::string flagsOf(const Function &F) {
  std::string Flags = F.hasFnAttribute(Attribute::NoImplicitFloat) ? "-" : "";
  for (const StringRef Name :
       {"target-cpu", "target-features", "frame-pointer"})
    Flags += F.getFnAttribute(Name).getValueAsString();
  return Flags;
}

std::optional<Subroutines::Replacement>
Subroutines::replacementFor(CallBase &Call, const Secrecy &S) {
  const Profile &Helper = *profileOf(Call);
  for (const bool Exact : {false, true}) {
    std::optional<Shape> Form = shapeOf(Call, Helper, S, Exact);
    // A length that is not fixed would index the buffers at run time.
    if (!Form || (!Exact && !Helper.isBounded() && !Form->Buffers.empty() &&
                  any_of(Call.args(), IsaPred<ConstantInt>)))
      continue;
    const std::tuple Key(static_cast<const void *>(Source.bodyFor(Call)),
                         flagsOf(*Call.getFunction()), Form->key());
    if (!Known.count(Key))
      Known.emplace(Key, make(Call, *Form));
    const Made &Found = Known.at(Key);
    const Function *Subroutine = Found.How.Subroutine;
    // A store might change what has been copied before the helper reads it.
    if (!Subroutine ||
        (Form->readsCallersMemory() && !Subroutine->onlyReadsMemory()))
      continue;
    // Its marks were dropped on the ground that the buffers are secret. The
    // verifier would not know of that if they are not.
    if (!Form->AllHoldSecrets &&
        any_of(Found.Helpers, [&](Function *F) { return Source.hasMarks(*F); }))
      continue;
    return Replacement{std::move(*Form), Found.How, Found.Helpers};
  }
  return std::nullopt;
}

SmallVector<Function *> Subroutines::finish() {
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (Function *&F : reverse(All)) {
      FAM.clear(*F, F->getName());
      if (F->use_empty()) {
        std::exchange(F, nullptr)->eraseFromParent();
        continue;
      }
      Function *Narrower = &dropUnusedValues(*F);
      Changed |= std::exchange(F, Narrower) != Narrower;
    }
    erase(All, nullptr);
  }
  Known.clear();
  return std::exchange(All, {});
}
