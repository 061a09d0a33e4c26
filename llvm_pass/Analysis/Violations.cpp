//===- Violations.cpp - Breaches of the rules -----------------------------===//

#include "llvm_pass/Analysis/Violations.h"
#include "llvm_pass/Analysis/HiddenAddresses.h"
#include "llvm_pass/Analysis/SecretLiveness.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/InstVisitor.h"

using namespace llvm;
using namespace onsoc;

Rule Violation::rule() const {
  switch (What) {
  case Stored:
  case LeftInMemory:
  case AddressStored:
  case PassedAsState:
    return Rule::Store;
  case Addressed:
    return Rule::Address;
  case Branched:
    return Rule::Branch;
  case Passed:
  case PassedByAddress:
  case LiveAcrossCall:
  case LiveInHandler:
    return Rule::Call;
  case Returned:
  case AddressReturned:
    return Rule::Residue;
  }
  llvm_unreachable("every cause is handled");
}

namespace {

class Finder : public InstVisitor<Finder> {
public:
  Finder(Function &F, const Secrecy &S)
      : S(S), Addresses(F, S), Declared(Signature::of(F)),
        Crossings(SecretLiveness(F, S).liveAcrossCalls()) {}

  void visitLoadInst(LoadInst &I) { checkAddress(I, I.getPointerOperand()); }

  void visitStoreInst(StoreInst &I) {
    checkWrite(I, I.getPointerOperand(), originOf(I.getValueOperand()));
    checkStoredAddress(I, I.getPointerOperand(), I.getValueOperand());
  }

  void visitAtomicRMWInst(AtomicRMWInst &I) {
    checkWrite(I, I.getPointerOperand(), originOf(&I));
    checkStoredAddress(I, I.getPointerOperand(), I.getValOperand());
  }

  void visitAtomicCmpXchgInst(AtomicCmpXchgInst &I) {
    checkWrite(I, I.getPointerOperand(), originOf(&I));
    checkStoredAddress(I, I.getPointerOperand(), I.getNewValOperand());
  }

  void visitAllocaInst(AllocaInst &I) {
    check(Violation::Addressed, I, I.getArraySize());
  }

  void visitBranchInst(BranchInst &I) {
    if (I.isConditional())
      check(Violation::Branched, I, I.getCondition());
  }

  void visitSwitchInst(SwitchInst &I) {
    check(Violation::Branched, I, I.getCondition());
  }

  void visitIndirectBrInst(IndirectBrInst &I) {
    check(Violation::Branched, I, I.getAddress());
  }

  void visitReturnInst(ReturnInst &I) {
    if (!I.getReturnValue() || Declared.Result == Kind::Secret ||
        Declared.Result == Kind::Output)
      return;
    check(Violation::Returned, I, I.getReturnValue());
    if (Declared.Result == Kind::Public)
      checkEscape(Violation::AddressReturned, I, I.getReturnValue());
  }

  /// The verifier does not follow the unwinder, so handlers get no secrets.
  void visitLandingPadInst(LandingPadInst &Pad) {
    for (BasicBlock *BB : depth_first(Pad.getParent()))
      for (Instruction &I : *BB)
        if (S.isSecret(&I))
          return check(Violation::LiveInHandler, I, &I);
  }

  void visitIntrinsicInst(IntrinsicInst &I) {
    if (I.isAssumeLikeIntrinsic() || I.doesNotAccessMemory())
      return;
    const Value *Stored = nullptr;
    for (Value *Argument : I.args())
      if (!I.onlyReadsMemory() && !Argument->getType()->isPtrOrPtrVectorTy() &&
          !Stored)
        Stored = originOf(Argument);
    if (auto *Copy = dyn_cast<AnyMemTransferInst>(&I))
      Stored = S.read(Copy->getRawSource(), Copy).Origin;
    for (auto [Index, Argument] : enumerate(I.args()))
      if (Argument->getType()->isPtrOrPtrVectorTy())
        checkWrite(I, Argument, I.onlyReadsMemory(Index) ? nullptr : Stored);
    checkCrossing(I);
  }

  void visitCallBase(CallBase &Call) {
    // This marker remains only if something other than a store may write the
    // local, which must then stay in memory.
    if (markerOf(Call) == Marker::SecretLocal)
      for (AllocaInst *Local : S.factsOf(&Call).Locals)
        reportLocal(Call, &Call, Local);
    if (!isRealCall(Call))
      return;
    const size_t Before = Found.size();
    check(Violation::Branched, Call, Call.getCalledOperand());
    const Signature Callee = Signature::ofCallee(Call);
    for (auto [Index, Argument] : enumerate(Call.args())) {
      if (Callee.argument(Index) != Kind::Secret)
        check(Violation::Passed, Call, Argument);
      if (!isPointerKind(Callee.argument(Index)))
        checkEscape(Call.isByValArgument(Index) ? Violation::Passed
                                                : Violation::PassedByAddress,
                    Call, Argument);
      if (Callee.argument(Index) == Kind::SecretOutputPointer)
        checkState(Call, Argument, Callee.Parameters[Index]);
    }
    if (Found.size() == Before)
      checkCrossing(Call);
  }

  SmallVector<Violation> Found;

private:
  const Value *originOf(const Value *V) const { return S.factsOf(V).Origin; }

  void check(Violation::Cause What, Instruction &At, const Value *V) {
    if (const Value *Origin = originOf(V))
      Found.push_back({What, &At, Origin});
  }

  void checkEscape(Violation::Cause What, Instruction &At, const Value *V) {
    if (const Value *Base = Addresses.baseOf(V))
      Found.push_back({What, &At, Base});
  }

  void checkStoredAddress(Instruction &At, const Value *Pointer,
                          const Value *Stored) {
    if (S.factsOf(Pointer).Regions & (PlainMemory | OutputMemory))
      checkEscape(Violation::AddressStored, At, Stored);
  }

  /// State stays secret, so memory that takes it must be declared by its owner.
  void checkState(CallBase &Call, const Value *Pointer,
                  const Parameter &Taken) {
    const Facts Address = S.factsOf(Pointer);
    // A pointer to a struct with state fields is marked as one to secrets.
    if (Address.Regions &
        (Taken.Ranges.empty() ? PlainMemory | SecretMemory : PlainMemory))
      Found.push_back({Violation::PassedAsState, &Call, &Call, Pointer});
    else if (!Address.Regions && !Address.Locals.empty())
      reportLocal(Call, &Call, Address.Locals.front());
  }

  void checkCrossing(Instruction &Call) {
    if (const Value *Live = Crossings.lookup(&Call))
      check(Violation::LiveAcrossCall, Call, Live);
  }

  void checkAddress(Instruction &At, const Value *Pointer) {
    const Facts Address = S.factsOf(Pointer);
    if (Address.Origin &&
        (Address.Regions != OnChipMemory || !Address.Locals.empty()))
      Found.push_back({Violation::Addressed, &At, Address.Origin, Pointer});
  }

  void checkWrite(Instruction &At, const Value *Pointer, const Value *Origin) {
    checkAddress(At, Pointer);
    if (!Origin)
      return;
    const Facts Address = S.factsOf(Pointer);
    const bool MayHoldSecrets =
        Address.Regions && !(Address.Regions & (PlainMemory | SecretMemory));
    if (MayHoldSecrets)
      return;
    if (Address.Regions || Address.Locals.empty())
      Found.push_back({Violation::Stored, &At, Origin, Pointer});
    else
      reportLocal(At, Origin, Address.Locals.front());
  }

  void reportLocal(Instruction &At, const Value *Origin,
                   const AllocaInst *Local) {
    if (ReportedLocals.insert(Local).second)
      Found.push_back({Violation::LeftInMemory, &At, Origin, Local});
  }

  const Secrecy &S;
  const HiddenAddresses Addresses;
  const Signature Declared;
  const DenseMap<const Instruction *, const Value *> Crossings;
  SmallPtrSet<const AllocaInst *, 4> ReportedLocals;
};

} // namespace

SmallVector<Violation> onsoc::findViolations(Function &F, const Secrecy &S) {
  Finder Search(F, S);
  Search.visit(F);
  return std::move(Search.Found);
}
