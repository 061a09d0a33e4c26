//===- Overflow.h - The functions of an overflow stack ----------*- C++ -*-===//
//
// A confined function that does not fit in registers becomes a *wrapper*. It
// calls a private *copy* of its own source, which calls copies of all else, and
// then it wipes the stack that they have used. Copies are made from
// *templates*, which are taken before any pass has changed the source.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_IR_OVERFLOW_H
#define ONSOC_LLVM_PASS_IR_OVERFLOW_H

#include "llvm/IR/Module.h"

namespace onsoc {

/// On a template or a copy: the name of its source.
inline constexpr llvm::StringLiteral SourceAttribute = "onsoc-source";
/// On a copy.
inline constexpr llvm::StringLiteral OverflowsAttribute = "onsoc-overflows";
/// On a template: what its source says about inlining, as an attribute's name.
inline constexpr llvm::StringLiteral InliningAttribute = "onsoc-inlining";
/// On a confined function that may overflow: the name of its template.
inline constexpr llvm::StringLiteral TemplateAttribute = "onsoc-template";
/// There too: what it accounts for as a wrapper. See Declared.h.
inline constexpr llvm::StringLiteral WrapperAccountsForAttribute =
    "onsoc-wrapper-accounts-for";
/// There too, if it is too large to be worth trying in registers.
inline constexpr llvm::StringLiteral MustOverflowAttribute =
    "onsoc-must-overflow";
/// On a confined function whose signature rules an overflow out: why, as a
/// clause, with the remedy.
inline constexpr llvm::StringLiteral ObstacleAttribute =
    "onsoc-overflow-obstacle";
/// On a wrapper: the name of the constant that says how much stack to wipe.
inline constexpr llvm::StringLiteral DepthAttribute = "onsoc-depth";
/// On a wrapper and its copies, once faster ones have not been proved.
inline constexpr llvm::StringLiteral CautiousAttribute = "onsoc-cautious";
/// On a copy that has marks: the name of the wrapper whose records they are.
inline constexpr llvm::StringLiteral OwnerAttribute = "onsoc-owner";

/// On a copy whose locals are reached through the seal routines.
inline constexpr llvm::StringLiteral SealedAttribute = "onsoc-sealed";

/// The depth is a multiple of this many bytes.
inline constexpr uint64_t DepthUnit = 64;

inline bool isCopy(const llvm::Function &F) {
  return F.hasFnAttribute(OverflowsAttribute);
}

inline bool isSealed(const llvm::Function &F) {
  return F.hasFnAttribute(SealedAttribute);
}

inline bool isTemplate(const llvm::Function &F) {
  return F.hasFnAttribute(SourceAttribute) && !isCopy(F);
}

inline llvm::StringRef sourceNameOf(const llvm::Function &F) {
  return F.hasFnAttribute(SourceAttribute)
             ? F.getFnAttribute(SourceAttribute).getValueAsString()
             : F.getName();
}

inline bool isWrapper(const llvm::Function &F) {
  return F.hasFnAttribute(DepthAttribute);
}

/// The function that \p Attribute of \p F names; null if it has none.
inline llvm::Function *functionIn(const llvm::Function &F,
                                  llvm::StringRef Attribute) {
  return F.hasFnAttribute(Attribute)
             ? F.getParent()->getFunction(
                   F.getFnAttribute(Attribute).getValueAsString())
             : nullptr;
}

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_OVERFLOW_H
