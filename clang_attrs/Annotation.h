//===- Annotation.h - Annotations in the AST --------------------*- C++ -*-===//
//
// Each of onsoc's attributes becomes Clang's own `annotate`, which survives
// redeclaration, templates and precompiled headers, and reaches the IR.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_CLANG_ATTRS_ANNOTATION_H
#define ONSOC_CLANG_ATTRS_ANNOTATION_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace clang {
class Decl;
class DiagnosticBuilder;
class SourceLocation;
} // namespace clang

namespace onsoc {

enum class Annotation {
  Secret,
  Output,
  OnChip,
  IrqsOff,
  Allow,
  Declassified,
  /// On a field: both Secret and Output. On a local: it has such a field.
  State,
};

/// The text of the `annotate` attribute: "onsoc.secret key". \p Detail is the
/// variable's name, or the rules for Allow.
std::string encode(Annotation A, llvm::StringRef Detail,
                   bool OnParameter = false);

struct DecodedAnnotation {
  Annotation What;
  llvm::StringRef Detail;
  bool OnParameter;
};
std::optional<DecodedAnnotation> decode(llvm::StringRef Text);

/// As the macro is called.
llvm::StringRef spell(Annotation A);
/// The macro that puts \p A on a field that is declared elsewhere.
llvm::StringRef fieldMacroOf(Annotation A);

void annotate(clang::Decl &D, Annotation A, llvm::StringRef Detail,
              clang::SourceLocation Where);
void removeAnnotation(clang::Decl &D, Annotation A);
llvm::SmallVector<DecodedAnnotation, 1> annotationsOf(const clang::Decl &D);
bool has(const clang::Decl &D, Annotation A);
/// Whether what is read from \p D, or through it, is secret.
bool isDeclaredSecret(const clang::Decl &D);

/// Reports an error; \p Message may refer to streamed arguments as %0, %1.
clang::DiagnosticBuilder refuse(const clang::Decl &D,
                                clang::SourceLocation Where,
                                llvm::StringRef Message);

/// What the parser has annotated in this translation unit, in order.
llvm::SmallVectorImpl<std::pair<const clang::Decl *, Annotation>> &
parsedAnnotations();

} // namespace onsoc

#endif // ONSOC_CLANG_ATTRS_ANNOTATION_H
