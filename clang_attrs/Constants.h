//===- Constants.h - What Clang computes as it compiles ---------*- C++ -*-===//
//
// Clang puts the value of a constant where it is used, and an address into an
// initialiser. Neither leaves a read in the IR that could be marked.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_CLANG_ATTRS_CONSTANTS_H
#define ONSOC_CLANG_ATTRS_CONSTANTS_H

namespace clang {
class Decl;
} // namespace clang

namespace onsoc {

/// Keeps Clang from folding the annotated constants in \p D, and refuses those
/// that the language has it fold, and the initialisers that lose an annotation.
void keepSecretsOutOfConstants(clang::Decl &D);

} // namespace onsoc

#endif // ONSOC_CLANG_ATTRS_CONSTANTS_H
