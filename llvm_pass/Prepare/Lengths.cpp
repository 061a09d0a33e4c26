//===- Lengths.cpp - A length that is cut to fit a buffer -----------------===//

#include "llvm_pass/Prepare/Lengths.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

/// \p Part is the lesser of \p Size and \p Room.
static void simplifyPart(Instruction &Part, Value *Size, Value *Room,
                         DominatorTree &DT) {
  SmallVector<BasicBlockEdge> WithBytesLeft;
  for (User *U : Part.users()) {
    if (match(U, m_Sub(m_Specific(Size), m_Specific(&Part))))
      cast<Instruction>(U)->setHasNoUnsignedWrap();
    CmpPredicate Test;
    if (!match(U, m_c_ICmp(Test, m_Specific(Size), m_Specific(&Part))))
      continue;
    const bool IfTrue = Test == ICmpInst::ICMP_UGT || Test == ICmpInst::ICMP_NE;
    if (IfTrue || Test == ICmpInst::ICMP_ULE || Test == ICmpInst::ICMP_EQ)
      for (User *Reader : U->users())
        if (auto *Branch = dyn_cast<BranchInst>(Reader))
          WithBytesLeft.emplace_back(Branch->getParent(),
                                     Branch->getSuccessor(!IfTrue));
  }
  for (const BasicBlockEdge &Edge : WithBytesLeft)
    replaceDominatedUsesWith(&Part, Room, DT, Edge);
}

void onsoc::simplifyLengths(Function &F) {
  DominatorTree DT(F);
  for (Instruction &I : instructions(F))
    if (Value *A = nullptr, *B = nullptr;
        match(&I, m_UMin(m_Value(A), m_Value(B)))) {
      simplifyPart(I, A, B, DT);
      simplifyPart(I, B, A, DT);
    }
}
