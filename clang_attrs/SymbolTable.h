//===- SymbolTable.h - Annotations of functions and globals -----*- C++ -*-===//
//
// Clang puts nothing in the IR for the parameters of a function that is only
// declared, or for a global that is defined elsewhere. So the annotations of
// all symbols travel on one dummy global, each as a line "WHAT SYMBOL\tTEXT".
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_CLANG_ATTRS_SYMBOLTABLE_H
#define ONSOC_CLANG_ATTRS_SYMBOLTABLE_H

#include "llvm/ADT/StringRef.h"
#include <memory>

namespace clang {
class CompilerInstance;
class Decl;
} // namespace clang

namespace onsoc {

inline constexpr llvm::StringLiteral SymbolTableName = "__onsoc_symbols";

/// Stands for SYMBOL in a line that is attached to its own function.
inline constexpr llvm::StringLiteral OwnSymbol = "<self>";

class SymbolTable {
public:
  explicit SymbolTable(clang::CompilerInstance &Compiler);
  ~SymbolTable();

  /// Attaches their lines to the C++ functions in \p D that are local to the
  /// file. Their names may number a lambda, in a way that only Clang's code
  /// generator knows.
  void annotateLocalFunctions(clang::Decl &D);

  /// Hands the lines of all other symbols to Clang's code generator.
  void emit();

private:
  class Collector;
  std::unique_ptr<Collector> Symbols;
};

} // namespace onsoc

#endif // ONSOC_CLANG_ATTRS_SYMBOLTABLE_H
