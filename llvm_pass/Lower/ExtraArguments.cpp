//===- ExtraArguments.cpp - More registers than LLVM's convention has -----===//
//
// LLVM would pass the last arguments of a wide subroutine on the stack. So they
// go through empty assembly on both sides of the call, which applyClobbers
// replaces by copies to and from their registers.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/IR/Signature.h"
#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;
using namespace onsoc;

static CallInst *createCarrier(IRBuilderBase &B, Type *Result, Value *Operand,
                               StringRef Constraints) {
  CallInst *Carrier = B.CreateCall(
      InlineAsm::get(FunctionType::get(Result, Operand->getType(), false), "",
                     Constraints, /*hasSideEffects=*/true),
      Operand);
  Carrier->setDoesNotThrow();
  tagAsExtraArgument(*Carrier);
  return Carrier;
}

void onsoc::detachExtraArguments(Function &Old, const TargetHooks &T) {
  const abi::SubroutineConvention &C = T.subroutineRegisters();
  const size_t Kept = C.Arguments.size() + C.VectorArguments;
  if (Old.arg_size() <= Kept)
    return;
  Signature Kinds = Signature::of(Old);
  Kinds.Parameters.resize(Kept);
  Function &New = moveBody(
      Old, FunctionType::get(Old.getReturnType(),
                             Old.getFunctionType()->params().take_front(Kept),
                             false));
  New.addFnAttr(SignatureAttribute, Kinds.str());

  const StringRef Vector = T.vectorConstraint(16);
  IRBuilder<> B(&*New.getEntryBlock().getFirstInsertionPt());
  for (auto [Former, A] : zip(Old.args(), New.args()))
    Former.replaceAllUsesWith(&A);
  // The operand is there to make the result secret.
  for (Argument &Extra : drop_begin(Old.args(), Kept))
    Extra.replaceAllUsesWith(
        createCarrier(B, Extra.getType(), New.getArg(Kept - 1),
                      ("=" + Vector + "," + Vector).str()));

  for (User *U : make_early_inc_range(Old.users()))
    if (auto *Call = dyn_cast<CallInst>(U)) {
      B.SetInsertPoint(Call);
      const auto Arguments = to_vector_of<Value *>(Call->args());
      for (Value *Extra : drop_begin(Arguments, Kept))
        createCarrier(B, B.getVoidTy(), Extra, Vector);
      CallInst *Shorter =
          B.CreateCall(&New, ArrayRef(Arguments).take_front(Kept));
      Shorter->setCallingConv(New.getCallingConv());
      Call->replaceAllUsesWith(Shorter);
      Call->eraseFromParent();
    }
  Old.replaceAllUsesWith(&New);
  Old.eraseFromParent();
}
