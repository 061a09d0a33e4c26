//===- Version1.h - The annotation section's first version ------*- C++ -*-===//
//
// It has the back end's records and no declarations, so all of it is trusted.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_POLICY_VERSION1_H
#define ONSOC_VERIFIER_POLICY_VERSION1_H

#include "verifier/policy/AnnotationBuilder.h"

namespace onsoc::verifier {

/// \p Bytes are those of one .onsoc.annotations, relocated.
llvm::Error readVersion1(llvm::StringRef Bytes, AnnotationBuilder &Into);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_POLICY_VERSION1_H
