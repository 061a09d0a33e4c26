//===- Marker.cpp - Annotations on values ---------------------------------===//

#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Declared.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace onsoc;

static constexpr StringLiteral NoteAttribute = "onsoc-note";
static constexpr StringLiteral RangeAttribute = "onsoc-range";
static constexpr StringLiteral TagAttribute = "onsoc-marker";
static constexpr StringLiteral MarkerNames[] = {
    "onsoc.secret.",        "onsoc.declassify.",    "onsoc.pointer.secret",
    "onsoc.pointer.output", "onsoc.pointer.onchip", "onsoc.local",
    "onsoc.fields",         "onsoc.member",         "onsoc.pointer.state",
    "onsoc.state.field"};

static StringRef nameOf(Marker M) {
  return MarkerNames[static_cast<unsigned>(M)];
}

std::optional<Marker> onsoc::markerOf(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  if (!Call || Call->arg_empty())
    return std::nullopt;
  StringRef Name = Call->isInlineAsm()
                       ? Call->getFnAttr(TagAttribute).getValueAsString()
                       : Call->getCalledOperand()->getName();
  if (Name.starts_with("onsoc."))
    for (auto [Index, Prefix] : enumerate(MarkerNames))
      if (Name.starts_with(Prefix))
        return static_cast<Marker>(Index);
  return std::nullopt;
}

bool onsoc::isPointerMarker(Marker M) {
  return M == Marker::SecretPointer || M == Marker::OutputPointer ||
         M == Marker::OnChipPointer || M == Marker::StatePointer ||
         M == Marker::StateField;
}

Kind onsoc::kindOf(Marker M) {
  switch (M) {
  case Marker::Secret:
  case Marker::SecretLocal:
    return Kind::Secret;
  case Marker::Declassify:
    return Kind::Output;
  case Marker::SecretPointer:
  case Marker::SecretFields:
    return Kind::SecretPointer;
  case Marker::OutputPointer:
    return Kind::OutputPointer;
  case Marker::OnChipPointer:
    return Kind::OnChipPointer;
  case Marker::StatePointer:
  case Marker::StateField:
    return Kind::SecretOutputPointer;
  case Marker::Member:
    return Kind::Public;
  }
  llvm_unreachable("every marker is handled");
}

static Function *declareMarker(Module &Mod, Marker M, Type *Ty) {
  const bool OnValue = M == Marker::Secret || M == Marker::Declassify;
  auto *FnTy = FunctionType::get(Ty, Ty, /*isVarArg=*/false);
  for (unsigned Suffix = 0;; ++Suffix) {
    std::string Name = nameOf(M).str();
    if (OnValue || Suffix)
      Name += std::to_string(Suffix);
    Function *F = Mod.getFunction(Name);
    if (!F)
      F = Function::Create(FnTy, Function::ExternalLinkage, Name, Mod);
    if (F->getFunctionType() != FnTy)
      continue;
    F->setDoesNotThrow();
    F->setWillReturn();
    // A marker at which a value starts or stops being secret must not move.
    F->setMemoryEffects(OnValue ? MemoryEffects::inaccessibleMemOnly()
                                : MemoryEffects::none());
    return F;
  }
}

CallInst *onsoc::createMarker(IRBuilderBase &B, Marker M, Value *V,
                              MarkerSource Source) {
  Module &Mod = *B.GetInsertBlock()->getModule();
  CallInst *Call = B.CreateCall(declareMarker(Mod, M, V->getType()), V);
  if (!Source.Note.empty())
    Call->addFnAttr(Attribute::get(B.getContext(), NoteAttribute, Source.Note));
  if (Source.Declaration)
    Call->addFnAttr(Attribute::get(B.getContext(), DeclarationAttribute,
                                   std::to_string(*Source.Declaration)));
  return Call;
}

Value *onsoc::markAs(IRBuilderBase &B, Kind K, Value *V, MarkerSource Source) {
  switch (K) {
  case Kind::Public:
    return V;
  case Kind::Secret:
    return createMarker(B, Marker::Secret, V, Source);
  case Kind::Output:
    return createMarker(B, Marker::Declassify, V, Source);
  case Kind::SecretPointer:
    return createMarker(B, Marker::SecretPointer, V, Source);
  case Kind::OutputPointer:
    return createMarker(B, Marker::OutputPointer, V, Source);
  case Kind::OnChipPointer:
    return createMarker(B, Marker::OnChipPointer, V, Source);
  case Kind::SecretOutputPointer:
    return createMarker(B, Marker::StatePointer, V, Source);
  }
  llvm_unreachable("every kind is handled");
}

void onsoc::markUsesAs(IRBuilderBase &B, Kind K, Value &V,
                       MarkerSource Source) {
  SmallVector<Use *> Uses(make_pointer_range(V.uses()));
  Value *Marked = markAs(B, K, &V, Source);
  for (Use *U : Uses)
    U->set(Marked);
}

StringRef onsoc::noteOf(const CallInst &Call) {
  return Call.getFnAttr(NoteAttribute).getValueAsString();
}

MarkerSource onsoc::sourceOf(const CallInst &Call) {
  return {noteOf(Call), numberIn(Call.getFnAttr(DeclarationAttribute))};
}

CallInst *onsoc::markStateField(IRBuilderBase &B, Value *Struct, StringRef Name,
                                ByteRange Range) {
  CallInst *Call = createMarker(B, Marker::StateField, Struct, {Name});
  Call->addFnAttr(
      Attribute::get(B.getContext(), RangeAttribute, spell(ByteRanges{Range})));
  return Call;
}

ByteRanges onsoc::rangesOf(const CallInst &Call) {
  return parseRanges(markerOf(Call) == Marker::SecretFields
                         ? noteOf(Call)
                         : Call.getFnAttr(RangeAttribute).getValueAsString())
      .value_or(ByteRanges());
}

/// Whether \p V is a marker that leaves an address leading where it did.
static bool isAddressMarker(const Value &V) {
  const std::optional<Marker> M = markerOf(V);
  return M && M != Marker::Secret && M != Marker::Declassify;
}

Value *onsoc::stepBack(Value &V, int64_t &Offset) {
  if (isAddressMarker(V))
    return cast<CallInst>(V).getArgOperand(0);
  auto *GEP = dyn_cast<GetElementPtrInst>(&V);
  if (!GEP)
    return nullptr;
  const DataLayout &DL = GEP->getDataLayout();
  APInt Step(DL.getIndexTypeSizeInBits(GEP->getType()), 0);
  if (!GEP->accumulateConstantOffset(DL, Step) || !Step.isSignedIntN(32))
    return nullptr;
  Offset += Step.getSExtValue();
  return GEP->getPointerOperand();
}

Value *onsoc::stripConstantSteps(Value *Pointer, int64_t &Offset) {
  while (Value *Before = stepBack(*Pointer, Offset))
    Pointer = Before;
  return Pointer;
}

const Value *onsoc::objectBehind(const Value *Pointer) {
  while (isAddressMarker(*Pointer) || isa<GEPOperator>(Pointer))
    Pointer = cast<User>(Pointer)->getOperand(0);
  return Pointer;
}

void onsoc::tagAsMarker(CallInst &Assembly, Marker M) {
  Assembly.addFnAttr(
      Attribute::get(Assembly.getContext(), TagAttribute, nameOf(M)));
}

void onsoc::removeMarker(CallInst &Call) {
  Call.replaceAllUsesWith(Call.getArgOperand(0));
  Call.eraseFromParent();
}

void onsoc::forEachMarker(Function &F,
                          function_ref<void(CallInst &, Marker)> Visit) {
  SmallVector<std::pair<CallInst *, Marker>> Markers;
  for (Instruction &I : instructions(F))
    if (std::optional<Marker> M = markerOf(I))
      Markers.emplace_back(cast<CallInst>(&I), *M);
  for (auto [Call, M] : Markers)
    Visit(*Call, M);
}
