//===- Variable.h - What the source calls a value ---------------*- C++ -*-===//
//
// Errors name variables and fields even without -g. The names are metadata,
// whose loss only makes a message vaguer.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_IR_VARIABLE_H
#define ONSOC_LLVM_PASS_IR_VARIABLE_H

#include "llvm/ADT/StringRef.h"
#include <optional>

namespace llvm {
class AllocaInst;
class Instruction;
class LLVMContext;
class MDNode;
class Value;
} // namespace llvm

namespace onsoc {

/// On a local, and on the values that it held before it went into registers.
inline constexpr llvm::StringLiteral VariableMetadata = "onsoc.variable";
/// On an access to memory: the name of the innermost field that it is in.
inline constexpr llvm::StringLiteral FieldMetadata = "onsoc.field";

struct Variable {
  /// "state", or for a field of a local, "context.state".
  llvm::StringRef Name;
  /// Where the local is declared. The file is empty if that is not known.
  llvm::StringRef File = {};
  unsigned Line = 0, Column = 0;

  static std::optional<Variable> of(const llvm::Value &V);
  static Variable decode(const llvm::MDNode &Node);
  llvm::MDNode *encode(llvm::LLVMContext &Context) const;
};

/// Empty if \p Access is to no field, or that is not known.
llvm::StringRef fieldOf(const llvm::Instruction &Access);
void setField(llvm::Instruction &Access, llvm::StringRef Name);

/// Says that the type of \p Local has state fields, so that a function that is
/// given its address may store secrets there. Were this lost, the local would
/// stay in DRAM, as the annotation of those fields allows.
void setHasStateFields(llvm::AllocaInst &Local);
bool hasStateFields(const llvm::AllocaInst &Local);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_VARIABLE_H
