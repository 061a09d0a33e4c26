//===- MarkCheck.h - Holds a function's marks to its source -----*- C++ -*-===//

#ifndef ONSOC_VERIFIER_POLICY_MARKCHECK_H
#define ONSOC_VERIFIER_POLICY_MARKCHECK_H

#include "verifier/policy/AnnotationBuilder.h"
#include "verifier/policy/Records.h"
#include "llvm/ADT/SetVector.h"

namespace onsoc::verifier {

/// The values and callees in the function's source. A callee counts as inlined,
/// and so adds its own, unless a record says that it is not.
llvm::SetVector<unsigned> declarationsReachedBy(const FunctionRecords &Records);

/// Adds the marks that stand for something in \p Reached, and checks that every
/// secret there is accounted for.
void checkMarks(const FunctionRecords &Records,
                const llvm::SetVector<unsigned> &Reached,
                AnnotationBuilder &Into);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_POLICY_MARKCHECK_H
