//===- CrossCheck.h - Holds the records to the declarations -----*- C++ -*-===//
//
// A record that is missing, or that claims what was not declared, makes its
// function `unknown`. What cannot be checked becomes an assumption.
// docs/threat-model.md lists both.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_POLICY_CROSSCHECK_H
#define ONSOC_VERIFIER_POLICY_CROSSCHECK_H

#include "verifier/policy/AnnotationBuilder.h"
#include "verifier/policy/Records.h"

namespace onsoc::verifier {

llvm::Error crossCheck(const std::map<uint64_t, Unit> &Units,
                       llvm::ArrayRef<FunctionRecords> Recorded,
                       AnnotationBuilder &Into);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_POLICY_CROSSCHECK_H
