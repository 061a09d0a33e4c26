//===- List.h - A file's functions, as a policy to edit ---------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_LIST_LIST_H
#define ONSOC_VERIFIER_LIST_LIST_H

#include "verifier/loader/Image.h"
#include "llvm/Support/raw_ostream.h"

namespace onsoc::verifier {

/// Every kind is public, and is in the place that the ABI gives it.
void writeList(llvm::raw_ostream &Out, llvm::ArrayRef<const Image *> Files);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_LIST_LIST_H
