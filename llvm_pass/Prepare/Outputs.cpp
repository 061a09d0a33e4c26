//===- Outputs.cpp - Working values that are parked in an output ----------===//
//
// A store to an output that every path overwrites was never meant to be
// published. It goes to a local instead, and so do the loads that read it back:
//
//   out[0] = key & 248;               parked[0] = key & 248;
//   x = f(out[0], in[0]);      ==>    if (in == out) trap;
//   out[0] = x;                       x = f(parked[0], in[0]);
//                                     out[0] = x;
//
// The check is there because a caller that overlaps the two buffers would have
// reached the parked value by the other name.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Variable.h"
#include "llvm_pass/IR/WipeCalls.h"
#include "llvm_pass/Prepare/Overlap.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm_pass/Prepare/Unroll.h"
#include "llvm_pass/Trace.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include <bitset>

using namespace llvm;
using namespace onsoc;

/// Only so many bytes from each base are followed.
static constexpr unsigned FollowedBytes = 512;
/// In instructions: the most that a loop may grow to, to show what it stores.
static constexpr uint64_t LargestUnrolledStores = 8000;
/// Of the addresses within an output that are tried as bases.
static constexpr size_t MostComputedBases = 32;

using Bytes = std::bitset<FollowedBytes>;

static Bytes bytesIn(uint64_t Begin, uint64_t End) {
  return Bytes().set() >> (FollowedBytes - (End - Begin)) << Begin;
}

/// The runs of set bits in \p Set.
static ByteRanges runsOf(const Bytes &Set) {
  ByteRanges Runs;
  for (unsigned Byte = 0; Byte < FollowedBytes; ++Byte)
    if (Set[Byte] && Byte && Set[Byte - 1])
      ++Runs.back().End;
    else if (Set[Byte])
      Runs.push_back({Byte, Byte + 1});
  return Runs;
}

namespace {

/// A load, a store or a block operation through the output.
struct Access {
  const SCEV *Offset = nullptr;
  /// All that it may touch, of the bytes that are followed.
  Bytes Reach;
  /// Whether it touches no other bytes than those.
  bool IsBounded = false;
  /// The bytes that every path stores to afterwards.
  Bytes Overwritten;
  bool IsWrite = false, IsParked = false;

  bool isExact() const { return IsBounded && isa<SCEVConstant>(Offset); }
};

/// The bytes whose current value is in the local, on some path and on all.
struct Parked {
  Bytes Maybe, Surely;
};

/// The bytes at a base: an output, or a computed address within one. In a loop,
/// each round has a base of its own.
class Output {
public:
  Output(Function &F, const Secrecy &S, Value &Base)
      : F(F), S(S), Base(Base), DL(F.getDataLayout()) {}

  void add(Use &Pointer, ScalarEvolution &SE);
  Parking keepParkedValuesOut(FunctionAnalysisManager &FAM);

private:
  bool mayFollow(Instruction &First, Instruction &Second,
                 FunctionAnalysisManager &FAM) const;
  SetVector<Instruction *> findClashes(FunctionAnalysisManager &FAM) const;
  bool expandBlocks();
  bool unrollAround(const SetVector<Instruction *> &Indexed,
                    FunctionAnalysisManager &FAM);
  bool splitPartlyOverwritten();
  Loop *loopRepeating(Instruction &Write, FunctionAnalysisManager &FAM) const;
  SmallVector<StoreInst *> storeAgainAfterLoops(FunctionAnalysisManager &FAM);
  bool planAll();
  void findOverwrites();
  bool chooseParkedStores();
  void step(Instruction &I, Parked &Now) const;
  DenseMap<const BasicBlock *, Parked> findParkedBytes() const;
  bool plan(Instruction &I, const Parked &Now);
  bool planAccess(Instruction &I, const Access &A, const Parked &Now);
  bool planRival(Instruction &I, Value *Pointer, Value *Size,
                 const Parked &Now);
  void redirect(ScalarEvolution &SE);

  Function &F;
  const Secrecy &S;
  Value &Base;
  const DataLayout &DL;
  MapVector<Instruction *, Access> Accesses;
  SmallVector<MemIntrinsic *> Blocks;
  /// The bytes that something stores to, which are therefore there to be read.
  Bytes Present;
  SmallVector<BasicBlock *> PostOrder;
  /// The accesses that go to the local, each with the bytes that must first be
  /// copied there from the output.
  SmallVector<std::pair<Instruction *, Bytes>, 0> Redirected;
  SmallVector<Rival, 0> Rivals;
};

} // namespace

/// The size of the access that \p I makes; 0 if that is not a constant.
static int64_t sizeOf(const Instruction &I) {
  if (const auto *Block = dyn_cast<MemIntrinsic>(&I)) {
    const auto *Length = dyn_cast<ConstantInt>(Block->getLength());
    return Length ? Length->getLimitedValue(INT32_MAX) : 0;
  }
  const TypeSize Size =
      I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
  return Size.isScalable() ? 0 : Size.getFixedValue();
}

/// Secrecy does not see what a helper that is not inlined returns, or leaves in
/// a local.
static bool mayStoreSecret(const Instruction &Write, const Secrecy &S) {
  const Value *Source = Write.getOperand(isa<StoreInst>(Write) ? 0 : 1);
  auto ReadsLocal = [&](const Value *P) {
    return !S.factsOf(P).Locals.empty();
  };
  if (isa<MemTransferInst>(Write))
    return S.readsSecret(Source) || ReadsLocal(Source);
  SmallSetVector<const Value *, 16> Inputs;
  Inputs.insert(Source);
  for (size_t Next = 0; Next < Inputs.size(); ++Next) {
    const auto *I = dyn_cast<Instruction>(Inputs[Next]);
    if (S.isSecret(Inputs[Next]) ||
        (isa_and_present<LoadInst>(I) && ReadsLocal(I->getOperand(0))) ||
        (I && isRealCall(*I) && definedCallee(*cast<CallBase>(I))))
      return true;
    if (I && !isa<LoadInst>(I) && markerOf(*I) != Marker::Declassify)
      Inputs.insert_range(I->operand_values());
  }
  return false;
}

void Output::add(Use &Pointer, ScalarEvolution &SE) {
  auto &I = *cast<Instruction>(Pointer.getUser());
  Access A;
  A.Offset = SE.getMinusSCEV(SE.getSCEV(Pointer), SE.getSCEV(&Base));
  if (isa<SCEVCouldNotCompute>(A.Offset))
    return;
  A.IsWrite =
      isa<StoreInst>(I) || (isa<MemIntrinsic>(I) && !Pointer.getOperandNo());
  const ConstantRange Starts = SE.getSignedRange(A.Offset);
  const int64_t Size = sizeOf(I);
  const int64_t First = Starts.getSignedMin().getSExtValue();
  const int64_t Last = Starts.getSignedMax().getSExtValue();
  A.IsBounded = Size && First >= 0 && Last <= int64_t(FollowedBytes) - Size;
  if (A.IsBounded)
    A.Reach = bytesIn(First, Last + Size);
  else if (First < int64_t(FollowedBytes) && !(Size && Last <= -Size))
    A.Reach = bytesIn(std::max<int64_t>(First, 0), FollowedBytes);
  if (A.IsWrite && A.isExact())
    Present |= A.Reach;
  if (auto *Block = dyn_cast<MemIntrinsic>(&I)) {
    if (!A.IsBounded || Block->isVolatile())
      return;
    if (!is_contained(Blocks, Block))
      Blocks.push_back(Block);
    if (!A.IsWrite)
      return;
  }
  Accesses[&I] = A;
}

/// Whether \p Second can run after \p First, with the same base.
bool Output::mayFollow(Instruction &First, Instruction &Second,
                       FunctionAnalysisManager &FAM) const {
  if (First.getParent() == Second.getParent())
    return First.comesBefore(&Second);
  SmallPtrSet<BasicBlock *, 1> Renewal;
  if (auto *Computed = dyn_cast<Instruction>(&Base))
    Renewal.insert(Computed->getParent());
  SmallVector<BasicBlock *> Next(successors(First.getParent()));
  return !Renewal.contains(Second.getParent()) && !Next.empty() &&
         isPotentiallyReachableFromMany(
             Next, Second.getParent(), &Renewal,
             &FAM.getResult<DominatorTreeAnalysis>(F),
             &FAM.getResult<LoopAnalysis>(F));
}

/// The writes that may overwrite a secret, and those of such a secret. Two at
/// an index in one loop are left to the base that is computed there.
SetVector<Instruction *>
Output::findClashes(FunctionAnalysisManager &FAM) const {
  SmallVector<const std::pair<Instruction *, Access> *> Writes;
  Bytes Once, Twice;
  for (const auto &Entry : Accesses)
    if (const Access &A = Entry.second; A.IsWrite && A.IsBounded) {
      Writes.push_back(&Entry);
      Twice |= Once & A.Reach;
      Once |= A.Reach;
    }
  erase_if(Writes, [&](auto *W) { return (W->second.Reach & Twice).none(); });

  const auto &LI = FAM.getResult<LoopAnalysis>(F);
  SetVector<Instruction *> Clashing;
  for (const auto &[Earlier, A] : make_pointee_range(Writes)) {
    if (Earlier->isVolatile() || !mayStoreSecret(*Earlier, S))
      continue;
    for (const auto &[Later, B] : make_pointee_range(Writes)) {
      const bool AreInterleaved = !A.isExact() && !B.isExact() &&
                                  LI.getLoopFor(Earlier->getParent()) ==
                                      LI.getLoopFor(Later->getParent());
      if ((A.Reach & B.Reach).any() && !AreInterleaved &&
          mayFollow(*Earlier, *Later, FAM))
        Clashing.insert_range(ArrayRef{Earlier, Later});
    }
  }
  return Clashing;
}

bool Output::expandBlocks() {
  for (MemIntrinsic *Block : Blocks)
    expandToAccesses(*Block, sizeOf(*Block), S);
  return !Blocks.empty();
}

/// Unrolls a loop whose counter decides where one of \p Indexed goes.
bool Output::unrollAround(const SetVector<Instruction *> &Indexed,
                          FunctionAnalysisManager &FAM) {
  const auto &LI = FAM.getResult<LoopAnalysis>(F);
  return any_of(Indexed, [&](Instruction *I) {
    Loop *L = LI.getLoopFor(I->getParent());
    const auto *Computed = dyn_cast<Instruction>(&Base);
    return L && !Accesses[I].isExact() &&
           !(Computed && L->contains(Computed)) &&
           unrollFully(*L, LargestUnrolledStores, FAM);
  });
}

/// Makes bytes of each wide store of which only some bytes are final.
bool Output::splitPartlyOverwritten() {
  bool Changed = false;
  for (auto &[I, A] : Accesses) {
    auto *Store = dyn_cast<StoreInst>(I);
    if (!Store || !Store->isSimple() || !A.isExact() ||
        (A.Reach & A.Overwritten).none() || (A.Reach & ~A.Overwritten).none() ||
        Store->getValueOperand()->getType()->isPtrOrPtrVectorTy() ||
        !Store->getValueOperand()->getType()->isSingleValueType() ||
        !DL.typeSizeEqualsStoreSize(getLoadStoreType(Store)) ||
        !mayStoreSecret(*Store, S))
      continue;
    IRBuilder<> B(Store);
    const int64_t Size = sizeOf(*Store);
    Value *Bits =
        B.CreateBitCast(Store->getValueOperand(), B.getIntNTy(8 * Size));
    for (int64_t Byte = 0; Byte < Size; ++Byte)
      B.CreateStore(B.CreateTrunc(B.CreateLShr(Bits, 8 * Byte), B.getInt8Ty()),
                    B.CreateConstGEP1_32(B.getInt8Ty(),
                                         Store->getPointerOperand(), Byte));
    Store->eraseFromParent();
    Changed = true;
  }
  return Changed;
}

/// Those that lead to a trap publish nothing, and are left out.
static SmallVector<Loop::Edge> exitsOf(const Loop &L) {
  SmallVector<Loop::Edge> Exits;
  L.getExitEdges(Exits);
  erase_if(Exits, [](const Loop::Edge &Exit) {
    return isa<UnreachableInst>(Exit.second->getTerminator());
  });
  return Exits;
}

/// The outermost loop in each round of which \p Write stores a secret to the
/// same bytes.
Loop *Output::loopRepeating(Instruction &Write,
                            FunctionAnalysisManager &FAM) const {
  const auto *Store = dyn_cast<StoreInst>(&Write);
  if (!Store || !Store->isSimple() || !Accesses.lookup(&Write).isExact())
    return nullptr;
  const auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  Loop *Found = nullptr;
  for (Loop *L = FAM.getResult<LoopAnalysis>(F).getLoopFor(Write.getParent());
       L && L->isLoopInvariant(&Base); L = L->getParentLoop()) {
    const SmallVector<Loop::Edge> Exits = exitsOf(*L);
    if (all_of(make_first_range(Exits), [&](BasicBlock *BB) {
          return isa<BranchInst>(BB->getTerminator()) &&
                 DT.dominates(Write.getParent(), BB);
        }))
      Found = L;
  }
  return Found && mayStoreSecret(Write, S) ? Found : nullptr;
}

/// What a loop's last round stores is a result. With a copy of it onto itself
/// after the loop, every round's store is overwritten, and so can be parked.
SmallVector<StoreInst *>
Output::storeAgainAfterLoops(FunctionAnalysisManager &FAM) {
  MapVector<Loop *, SmallVector<StoreInst *>> Results;
  for (auto &[I, A] : Accesses)
    if (Loop *L =
            (A.Reach & ~A.Overwritten).any() ? loopRepeating(*I, FAM) : nullptr)
      Results[L].push_back(cast<StoreInst>(I));
  SmallVector<StoreInst *> Copies;
  for (auto &[L, Stores] : Results) {
    for (auto [From, To] : exitsOf(*L)) {
      BasicBlock *After =
          To->getSinglePredecessor()
              ? To
              : SplitEdge(From, To, &FAM.getResult<DominatorTreeAnalysis>(F),
                          &FAM.getResult<LoopAnalysis>(F));
      IRBuilder<> B(&*After->getFirstInsertionPt());
      for (StoreInst *Store : Stores) {
        B.SetCurrentDebugLocation(Store->getDebugLoc());
        Value *Pointer = Store->getPointerOperand();
        LoadInst *Last = B.CreateAlignedLoad(getLoadStoreType(Store), Pointer,
                                             Store->getAlign());
        Copies.push_back(
            B.CreateAlignedStore(Last, Pointer, Store->getAlign()));
        auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
        add(Last->getOperandUse(LoadInst::getPointerOperandIndex()), SE);
        add(Copies.back()->getOperandUse(StoreInst::getPointerOperandIndex()),
            SE);
      }
    }
  }
  return Copies;
}

/// A backward analysis. A path that ends in a trap publishes nothing, and one
/// that runs for ever publishes all.
void Output::findOverwrites() {
  PostOrder = to_vector_of<BasicBlock *>(post_order(&F));
  df_iterator_default_set<BasicBlock *> Returning;
  for (BasicBlock *BB : PostOrder)
    if (isa<ReturnInst>(BB->getTerminator()))
      for ([[maybe_unused]] auto *Each : inverse_depth_first_ext(BB, Returning))
        ;
  DenseMap<const BasicBlock *, Bytes> AtEntry;
  for (BasicBlock *BB : PostOrder)
    if (Returning.contains(BB) || isa<UnreachableInst>(BB->getTerminator()))
      AtEntry[BB].set();

  for (bool Changed = true; std::exchange(Changed, false);)
    for (BasicBlock *BB : PostOrder) {
      if (!Returning.contains(BB))
        continue;
      Bytes Later = succ_empty(BB) ? Bytes() : Bytes().set();
      for (BasicBlock *Next : successors(BB))
        Later &= AtEntry.lookup(Next);
      for (Instruction &I : reverse(*BB))
        if (&I == &Base) {
          Later.reset();
        } else if (auto *Found = Accesses.find(&I); Found != Accesses.end()) {
          Access &A = Found->second;
          A.Overwritten = Later;
          if (isa<StoreInst>(I) && A.isExact())
            Later |= A.Reach;
        }
      Changed |= std::exchange(AtEntry[BB], Later) != Later;
    }
}

/// Returns whether there are any. A public value is parked only where a secret
/// is too.
bool Output::chooseParkedStores() {
  auto IsTemporary = [](const Instruction *I, const Access &A) {
    return isa<StoreInst>(I) && cast<StoreInst>(I)->isSimple() && A.IsBounded &&
           (A.Reach & ~A.Overwritten).none();
  };
  Bytes Secret;
  for (auto &[I, A] : Accesses)
    if (IsTemporary(I, A) && mayStoreSecret(*I, S))
      Secret |= A.Reach;
  for (auto &[I, A] : Accesses)
    A.IsParked = IsTemporary(I, A) && (A.Reach & Secret).any();
  return Secret.any();
}

void Output::step(Instruction &I, Parked &Now) const {
  const auto *Found = isa<StoreInst>(I) ? Accesses.find(&I) : Accesses.end();
  if (Found == Accesses.end() || !Found->second.isExact())
    return;
  const Access &A = Found->second;
  for (Bytes *Set : {&Now.Maybe, &Now.Surely})
    *Set = A.IsParked ? *Set | A.Reach : *Set & ~A.Reach;
}

/// A forward analysis, which gives the state at the entry of each block.
DenseMap<const BasicBlock *, Parked> Output::findParkedBytes() const {
  DenseMap<const BasicBlock *, Parked> AtEntry = {{&F.getEntryBlock(), {}}};
  for (bool Changed = true; std::exchange(Changed, false);)
    for (BasicBlock *BB : reverse(PostOrder)) {
      Parked Now = AtEntry.lookup(BB);
      for (Instruction &I : *BB)
        step(I, Now);
      for (BasicBlock *Next : successors(BB)) {
        Parked &Known = AtEntry.try_emplace(Next, Now).first->second;
        const Parked Joined = {Known.Maybe | Now.Maybe,
                               Known.Surely & Now.Surely};
        Changed |= Joined.Maybe != Known.Maybe || Joined.Surely != Known.Surely;
        Known = Joined;
      }
    }
  return AtEntry;
}

bool Output::planAccess(Instruction &I, const Access &A, const Parked &Now) {
  if (isa<StoreInst>(I) && A.isExact()) {
    if (A.IsParked)
      Redirected.push_back({&I, {}});
    return true;
  }
  if ((A.Reach & Now.Maybe).none())
    return !A.IsParked;
  const Bytes InMemory = A.Reach & ~Now.Surely;
  Redirected.emplace_back(&I, InMemory);
  if (!A.IsBounded || I.isVolatile() || I.isAtomic() ||
      (InMemory & Now.Maybe).any())
    return false;
  if (isa<StoreInst>(I))
    return A.IsParked && InMemory.none();
  return A.isExact() || (InMemory & ~Present).none();
}

bool Output::planRival(Instruction &I, Value *Pointer, Value *Size,
                       const Parked &Now) {
  auto IsRestrict = [](const Value *V) {
    return isa<Argument>(V) && cast<Argument>(V)->hasNoAliasAttr();
  };
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  bool MayOverlap = false;
  for (const Value *Marked : Objects) {
    const Value *Object = objectBehind(Marked);
    // It may be the output itself, by a way that is not followed here.
    if (S.factsOf(Marked).Regions & OutputMemory &&
        (!isa<Argument, GlobalVariable>(Object) ||
         Object == objectBehind(&Base) ||
         !isa<Argument, GlobalVariable>(objectBehind(&Base))))
      return false;
    const auto *Global = dyn_cast<GlobalVariable>(Object);
    MayOverlap |= !isa<AllocaInst, ConstantPointerNull>(Object) &&
                  !(Global && Global->isConstant()) && !IsRestrict(Object) &&
                  !IsRestrict(&Base);
  }
  if (!MayOverlap)
    return true;
  Rivals.push_back({&I, Pointer, Size, runsOf(Now.Maybe)});
  return Now.Maybe == Now.Surely && !S.isSecret(Pointer) && !S.isSecret(Size);
}

/// Returns false if \p I stands in the way.
bool Output::plan(Instruction &I, const Parked &Now) {
  // Whoever reads this copy of the address could reach what is parked.
  if (isa<StoreInst>(I) && objectBehind(I.getOperand(0)) == objectBehind(&Base))
    return false;
  if (const auto *Found = Accesses.find(&I); Found != Accesses.end())
    return planAccess(I, Found->second, Now);
  if (Now.Maybe.none() || !I.mayReadOrWriteMemory() || markerOf(I) ||
      isAssumeLikeIntrinsic(&I))
    return true;
  if (Value *Pointer = getLoadStorePointerOperand(&I))
    return planRival(
        I, Pointer,
        ConstantInt::get(DL.getIndexType(Pointer->getType()),
                         DL.getTypeStoreSize(getLoadStoreType(&I))),
        Now);
  if (auto *Block = dyn_cast<MemIntrinsic>(&I))
    return planRival(I, Block->getRawDest(), Block->getLength(), Now) &&
           (!isa<MemTransferInst>(Block) ||
            planRival(I, Block->getArgOperand(1), Block->getLength(), Now));
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || Call->onlyAccessesInaccessibleMemory() || isEmptyAssembly(*Call))
    return Call;
  // How far a callee reaches from an address is not known.
  return all_of(Call->args(), [&](Value *Passed) {
    return !Passed->getType()->isPointerTy() ||
           planRival(I, Passed,
                     ConstantInt::get(DL.getIndexType(Passed->getType()), 1),
                     Now);
  });
}

void Output::redirect(ScalarEvolution &SE) {
  Bytes Used;
  for (Instruction *I : make_first_range(Redirected))
    Used |= Accesses[I].Reach;
  unsigned Size = FollowedBytes;
  while (!Used[Size - 1])
    --Size;

  IRBuilder<> B(&F.getEntryBlock().front());
  AllocaInst *Local =
      B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Size), nullptr, "parked");
  const SourcePosition Where = positionOf(F);
  if (const StringRef Name = objectBehind(&Base)->getName(); !Name.empty())
    Local->setMetadata(
        VariableMetadata,
        Variable{Name, Where.File, Where.Line, Where.Column}.encode(
            F.getContext()));

  SCEVExpander Expander(SE, "parked");
  for (auto &[I, InMemory] : Redirected) {
    Value *Offset = Expander.expandCodeFor(Accesses[I].Offset, nullptr, I);
    B.SetInsertPoint(I);
    for (unsigned Byte = 0; Byte < Size; ++Byte)
      if (InMemory[Byte])
        B.CreateStore(
            B.CreateLoad(B.getInt8Ty(),
                         B.CreateConstGEP1_32(B.getInt8Ty(), &Base, Byte)),
            B.CreateConstGEP1_32(B.getInt8Ty(), Local, Byte));
    I->setOperand(isa<StoreInst>(I), B.CreatePtrAdd(Local, Offset));
    setLoadStoreAlignment(I, Align(1));
    I->setAAMetadata(AAMDNodes());
  }
}

/// Returns whether some stores can be parked, and nothing stands in the way.
bool Output::planAll() {
  if (!chooseParkedStores())
    return false;
  const DenseMap<const BasicBlock *, Parked> AtEntry = findParkedBytes();
  for (BasicBlock *BB : reverse(PostOrder)) {
    Parked Now = AtEntry.lookup(BB);
    for (Instruction &I : *BB) {
      if (!plan(I, Now)) {
        trace("outputs") << "cannot park past" << I << '\n';
        return false;
      }
      step(I, Now);
    }
  }
  return true;
}

Parking Output::keepParkedValuesOut(FunctionAnalysisManager &FAM) {
  const SetVector<Instruction *> Clashing = findClashes(FAM);
  if (Clashing.empty() &&
      none_of(make_first_range(Accesses),
              [&](Instruction *I) { return loopRepeating(*I, FAM); }))
    return Parking::Nothing;
  if (expandBlocks() || unrollAround(Clashing, FAM))
    return Parking::Prepared;
  findOverwrites();
  if (splitPartlyOverwritten())
    return Parking::Prepared;
  const SmallVector<StoreInst *> Copies = storeAgainAfterLoops(FAM);
  if (!Copies.empty())
    findOverwrites();
  if (!planAll()) {
    for (StoreInst *Copy : Copies) {
      auto *Last = cast<LoadInst>(Copy->getValueOperand());
      Copy->eraseFromParent();
      Last->eraseFromParent();
    }
    return Parking::Nothing;
  }
  // A loop that also reads final bytes would copy them all in every round.
  SetVector<Instruction *> Straddling;
  for (const auto &[I, InMemory] : Redirected)
    if (InMemory.any())
      Straddling.insert(I);
  if (unrollAround(Straddling, FAM))
    return Parking::Prepared;
  redirect(FAM.getResult<ScalarEvolutionAnalysis>(F));
  guardAgainstOverlap(Base, Rivals);
  return Parking::Parked;
}

/// The addresses of the accesses to outputs, in the order of execution.
static SmallVector<Use *, 0> outputAccessesOf(Function &F, const Secrecy &S) {
  SmallVector<Use *, 0> Pointers;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *BB)
      if (isa<LoadInst, StoreInst, MemIntrinsic>(I))
        for (Use &U : drop_begin(I.operands(), isa<StoreInst>(I)))
          if (U->getType()->isPointerTy() &&
              S.factsOf(U).Regions == OutputMemory)
            Pointers.push_back(&U);
  return Pointers;
}

/// The outputs themselves come first.
static SetVector<Value *> basesOf(ArrayRef<Use *> Pointers,
                                  ScalarEvolution &SE) {
  SetVector<Value *> Bases;
  for (const Use *U : Pointers)
    if (const auto *Root =
            dyn_cast<SCEVUnknown>(SE.getPointerBase(SE.getSCEV(*U))))
      Bases.insert(Root->getValue());
  const size_t Most = Bases.size() + MostComputedBases;
  for (const Use *U : Pointers)
    if (!isa<LoadInst>(U->getUser()))
      for (Value *Address = *U; Bases.size() < Most;) {
        auto *Step = dyn_cast<GetElementPtrInst>(Address);
        if (!Step || !Step->hasAllConstantIndices())
          Bases.insert(Address);
        if (!Step)
          break;
        Address = Step->getPointerOperand();
      }
  return Bases;
}

Parking onsoc::parkInLocals(Function &F, const Secrecy &S,
                            FunctionAnalysisManager &FAM) {
  const SmallVector<Use *, 0> Pointers = outputAccessesOf(F, S);
  if (Pointers.empty())
    return Parking::Nothing;
  FAM.invalidate(F, PreservedAnalyses::none());
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  const auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  for (Value *Base : basesOf(Pointers, SE)) {
    Output Buffer(F, S, *Base);
    for (Use *Pointer : Pointers)
      if (DT.dominates(Base, *Pointer))
        Buffer.add(*Pointer, SE);
    if (const Parking Step = Buffer.keepParkedValuesOut(FAM);
        Step != Parking::Nothing)
      return Step;
  }
  return Parking::Nothing;
}

bool onsoc::keepWorkOutOfOutputs(Function &F, const Secrecy &S,
                                 FunctionAnalysisManager &FAM) {
  return parkInLocals(F, S, FAM) != Parking::Nothing;
}
