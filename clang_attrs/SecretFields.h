//===- SecretFields.h - Structs used as a whole -----------------*- C++ -*-===//
//
// Clang annotates each access to a field by name. A struct that is copied
// whole, or read through a cast, a union or a member pointer, needs a marker
// too.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_CLANG_ATTRS_SECRETFIELDS_H
#define ONSOC_CLANG_ATTRS_SECRETFIELDS_H

#include "llvm_pass/IR/Signature.h"

namespace clang {
class Decl;
class QualType;
} // namespace clang

namespace onsoc {

/// The function that stands for the markers in the AST: (address, layout). The
/// layout is the secret ranges, then each state field, as in
/// "[0:4][8:12] hash[0:4]".
inline constexpr llvm::StringLiteral FieldsFunction = "__onsoc_fields";

/// The bytes of an object of \p Type that are in secret or on-chip fields.
ByteRanges secretRangesOf(clang::QualType Type, const clang::Decl &Context);

/// Wraps each such use in the functions of \p D in a call to FieldsFunction.
void markWholeStructUses(clang::Decl &D);

} // namespace onsoc

#endif // ONSOC_CLANG_ATTRS_SECRETFIELDS_H
