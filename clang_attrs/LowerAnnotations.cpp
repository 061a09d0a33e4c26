//===- LowerAnnotations.cpp - From Clang's IR to onsoc's ------------------===//

#include "clang_attrs/LowerAnnotations.h"
#include "abi/AnnotationSection.h"
#include "clang_attrs/Annotation.h"
#include "clang_attrs/SecretFields.h"
#include "clang_attrs/SymbolTable.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/PointerSlot.h"
#include "llvm_pass/IR/Variable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace onsoc;

static StringRef textOf(const Value *String) {
  StringRef Text;
  getConstantStringInfo(String, Text);
  return Text;
}

static Kind pointerKindOf(Annotation A) {
  if (A == Annotation::State)
    return Kind::SecretOutputPointer;
  return A == Annotation::OnChip ? Kind::OnChipPointer : Kind::SecretPointer;
}

/// Marks each value that is loaded straight from \p Address.
static void markLoads(Value &Address, Kind K, StringRef Name) {
  for (User *U : to_vector(Address.users()))
    if (auto *Load = dyn_cast<LoadInst>(U)) {
      IRBuilder<> B(Load->getNextNode());
      B.SetCurrentDebugLocation(Load->getDebugLoc());
      markUsesAs(B, K, *Load, {Name});
    }
}

static SmallVector<StoreInst *> assignmentsTo(Value &Slot) {
  SmallVector<StoreInst *> Stores;
  for (User *U : Slot.users())
    if (auto *Store = dyn_cast<StoreInst>(U);
        Store && Store->getPointerOperand() == &Slot &&
        !isa<ConstantData>(Store->getValueOperand()))
      Stores.push_back(Store);
  return Stores;
}

static Instruction &markAssigned(StoreInst &Store, Kind K, StringRef Name) {
  IRBuilder<> B(&Store);
  Store.setOperand(0, markAs(B, K, Store.getValueOperand(), {Name}));
  return *cast<Instruction>(Store.getValueOperand());
}

/// Whether \p U takes the address of a variable, and so gives it another name.
static bool takesAddress(const Use &U) {
  return isa<Instruction>(U.getUser()) && !isa<IntrinsicInst>(U.getUser()) &&
         getLoadStorePointerOperand(U.getUser()) != U.get();
}

/// \p Slot is the address of a field or global that is a pointer of kind \p K.
static void markPointerSlot(Value &Slot, Kind K, StringRef Name) {
  markLoads(Slot, K, Name);
  for (StoreInst *Store : assignmentsTo(Slot))
    markAssigned(*Store, K, Name)
        .setMetadata(PointerSlotMetadata, MDNode::get(Slot.getContext(), {}));
  // An alias of the slot reads the pointer as a secret, so dereferencing it is
  // refused rather than missed.
  for (Use *U : to_vector(
           make_pointer_range(make_filter_range(Slot.uses(), takesAddress)))) {
    auto *Phi = dyn_cast<PHINode>(U->getUser());
    IRBuilder<> B(Phi ? Phi->getIncomingBlock(*U)->getTerminator()
                      : cast<Instruction>(U->getUser()));
    U->set(markAs(B, Kind::SecretPointer, &Slot, {Name}));
  }
}

/// The variable of onsoc_declassify is written once. A struct gets there by
/// memcpy, or by the stores of its initialiser, so it is passed through whole.
static void declassifyLocal(AllocaInst &Local) {
  for (User *U : to_vector(Local.users()))
    if (auto *Copy = dyn_cast<MemCpyInst>(U);
        Copy && Copy->getRawSource() == &Local) {
      IRBuilder<> B(Copy);
      Value *Whole = B.CreateAlignedLoad(Local.getAllocatedType(), &Local,
                                         Local.getAlign());
      B.CreateAlignedStore(markAs(B, Kind::Output, Whole), &Local,
                           Local.getAlign());
    }
  if (!Local.getAllocatedType()->isAggregateType())
    markLoads(Local, Kind::Output, "");
}

static void lowerLocalPointer(AllocaInst &Local, Kind K, StringRef Name) {
  markLoads(Local, K, Name);
  if (any_of(Local.uses(), takesAddress))
    for (StoreInst *Store : assignmentsTo(Local))
      markAssigned(*Store, K, Name);
}

/// The signature covers the argument, but a pointer that is assigned to the
/// parameter later needs a marker.
static void lowerParameter(AllocaInst &Slot, DecodedAnnotation A) {
  if (A.What != Annotation::Secret || !Slot.getAllocatedType()->isPointerTy())
    return;
  for (StoreInst *Store : assignmentsTo(Slot))
    if (const Value *Source = getUnderlyingObject(Store->getValueOperand());
        !isa<Argument>(Source) && getLoadStorePointerOperand(Source) != &Slot)
      markAssigned(*Store, Kind::SecretPointer, A.Detail);
}

static void lowerVariable(IntrinsicInst &Call, DecodedAnnotation A) {
  auto *Local = dyn_cast<AllocaInst>(Call.getArgOperand(0));
  if (!Local)
    return;
  if (A.What == Annotation::State)
    return setHasStateFields(*Local);
  // A struct that arrives in pieces is put together in a local.
  if (A.OnParameter && !Local->getAllocatedType()->isAggregateType() &&
      isAnnotated(*Call.getFunction()))
    return lowerParameter(*Local, A);
  if (A.What == Annotation::Declassified)
    return declassifyLocal(*Local);
  if (Local->getAllocatedType()->isPointerTy())
    return lowerLocalPointer(*Local, pointerKindOf(A.What), A.Detail);

  IRBuilder<> B(Local->getNextNode());
  if (Local->isStaticAlloca())
    B.SetInsertPoint(Local->getParent()->getFirstNonPHIOrDbgOrAlloca());
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  CallInst *Marked = createMarker(B, Marker::SecretLocal, Local, {A.Detail});
  Local->replaceUsesWithIf(Marked, [&](Use &U) {
    return U.getUser() != Marked && !isa<LifetimeIntrinsic>(U.getUser());
  });
}

static void lowerField(IntrinsicInst &Call, DecodedAnnotation A) {
  Value *Address = Call.getArgOperand(0);
  const bool IsPointer = any_of(Call.users(), [&](User *U) {
    return getLoadStorePointerOperand(U) == &Call &&
           getLoadStoreType(U)->isPointerTy();
  });
  if (IsPointer) {
    markPointerSlot(Call, pointerKindOf(A.What), A.Detail);
  } else {
    IRBuilder<> B(&Call);
    Address = markAs(B, pointerKindOf(A.What), Address, {A.Detail});
  }
  Call.replaceAllUsesWith(Address);
}

static void lowerGlobal(GlobalVariable &G, DecodedAnnotation A) {
  const Kind K = pointerKindOf(A.What);
  if (G.getValueType()->isPointerTy()) {
    markPointerSlot(G, K, A.Detail);
    for (User *U : to_vector(G.users()))
      if (auto *II = dyn_cast<IntrinsicInst>(U);
          II && II->getIntrinsicID() == Intrinsic::threadlocal_address)
        markPointerSlot(*II, K, A.Detail);
    return;
  }
  if (kindOf(G) != Kind::OnChipPointer)
    G.addAttribute(SignatureAttribute, spell(K));
  if (K != Kind::OnChipPointer || G.isDeclaration())
    return;
  // A section has one set of flags, so constants become writable there.
  G.setConstant(false);
  if (!G.hasSection())
    G.setSection(abi::OnChipSection);
}

static void lowerSymbolTable(GlobalValue &Carrier, StringRef Table) {
  Module &M = *Carrier.getParent();
  for (StringRef Line : split(Table, '\n')) {
    auto [What, Rest] = Line.split(' ');
    auto [Symbol, Text] = Rest.split('\t');
    GlobalValue *G = Symbol == OwnSymbol ? &Carrier : M.getNamedValue(Symbol);
    if (!G)
      G = M.getNamedValue(("\01" + Symbol).str());
    // Calls go straight to the target, so that they see its annotations.
    if (auto *Alias = dyn_cast_if_present<GlobalAlias>(G);
        Alias && isa<Function>(Alias->getAliasee())) {
      G = Alias->getAliaseeObject();
      if (!Alias->isInterposable())
        Alias->replaceUsesWithIf(
            G, [](Use &U) { return isa<CallBase>(U.getUser()); });
    }
    if (auto *F = dyn_cast_if_present<Function>(G))
      F->addFnAttr(What, Text);
    else if (auto *Variable = dyn_cast_if_present<GlobalVariable>(G))
      lowerGlobal(*Variable, decode(Text).value());
    else if (G)
      report(M, Severity::Error, {},
             "'" + Symbol +
                 "' is an ifunc or an alias of data, so it cannot be "
                 "annotated; annotate its target");
  }
}

/// Returns whether \p Entry of llvm.global.annotations was onsoc's.
static bool lowerGlobalEntry(const Constant &Entry) {
  Value *Subject = Entry.getOperand(0)->stripPointerCasts();
  const StringRef Text = textOf(Entry.getOperand(1));
  if (Subject->getName().ends_with(SymbolTableName) ||
      (Text.starts_with(SignatureAttribute) && Text.contains(OwnSymbol))) {
    lowerSymbolTable(*cast<GlobalValue>(Subject), Text);
    return true;
  }
  const std::optional<DecodedAnnotation> A = decode(Text);
  if (auto *G = dyn_cast<GlobalVariable>(Subject); G && A)
    lowerGlobal(*G, *A);
  return A.has_value();
}

static bool lowerGlobalAnnotations(Module &M) {
  GlobalVariable *List = M.getNamedGlobal("llvm.global.annotations");
  if (!List || !List->hasInitializer())
    return false;
  SmallVector<Constant *> Others;
  for (Value *Entry : List->getInitializer()->operand_values())
    if (!lowerGlobalEntry(*cast<Constant>(Entry)))
      Others.push_back(cast<Constant>(Entry));
  if (Others.size() == List->getInitializer()->getNumOperands())
    return false;

  if (Others.empty())
    List->eraseFromParent();
  else
    List->replaceInitializer(ConstantArray::get(
        ArrayType::get(Others[0]->getType(), Others.size()), Others));
  auto IsTable = [](const Value *V) {
    return V->getName().ends_with(SymbolTableName);
  };
  removeFromUsedLists(M, IsTable);
  for (GlobalValue &G : make_early_inc_range(M.global_values())) {
    G.removeDeadConstantUsers();
    if (IsTable(&G))
      G.eraseFromParent();
  }
  return true;
}

static void lowerFieldsCall(CallInst &Call) {
  IRBuilder<> B(&Call);
  Value *Struct = Call.getArgOperand(0);
  const auto [Secrets, States] = textOf(Call.getArgOperand(1)).split(' ');
  for (const StringRef Field : split(States, ' '))
    if (const size_t Bracket = Field.find('['); Bracket != StringRef::npos)
      Struct = markStateField(B, Struct, Field.take_front(Bracket),
                              parseRanges(Field.drop_front(Bracket))->front());
  if (!Secrets.empty())
    Struct = createMarker(B, Marker::SecretFields, Struct, {Secrets});
  Call.replaceAllUsesWith(Struct);
}

static bool lowerCall(CallInst &Call) {
  auto *II = dyn_cast<IntrinsicInst>(&Call);
  if (!II) {
    lowerFieldsCall(Call);
    return true;
  }
  const std::optional<DecodedAnnotation> A =
      decode(textOf(Call.getArgOperand(1)));
  if (A && II->getIntrinsicID() == Intrinsic::var_annotation)
    lowerVariable(*II, *A);
  else if (A)
    lowerField(*II, *A);
  return A.has_value();
}

PreservedAnalyses LowerAnnotationsPass::run(Module &M,
                                            ModuleAnalysisManager &) {
  bool Changed = lowerGlobalAnnotations(M);
  SmallVector<CallInst *> Calls;
  for (Function &F : M)
    if (F.getIntrinsicID() == Intrinsic::var_annotation ||
        F.getIntrinsicID() == Intrinsic::ptr_annotation ||
        F.getName().ends_with(FieldsFunction))
      append_range(Calls, map_range(F.users(), CastTo<CallInst>));
  for (CallInst *Call : Calls)
    if (lowerCall(*Call)) {
      Call->eraseFromParent();
      Changed = true;
    }
  if (!Changed && LinesAreOnlyForErrors)
    Changed = StripDebugInfo(M);
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

bool onsoc::needsLowering(const Module &M) {
  return !wasRefused(M) && any_of(M.globals(), [](const GlobalVariable &G) {
    return G.getName().ends_with(SymbolTableName) ||
           (G.getSection() == "llvm.metadata" && G.isConstantUsed() &&
            decode(textOf(&G)));
  });
}
