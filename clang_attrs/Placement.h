//===- Placement.h - Annotations that cannot take effect --------*- C++ -*-===//
//
// Each check reports an error and returns false if the annotation would be
// lost.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_CLANG_ATTRS_PLACEMENT_H
#define ONSOC_CLANG_ATTRS_PLACEMENT_H

#include "clang_attrs/Annotation.h"

namespace clang {
class FieldDecl;
class RecordDecl;
} // namespace clang

namespace onsoc {

/// Whether \p A means something on a declaration such as \p D.
bool checkPlacement(const clang::Decl &D, Annotation A,
                    clang::SourceLocation Where);

/// Whether no code that uses \p Field has been generated yet.
bool checkNotYetUsed(const clang::FieldDecl &Field, Annotation A,
                     clang::SourceLocation Where);

/// Whether \p A reaches the definition. Needs the whole translation unit.
bool checkReachesDefinition(const clang::Decl &D, Annotation A);

/// Refuses what is wrong with a field only once all its annotations are known.
void checkFields(const clang::RecordDecl &Record);

} // namespace onsoc

#endif // ONSOC_CLANG_ATTRS_PLACEMENT_H
