//===- Entries.h - A header's functions, for the verifier -------*- C++ -*-===//

#ifndef ONSOC_CLANG_ATTRS_ENTRIES_H
#define ONSOC_CLANG_ATTRS_ENTRIES_H

#include "llvm/Support/raw_ostream.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace onsoc {

/// Prints a policy for `onsoc-verify --header`: an entry for each external
/// function that has an annotation, or takes a struct that has one.
void printEntries(clang::CompilerInstance &Compiler, llvm::raw_ostream &Out);

} // namespace onsoc

#endif // ONSOC_CLANG_ATTRS_ENTRIES_H
