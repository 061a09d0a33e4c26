//===- Names.cpp - Keeping the source's names for errors ------------------===//

#include "llvm_pass/Prepare/Names.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Variable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ValueSymbolTable.h"

using namespace llvm;
using namespace onsoc;

/// Empty for what the front end has made up, such as "agg.tmp".
static StringRef frontEndNameOf(const Instruction &I) {
  const StringRef Name = I.getName();
  if (Name.empty() || Name.contains('.') || Name == "retval")
    return "";
  // LLVM adds a number to a name that is taken.
  const ValueSymbolTable &Taken = *I.getFunction()->getValueSymbolTable();
  for (StringRef Stem = Name; Stem.size() > 1 && isDigit(Stem.back());) {
    Stem = Stem.drop_back();
    const Value *Rival = Taken.lookup(Stem);
    const auto *Field = dyn_cast<GetElementPtrInst>(&I);
    const auto *Twin = dyn_cast_if_present<GetElementPtrInst>(Rival);
    // Of two fields of one struct, neither is the other renamed.
    const bool IsNeighbour =
        Field && Twin &&
        Field->getSourceElementType() == Twin->getSourceElementType() &&
        !equal(Field->indices(), Twin->indices());
    // The numbers count a function's clashes, so a small one is the source's.
    const bool IsOwnDigit = !Twin && Name.size() == Stem.size() + 1;
    if (Rival && !IsNeighbour && !IsOwnDigit)
      return Stem;
  }
  return Name;
}

/// Without -g, where the local's life begins, or else its first use.
static SourcePosition declarationOf(AllocaInst &Local) {
  const Function &F = *Local.getFunction();
  if (const auto Records = findDVRDeclares(&Local); !Records.empty())
    return positionOf(Records.front()->getDebugLoc().get(), F);
  const DILocation *First = nullptr;
  for (const User *U : Local.users())
    if (const DILocation *Loc = cast<Instruction>(U)->getDebugLoc();
        Loc && Loc->getLine() && (!First || Loc->getLine() <= First->getLine()))
      First = Loc;
  return positionOf(First, F);
}

static StringRef innermostField(const Value *Pointer) {
  for (;; Pointer = cast<User>(Pointer)->getOperand(0)) {
    const auto *GEP = dyn_cast<GetElementPtrInst>(Pointer);
    if (GEP && GEP->getSourceElementType()->isStructTy() &&
        GEP->getNumIndices() == 2)
      return frontEndNameOf(*GEP);
    if (!GEP && !markerOf(*Pointer))
      return "";
  }
}

void onsoc::nameVariables(Function &F) {
  for (Instruction &I : instructions(F)) {
    if (auto *Local = dyn_cast<AllocaInst>(&I)) {
      if (const StringRef Name = frontEndNameOf(I); !Name.empty()) {
        const SourcePosition Where = declarationOf(*Local);
        I.setMetadata(
            VariableMetadata,
            Variable{Name, Where.File, Where.Line, Where.Column}.encode(
                F.getContext()));
      }
      continue;
    }
    const Value *Pointer =
        isa<MemIntrinsic>(I) ? I.getOperand(0) : getLoadStorePointerOperand(&I);
    if (const StringRef Field = Pointer ? innermostField(Pointer) : "";
        !Field.empty())
      setField(I, Field);
  }
}

NameKeeper::NameKeeper(Function &F)
    : Kind(F.getContext().getMDKindID(VariableMetadata)) {
  SmallVector<std::pair<Instruction *, MDNode *>, 0> Accesses;
  for (Instruction &I : instructions(F)) {
    if (MDNode *Name = I.getMetadata(Kind); Name && !isa<AllocaInst>(I))
      Names.emplace_back(&I, Name);
    if (const Value *Pointer = getLoadStorePointerOperand(&I))
      if (const auto *Local = dyn_cast<AllocaInst>(objectBehind(Pointer)))
        if (MDNode *Name = Local->getMetadata(Kind))
          Accesses.emplace_back(&I, Name);
  }
  Names.reserve(Names.size() + Accesses.size());
  for (auto [Access, Name] : Accesses) {
    if (const StringRef Field = fieldOf(*Access); !Field.empty()) {
      Variable Part = Variable::decode(*Name);
      const std::string Path = (Part.Name + "." + Field).str();
      Part.Name = Path;
      Name = Part.encode(F.getContext());
    }
    Value *Held = isa<StoreInst>(Access) ? Access->getOperand(0) : Access;
    if (isa<Instruction>(Held))
      Names.emplace_back(Held, Name);
  }
}

NameKeeper::~NameKeeper() {
  for (auto &[Held, Name] : Names)
    if (auto *I = dyn_cast_if_present<Instruction>(static_cast<Value *>(Held));
        I && !isa<AllocaInst>(I))
      I->setMetadata(Kind, Name);
}
