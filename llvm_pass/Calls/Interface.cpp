//===- Interface.cpp - What a subroutine takes and returns ----------------===//

#include "llvm_pass/Calls/Interface.h"
#include "llvm_pass/IR/Subroutine.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace onsoc;

/// A subroutine is compiled with its caller's flags.
static void inheritAttributes(Function &Draft, const Function &Caller) {
  for (const Attribute A : Caller.getAttributes().getFnAttrs())
    if (A.isStringAttribute()
            ? !A.getKindAsString().starts_with("onsoc")
            : is_contained({Attribute::NoRedZone, Attribute::NoImplicitFloat,
                            Attribute::UWTable, Attribute::FnRetThunkExtern,
                            Attribute::NullPointerIsValid},
                           A.getKindAsEnum()))
      Draft.addFnAttr(A);
  // These would clear, or let a tracer see, the registers of its caller.
  Draft.removeFnAttr("zero-call-used-regs");
  Draft.removeFnAttr("patchable-function-entry");
  Draft.setDoesNotThrow();
}

static DebugLoc describeAs(Function &Draft, const Function &Helper) {
  const DISubprogram *Original = Helper.getSubprogram();
  if (!Original)
    return {};
  DISubprogram *Own = MDNode::replaceWithDistinct(Original->clone());
  Own->replaceRetainedNodes(MDTuple::get(Draft.getContext(), {}));
  Draft.setSubprogram(Own);
  return DILocation::get(Draft.getContext(), Own->getLine(), 0, Own);
}

static Type *structOf(LLVMContext &Context, ArrayRef<Value *> Values) {
  if (Values.empty())
    return Type::getVoidTy(Context);
  return StructType::get(Context,
                         map_to_vector(Values, std::mem_fn(&Value::getType)));
}

static void returnAll(IRBuilderBase &B, ArrayRef<Value *> Values) {
  if (Values.empty()) {
    B.CreateRetVoid();
    return;
  }
  Value *All = PoisonValue::get(structOf(B.getContext(), Values));
  for (auto [Index, V] : enumerate(Values))
    All = B.CreateInsertValue(All, V, Index);
  B.CreateRet(All);
}

static Value *addressAt(IRBuilderBase &B, Value *Base, int64_t Offset) {
  return B.CreatePtrAdd(
      Base,
      ConstantInt::getSigned(
          B.GetInsertBlock()->getDataLayout().getIndexType(Base->getType()),
          Offset));
}

CallInst &onsoc::draftSubroutine(CallBase &Call, const Shape &Form) {
  LLVMContext &Context = Call.getContext();
  Function &Helper = *Call.getCalledFunction();
  SmallVector<Type *> Parameters, Results;
  Signature Kinds;
  Kinds.Result = Kind::Secret;
  for (const Slot &S : Form.Slots) {
    Parameters.push_back(S.Ty);
    Kinds.Parameters.push_back({S.K});
    if (S.Of)
      Results.push_back(S.Ty);
  }
  if (!Call.getType()->isVoidTy())
    append_range(Results, Call.getType()->isStructTy()
                              ? Call.getType()->subtypes()
                              : ArrayRef<Type *>(Call.getType()));
  Function &Draft = *Function::Create(
      FunctionType::get(Results.empty() ? Type::getVoidTy(Context)
                                        : StructType::get(Context, Results),
                        Parameters, /*isVarArg=*/false),
      GlobalValue::InternalLinkage,
      GlobalValue::dropLLVMManglingEscape(Helper.getName()) + ".confined",
      Helper.getParent());
  inheritAttributes(Draft, *Call.getFunction());
  Draft.addFnAttr(SignatureAttribute, Kinds.str());

  IRBuilder<> B(BasicBlock::Create(Context, "", &Draft));
  SmallVector<Value *> Locals, Arguments, Returned;
  for (const Buffer &Copied : Form.Buffers)
    Locals.push_back(B.CreateAlloca(
        ArrayType::get(B.getIntNTy(8 * Copied.WordBytes),
                       divideCeil(Copied.Bytes.size(), Copied.WordBytes))));
  B.SetCurrentDebugLocation(describeAs(Draft, Helper));
  for (const Binding &Bound : Form.Bindings)
    Arguments.push_back(Bound.Into
                            ? addressAt(B, Locals[*Bound.Into], Bound.Offset)
                            : Bound.Fixed);
  for (auto [S, A] : zip_equal(Form.Slots, Draft.args())) {
    const unsigned Number =
        S.Of ? Form.Buffers[*S.Of].ArgumentNumber : S.Position;
    A.setName(Helper.getArg(Number)->getName());
    if (S.Of)
      B.CreateStore(&A, addressAt(B, Locals[*S.Of], S.Position));
    else
      Arguments[Number] = &A;
  }
  CallInst *Inner = B.CreateCall(&Helper, Arguments);
  Inner->setCallingConv(Call.getCallingConv());
  for (const Slot &S : Form.Slots)
    if (S.Of)
      Returned.push_back(
          B.CreateLoad(S.Ty, addressAt(B, Locals[*S.Of], S.Position)));
  if (Inner->getType()->isStructTy())
    for (unsigned Index : seq(Inner->getType()->getStructNumElements()))
      Returned.push_back(B.CreateExtractValue(Inner, Index));
  else if (!Inner->getType()->isVoidTy())
    Returned.push_back(Inner);
  returnAll(B, Returned);
  return *Inner;
}

static ReturnInst &returnOf(Function &F) {
  return *cast<ReturnInst>(&*find_if(instructions(F), IsaPred<ReturnInst>));
}

static SmallVector<Value *> resultsOf(Function &F) {
  ReturnInst &Return = returnOf(F);
  SmallVector<Value *> Results;
  Value *All = Return.getReturnValue();
  for (unsigned Index : seq(All ? All->getType()->getStructNumElements() : 0)) {
    Value *Known = FindInsertedValue(All, Index);
    Results.push_back(
        Known ? Known : IRBuilder<>(&Return).CreateExtractValue(All, Index));
  }
  return Results;
}

/// Deletes what neither has an effect nor leads to one, cycles included.
static void sweep(Function &F) {
  SetVector<Instruction *> Live;
  for (Instruction &I : instructions(F))
    if (!wouldInstructionBeTriviallyDead(&I))
      Live.insert(&I);
  for (size_t Next = 0; Next < Live.size(); ++Next)
    for (Value *Operand : Live[Next]->operands())
      if (auto *I = dyn_cast<Instruction>(Operand))
        Live.insert(I);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (!Live.contains(&I)) {
      I.replaceAllUsesWith(PoisonValue::get(I.getType()));
      I.eraseFromParent();
    }
}

/// Moves the body of \p Old to a function that returns just \p Results. Its
/// arguments are those of \p Old that it then uses, which \p Used is given.
/// They come in the order of first use, so that equal bodies get equal types.
static Function &narrow(Function &Old, ArrayRef<Value *> Results,
                        SmallVectorImpl<unsigned> &Used) {
  ReturnInst &Return = returnOf(Old);
  IRBuilder<> B(&Return);
  returnAll(B, Results);
  Return.eraseFromParent();
  sweep(Old);

  SetVector<Value *> Arguments;
  for (Instruction &I : instructions(Old))
    Arguments.insert_range(
        make_filter_range(I.operand_values(), IsaPred<Argument>));
  const Signature Before = Signature::of(Old);
  Function &New = moveBody(
      Old, FunctionType::get(
               structOf(Old.getContext(), Results),
               map_to_vector(Arguments, std::mem_fn(&Value::getType)), false));
  Signature After;
  for (auto [Former, A] : zip_equal(Arguments, New.args())) {
    Used.push_back(cast<Argument>(Former)->getArgNo());
    After.Parameters.push_back(Before.Parameters[Used.back()]);
    A.takeName(Former);
    Former->replaceAllUsesWith(&A);
  }
  New.addFnAttr(SignatureAttribute, After.str());
  const Secrecy S(New);
  if (any_of(resultsOf(New), [&](Value *V) { return S.isSecret(V); }))
    After.Result = Kind::Secret;
  New.addFnAttr(SignatureAttribute, After.str());
  return New;
}

Recipe onsoc::trimDraft(Function &Draft, const Shape &Form) {
  const size_t FirstWord =
      count_if(Form.Slots, [](const Slot &S) { return !S.Of; });
  Recipe How;
  SetVector<Value *> Computed;
  for (auto [Index, V] : enumerate(resultsOf(Draft))) {
    Recipe::Outcome O;
    if (FirstWord + Index < Form.Slots.size())
      O.Destination = FirstWord + Index;
    if (const auto *A = dyn_cast<Argument>(V)) {
      O.FromSlot = A->getArgNo();
    } else if (isa<Constant>(V)) {
      O.Fixed = cast<Constant>(V);
    } else {
      Computed.insert(V);
      O.FromResult = find(Computed, V) - Computed.begin();
    }
    if (!O.Destination || O.Destination != O.FromSlot)
      How.Outcomes.push_back(O);
  }
  Function &New = narrow(Draft, Computed.getArrayRef(), How.Arguments);
  Draft.eraseFromParent();
  New.addFnAttr(SubroutineAttribute);
  if (none_of(instructions(New), std::mem_fn(&Instruction::mayWriteToMemory)))
    New.setOnlyReadsMemory();
  if (none_of(instructions(New),
              std::mem_fn(&Instruction::mayReadOrWriteMemory)))
    New.setDoesNotAccessMemory();
  How.Subroutine = &New;
  return How;
}

void onsoc::replaceCall(CallBase &Call, const Shape &Form, const Recipe &How) {
  IRBuilder<> B(&Call);
  auto AddressOf = [&](const Slot &S) {
    const Buffer &In = Form.Buffers[*S.Of];
    return addressAt(
        B, In.Local ? In.Local : Call.getArgOperand(In.ArgumentNumber),
        In.Bytes.Begin + S.Position);
  };
  auto Read = [&](unsigned Number) -> Value * {
    const Slot &S = Form.Slots[Number];
    return S.Of ? B.CreateAlignedLoad(S.Ty, AddressOf(S), Align(1))
                : Call.getArgOperand(S.Position);
  };
  CallInst *New =
      B.CreateCall(How.Subroutine, map_to_vector(How.Arguments, Read));
  // All is read before anything is written.
  const auto Values =
      map_to_vector(How.Outcomes, [&](const Recipe::Outcome &O) -> Value * {
        if (O.FromResult)
          return B.CreateExtractValue(New, *O.FromResult);
        return O.FromSlot ? Read(*O.FromSlot) : O.Fixed;
      });
  Value *Result =
      Call.getType()->isVoidTy() ? nullptr : PoisonValue::get(Call.getType());
  unsigned Field = 0;
  for (auto [O, V] : zip_equal(How.Outcomes, Values)) {
    if (!O.Destination) {
      Result = Call.getType()->isStructTy()
                   ? B.CreateInsertValue(Result, V, Field++)
                   : V;
    } else if (const Slot &S = Form.Slots[*O.Destination];
               Form.Buffers[*S.Of].Local) {
      B.CreateAlignedStore(V, AddressOf(S), Align(1));
    }
  }
  if (Result)
    Call.replaceAllUsesWith(Result);
  auto *Invoke = dyn_cast<InvokeInst>(&Call);
  (Invoke ? changeToCall(Invoke) : &Call)->eraseFromParent();
}

Function &onsoc::dropUnusedValues(Function &Subroutine) {
  const SmallVector<Value *> Results = resultsOf(Subroutine);
  SmallVector<bool> IsUsed(Results.size());
  for (const User *Call : Subroutine.users())
    for (const User *Reader : Call->users()) {
      const auto *Extract = dyn_cast<ExtractValueInst>(Reader);
      if (!Extract)
        return Subroutine;
      IsUsed[Extract->getIndices()[0]] = true;
    }
  if (!is_contained(IsUsed, false))
    return Subroutine;

  SmallVector<Value *> Kept;
  SmallVector<unsigned> NewIndices, Arguments;
  for (auto [V, Keep] : zip_equal(Results, IsUsed)) {
    NewIndices.push_back(Kept.size());
    if (Keep)
      Kept.push_back(V);
  }
  Function &New = narrow(Subroutine, Kept, Arguments);
  SetVector<Function *> Callers;
  for (User *U : make_early_inc_range(Subroutine.users())) {
    auto *Call = cast<CallInst>(U);
    Callers.insert(Call->getFunction());
    IRBuilder<> B(Call);
    CallInst *Narrower =
        B.CreateCall(&New, map_to_vector(Arguments, [&](unsigned Number) {
          return Call->getArgOperand(Number);
        }));
    for (User *Reader : make_early_inc_range(Call->users())) {
      auto *Extract = cast<ExtractValueInst>(Reader);
      Extract->replaceAllUsesWith(
          B.CreateExtractValue(Narrower, NewIndices[Extract->getIndices()[0]]));
      Extract->eraseFromParent();
    }
    Call->eraseFromParent();
  }
  for (Function *Caller : Callers)
    sweep(*Caller);
  Subroutine.eraseFromParent();
  return New;
}
