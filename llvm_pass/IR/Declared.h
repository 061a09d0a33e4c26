//===- Declared.h - References from the IR to declarations ------*- C++ -*-===//
//
// The declarations themselves are opaque to the compiler once they are written.
// These attributes let the back end's records cite them by number.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_IR_DECLARED_H
#define ONSOC_LLVM_PASS_IR_DECLARED_H

#include "llvm/IR/Attributes.h"
#include <optional>

namespace onsoc {

/// On a function, a parameter, a result or a marker: its declaration.
inline constexpr llvm::StringLiteral DeclarationAttribute = "onsoc-declaration";
/// On the marker of PointerSlot.h: the declassification that the store implies.
inline constexpr llvm::StringLiteral HandOverAttribute = "onsoc-hand-over";
/// On a confined function: the assembler's label for its unit.
inline constexpr llvm::StringLiteral UnitAttribute = "onsoc-unit";
/// On a confined function: the declarations that its records must account for.
inline constexpr llvm::StringLiteral AccountsForAttribute =
    "onsoc-accounts-for";
/// On a confined function: those of them that have marks so far.
inline constexpr llvm::StringLiteral MarkedAttribute = "onsoc-marked";

inline std::optional<unsigned> numberIn(llvm::Attribute A) {
  unsigned Number = 0;
  if (A.getValueAsString().getAsInteger(10, Number))
    return std::nullopt;
  return Number;
}

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_DECLARED_H
