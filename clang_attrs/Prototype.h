//===- Prototype.h - A function's kinds, and how it is called ---*- C++ -*-===//

#ifndef ONSOC_CLANG_ATTRS_PROTOTYPE_H
#define ONSOC_CLANG_ATTRS_PROTOTYPE_H

#include "clang_attrs/Annotation.h"
#include "llvm_pass/IR/Signature.h"
#include "clang/CodeGen/CGFunctionInfo.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "llvm/IR/LLVMContext.h"

namespace onsoc {

/// These two are about \p Parameter, or the result if there is none.
bool anyDeclarationHas(const clang::FunctionDecl &Function,
                       std::optional<unsigned> Parameter, Annotation A);
Kind declaredKind(const clang::FunctionDecl &Function,
                  std::optional<unsigned> Parameter);

/// A plugin cannot reach Clang's code generator, so this makes its own.
class Lowerer {
public:
  explicit Lowerer(clang::CompilerInstance &Compiler) : Compiler(Compiler) {}

  const clang::CodeGen::CGFunctionInfo &
  lower(const clang::FunctionDecl &Function);

private:
  clang::CompilerInstance &Compiler;
  llvm::LLVMContext ScratchContext;
  std::unique_ptr<clang::CodeGenerator> Scratch;
};

} // namespace onsoc

#endif // ONSOC_CLANG_ATTRS_PROTOTYPE_H
