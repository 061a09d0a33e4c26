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

namespace clang {
class CompilerInstance;
} // namespace clang

namespace onsoc {

inline constexpr llvm::StringLiteral SymbolTableName = "__onsoc_symbols";

/// Works out the table for the translation unit, and hands it to Clang's code
/// generator.
void emitSymbolTable(clang::CompilerInstance &Compiler);

} // namespace onsoc

#endif // ONSOC_CLANG_ATTRS_SYMBOLTABLE_H
