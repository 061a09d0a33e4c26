//===- Split.cpp - A module of just some functions ------------------------===//

#include "llvm_pass/Backend/Split.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

std::unique_ptr<Module> onsoc::splitOff(const Module &M,
                                        ArrayRef<const Function *> Roots,
                                        ArrayRef<const Function *> Omitted) {
  SetVector<const Constant *> Needed(from_range, Roots);
  // An ifunc is always copied, and needs its resolver.
  Needed.insert_range(make_pointer_range(M.ifuncs()));
  auto AddOperands = [&](const User &U) {
    for (const Value *Operand : U.operand_values()) {
      if (const auto *Label = dyn_cast_if_present<BlockAddress>(Operand))
        Operand = Label->getFunction();
      if (isa_and_present<Constant>(Operand) && !isa<ConstantData>(Operand) &&
          !is_contained(Omitted, Operand))
        Needed.insert(cast<Constant>(Operand));
    }
  };
  for (size_t Next = 0; Next < Needed.size(); ++Next) {
    AddOperands(*Needed[Next]);
    if (const auto *F = dyn_cast<Function>(Needed[Next]))
      for_each(instructions(*F), AddOperands);
  }
  ValueToValueMapTy Map;
  return CloneModule(M, Map,
                     [&](const GlobalValue *G) { return Needed.contains(G); });
}
