//===- Overruns.cpp - Bounding reads through a public member --------------===//
//
// Works on a copy of each function, with its helpers inlined and its locals in
// registers, so that an ordinary function is compiled as it always was.
//
//===----------------------------------------------------------------------===//

#include "clang_attrs/PublicMembers.h"
#include "llvm_pass/Analysis/Secrecy.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <set>

using namespace llvm;
using namespace onsoc;

static constexpr unsigned MaxInliningDepth = 6, MaxInstructions = 50'000;
/// Stands for llvm.ptr.annotation in a copy: ScalarEvolution sees through that.
static constexpr StringLiteral OpaqueMark = "__onsoc_member";

static bool isFieldMark(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  return Call && (Call->getIntrinsicID() == Intrinsic::ptr_annotation ||
                  Call->getCalledOperand()->getName() == OpaqueMark);
}

static std::optional<PublicMember> memberAt(const Value &V) {
  StringRef Text;
  if (!isFieldMark(V) ||
      !getConstantStringInfo(cast<CallInst>(V).getArgOperand(1), Text))
    return std::nullopt;
  return PublicMember::decode(Text);
}

/// The members that \p Pointer may have been computed from.
static SmallVector<PublicMember, 1> membersBehind(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  SmallVector<PublicMember, 1> Members;
  for (const Value *Object : Objects)
    if (std::optional<PublicMember> Member = memberAt(*Object))
      Members.push_back(std::move(*Member));
  return Members;
}

/// No struct is so large that this matters, and sums then cannot overflow.
static int64_t clamp(const APInt &Number) {
  return std::clamp<int64_t>(Number.getSExtValue(), INT32_MIN, INT32_MAX);
}

static int64_t valueOf(const SCEV *Constant) {
  return clamp(cast<SCEVConstant>(Constant)->getAPInt());
}

/// Whether anything but a plain access by name uses the member's address.
static bool givesOutAddress(const Instruction &I) {
  const std::optional<PublicMember> Member = memberAt(I);
  return Member && !all_of(I.users(), [&](const User *U) {
           return getLoadStorePointerOperand(U) == &I &&
                  int64_t(I.getDataLayout().getTypeStoreSize(
                      getLoadStoreType(U))) <= Member->End - Member->Begin;
         });
}

namespace {

/// Which arguments of a library function give what it reads.
struct Reader {
  SmallVector<unsigned, 2> Sources, SizeFactors;
};

class Checker {
public:
  Checker(Module &M, FunctionAnalysisManager &FAM) : M(M), FAM(FAM) {
    cantFail(PassBuilder().parsePassPipeline(
        Simplify, "sroa<modify-cfg>,lower-constant-intrinsics,early-cse,"
                  "simplifycfg,loop(loop-rotate),instsimplify"));
  }

  void check(Function &F);

  /// The functions that may return the address of a public member.
  SmallPtrSet<const Function *, 4> Getters;

private:
  void simplify(Function &Copy);
  bool inlineHelpers(Function &Copy);
  void checkCall(CallBase &Call);
  void checkRead(Instruction &At, Value *Pointer, const SCEV *Size);
  std::optional<ByteRange> certainExtent(Instruction &At, const SCEV *Offset,
                                         const SCEV *Size);
  std::optional<ByteRange> possibleExtent(Instruction &At, const SCEV *Offset,
                                          const SCEV *Size, int64_t Room);
  void refuse(Instruction &At, const PublicMember &Member);

  Module &M;
  FunctionAnalysisManager &FAM;
  FunctionPassManager Simplify;
  ScalarEvolution *SE = nullptr;
  std::set<std::pair<std::string, unsigned>> Reported;
};

} // namespace

static std::optional<Reader> readerOf(const CallBase &Call) {
  if (isa<AnyMemTransferInst>(Call))
    return Reader{{1}, {2}};
  if (isa<AnyMemSetInst>(Call))
    return Reader{};
  StringRef Name = Call.getCalledOperand()->getName().ltrim('_');
  Name.consume_back("_chk");
  return StringSwitch<std::optional<Reader>>(Name)
      .Cases({"memcpy", "memmove", "mempcpy", "strncpy", "write", "pwrite",
              "send", "sendto", "copy_to_user"},
             Reader{{1}, {2}})
      .Cases({"memcmp", "bcmp"}, Reader{{0, 1}, {2}})
      .Cases({"bcopy", "memchr"}, Reader{{0}, {2}})
      .Case("fwrite", Reader{{0}, {1, 2}})
      .Cases({"memset", "bzero", "explicit_bzero", "memzero_explicit", "read",
              "recv", "getrandom", "mlock", "munlock"},
             Reader{})
      .Default(std::nullopt);
}

void Checker::simplify(Function &Copy) {
  for (Instruction &I : instructions(Copy))
    if (auto *Mark = dyn_cast<CallInst>(&I); Mark && isFieldMark(*Mark))
      Mark->setCalledFunction(
          M.getOrInsertFunction(OpaqueMark, Mark->getFunctionType()));
  FAM.invalidate(Copy, PreservedAnalyses::none());
  Simplify.run(Copy, FAM);
}

bool Checker::inlineHelpers(Function &Copy) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(Copy))
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (Function *Callee = definedCallee(*Call);
          Callee &&
          (Getters.contains(Callee) ||
           any_of(Call->args(),
                  [](const Value *Argument) {
                    return Argument->getType()->isPointerTy() &&
                           !membersBehind(Argument).empty();
                  })) &&
          isInlineViable(*Callee).isSuccess())
        Calls.push_back(Call);
  return count_if(Calls, [&](CallBase *Call) {
    InlineFunctionInfo Info;
    return Copy.getInstructionCount() < MaxInstructions &&
           InlineFunction(*Call, Info).isSuccess();
  });
}

/// The bytes that are read for sure: at a fixed offset, or in every round of a
/// loop of fixed length.
std::optional<ByteRange>
Checker::certainExtent(Instruction &At, const SCEV *Offset, const SCEV *Size) {
  const SCEV *First = Offset, *Last = Offset;
  if (const auto *Walk = dyn_cast<SCEVAddRecExpr>(Offset)) {
    const Loop *L = Walk->getLoop();
    const SCEV *Rounds = SE->getBackedgeTakenCount(L);
    const auto &Dominators =
        FAM.getResult<DominatorTreeAnalysis>(*At.getFunction());
    if (!isa<SCEVConstant>(Rounds) || !L->isRotatedForm() ||
        !Dominators.dominates(At.getParent(), L->getLoopLatch()))
      return std::nullopt;
    First = Walk->getStart();
    Last = Walk->evaluateAtIteration(Rounds, *SE);
  }
  if (!all_of(ArrayRef({First, Last, Size}), IsaPred<SCEVConstant>))
    return std::nullopt;
  const int64_t A = valueOf(First), B = valueOf(Last);
  return ByteRange{std::min(A, B), std::max(A, B) + valueOf(Size)};
}

/// The bytes that may be read; none if they are within the first \p Room.
std::optional<ByteRange> Checker::possibleExtent(Instruction &At,
                                                 const SCEV *Offset,
                                                 const SCEV *Size,
                                                 int64_t Room) {
  Size = SE->getTruncateOrZeroExtend(Size, Offset->getType());
  const SCEV *End = SE->getAddExpr(Offset, Size);
  const SCEV *Limit = SE->getConstant(End->getType(), Room);
  if (SE->isKnownPredicateAt(ICmpInst::ICMP_ULE, End, Limit, &At) ||
      (Size->isOne() &&
       SE->isKnownPredicateAt(ICmpInst::ICMP_ULT, Offset, Limit, &At)))
    return std::nullopt;
  return ByteRange{
      clamp(SE->getSignedRangeMin(Offset)),
      clamp(SE->getSignedRangeMax(Offset)) +
          int64_t(SE->getUnsignedRangeMax(Size).getLimitedValue(INT32_MAX))};
}

void Checker::refuse(Instruction &At, const PublicMember &Member) {
  // The fault lies with whoever gave a helper the address and the length.
  const DILocation *Outermost = At.getDebugLoc().get();
  while (Outermost && Outermost->getInlinedAt())
    Outermost = Outermost->getInlinedAt();
  const SourcePosition Where = positionOf(Outermost, *At.getFunction());
  if (Reported.emplace(Where.File, Where.Line).second)
    report(M, Severity::Error, Where,
           "this reads from the public member '" + Member.Name +
               "', and may run over a secret one; bound it, or start from the "
               "struct or from the secret member");
}

void Checker::checkRead(Instruction &At, Value *Pointer, const SCEV *Size) {
  for (const PublicMember &Member : membersBehind(Pointer)) {
    const SCEV *Offset = SE->removePointerBase(SE->getSCEV(Pointer));
    std::optional<ByteRange> Read = certainExtent(At, Offset, Size);
    if (!Read && !Member.HasArray)
      Read = possibleExtent(At, Offset, Size, Member.End - Member.Begin);
    if (Read && any_of(Member.Secrets, [&](ByteRange Secret) {
          return Member.Begin + Read->Begin < Secret.End &&
                 Secret.Begin < Member.Begin + Read->End;
        }))
      refuse(At, Member);
  }
}

void Checker::checkCall(CallBase &Call) {
  auto Has = [&](unsigned Index, bool IsPointer) {
    return Index < Call.arg_size() &&
           (IsPointer ? Call.getArgOperand(Index)->getType()->isPointerTy()
                      : Call.getArgOperand(Index)->getType()->isIntegerTy());
  };
  Type *SizeType = M.getDataLayout().getIntPtrType(M.getContext());
  auto SizeIn = [&](unsigned Index) {
    return SE->getTruncateOrZeroExtend(SE->getSCEV(Call.getArgOperand(Index)),
                                       SizeType);
  };
  if (const std::optional<Reader> Known = readerOf(Call)) {
    const SCEV *Size = SE->getOne(SizeType);
    for (const unsigned Index : Known->SizeFactors)
      if (Has(Index, /*IsPointer=*/false))
        Size = SE->getMulExpr(Size, SizeIn(Index));
    for (const unsigned Index : Known->Sources)
      if (Has(Index, /*IsPointer=*/true))
        checkRead(Call, Call.getArgOperand(Index), Size);
    return;
  }
  if (isFieldMark(Call))
    return;
  // For an unknown callee, a constant that follows the address is taken for a
  // length if it reaches exactly to the end of the struct.
  for (unsigned Index = 0; Index < Call.arg_size(); ++Index)
    if (Has(Index, /*IsPointer=*/true) && Has(Index + 1, /*IsPointer=*/false) &&
        Call.getArgOperand(Index + 1)->getType() == SizeType)
      for (const PublicMember &Member :
           membersBehind(Call.getArgOperand(Index)))
        if (const SCEV *Size = SizeIn(Index + 1);
            isa<SCEVConstant>(Size) &&
            valueOf(Size) == Member.StructSize - Member.Begin)
          checkRead(Call, Call.getArgOperand(Index), Size);
}

void Checker::check(Function &F) {
  ValueToValueMapTy Map;
  Function &Copy = *CloneFunction(&F, Map);
  Copy.removeFnAttr(Attribute::OptimizeNone);
  Copy.removeFnAttr(Attribute::MinSize);
  simplify(Copy);
  for (unsigned Depth = 0; Depth < MaxInliningDepth && inlineHelpers(Copy);
       ++Depth)
    simplify(Copy);

  SE = &FAM.getResult<ScalarEvolutionAnalysis>(Copy);
  const DataLayout &DL = M.getDataLayout();
  for (Instruction &I : instructions(Copy)) {
    if (auto *Call = dyn_cast<CallBase>(&I))
      checkCall(*Call);
    else if (isa<LoadInst, AtomicRMWInst>(I))
      checkRead(I, I.getOperand(0),
                SE->getStoreSizeOfExpr(DL.getIntPtrType(M.getContext()),
                                       I.getType()));
    else if (isa<ReturnInst>(I) && I.getNumOperands() &&
             I.getOperand(0)->getType()->isPointerTy() &&
             !membersBehind(I.getOperand(0)).empty())
      Getters.insert(&F);
  }
  FAM.clear(Copy, Copy.getName());
  Copy.eraseFromParent();
}

PreservedAnalyses CheckOverrunsPass::run(Module &M,
                                         ModuleAnalysisManager &MAM) {
  SmallVector<CallInst *> Marks;
  for (Function &F : M)
    if (F.getIntrinsicID() == Intrinsic::ptr_annotation)
      for (User *U : F.users())
        if (memberAt(*U))
          Marks.push_back(cast<CallInst>(U));
  if (Marks.empty())
    return PreservedAnalyses::all();

  SetVector<Function *> Pending;
  for (CallInst *Mark : reverse(Marks))
    if (givesOutAddress(*Mark))
      Pending.insert(Mark->getFunction());
  Checker Reads(
      M, MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager());
  while (!Pending.empty()) {
    Function *F = Pending.pop_back_val();
    const bool WasGetter = Reads.Getters.contains(F);
    Reads.check(*F);
    if (!WasGetter && Reads.Getters.contains(F))
      for (User *U : F->users())
        if (auto *Call = dyn_cast<CallBase>(U))
          Pending.insert(Call->getFunction());
  }

  if (Function *Opaque = M.getFunction(OpaqueMark))
    Opaque->eraseFromParent();
  for (CallInst *Mark : Marks) {
    Mark->replaceAllUsesWith(Mark->getArgOperand(0));
    Mark->eraseFromParent();
  }
  return PreservedAnalyses::none();
}
