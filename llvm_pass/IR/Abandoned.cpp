//===- Abandoned.cpp - Functions that are too large to confine ------------===//

#include "llvm_pass/IR/Abandoned.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace onsoc;

static constexpr StringLiteral AbandonedAttribute = "onsoc-abandoned";
/// Never defined.
static constexpr StringLiteral Tripwire = "onsoc.refused.a.function";

void onsoc::abandon(Function &F, const Twine &Error) {
  F.addFnAttr(AbandonedAttribute, Error.str());
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &F, &F.getEntryBlock()));
  B.CreateCall(F.getParent()->getOrInsertFunction(Tripwire, B.getVoidTy()));
  B.CreateUnreachable();
  removeUnreachableBlocks(F);
}

StringRef onsoc::whyAbandoned(const Function &F) {
  return F.getFnAttribute(AbandonedAttribute).getValueAsString();
}
