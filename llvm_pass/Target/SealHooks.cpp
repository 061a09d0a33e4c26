//===- SealHooks.cpp - What a sealed stack needs of the CPU ---------------===//

#include "llvm_pass/Target/SealHooks.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;
using namespace onsoc;

std::string SealHooks::clobbers() const {
  std::string List = "~{memory}";
  for (const StringRef Name : reservedRegisters())
    List += (",~{" + Name + "}").str();
  return List;
}

CallInst *SealHooks::emit(IRBuilderBase &B, SealRoutine Which,
                          const AccessAssembly &Code, Value *Address,
                          Value *Stored) const {
  Type *Moved = B.getInt64Ty();
  if (Which.movesVector())
    Moved = FixedVectorType::get(Moved, 2);
  FunctionType *Signature =
      Stored ? FunctionType::get(B.getVoidTy(), {B.getPtrTy(), Moved}, false)
             : FunctionType::get(Moved, B.getPtrTy(), false);
  const std::string Operands = Stored ? Code.Address + "," + Code.Value
                                      : "=" + Code.Value + "," + Code.Address;
  InlineAsm *Callee = InlineAsm::get(
      Signature, Code.Text, Operands + "," + clobbers() + Code.MoreClobbers,
      /*hasSideEffects=*/true);
  return Stored ? B.CreateCall(Callee, {Address, Stored})
                : B.CreateCall(Callee, Address);
}
