//===- Prototype.cpp - A function's kinds, and how it is called -----------===//

#include "clang_attrs/Prototype.h"
#include "clang_attrs/SecretFields.h"
#include "clang/AST/DeclCXX.h"
#include "clang/CodeGen/CodeGenABITypes.h"
#include "clang/Frontend/CompilerInstance.h"

using namespace clang;
using namespace onsoc;

bool onsoc::anyDeclarationHas(const FunctionDecl &Function,
                              std::optional<unsigned> Parameter, Annotation A) {
  // A template's annotations stand on its pattern, whichever declaration that
  // is.
  const FunctionDecl *Pattern =
      Function.getTemplateInstantiationPattern(/*ForDefinition=*/false);
  if (Pattern && Pattern != &Function &&
      Pattern->getNumParams() == Function.getNumParams() &&
      anyDeclarationHas(*Pattern, Parameter, A))
    return true;
  // A caller of the base relies on its annotations, whichever override runs.
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Function))
    for (const CXXMethodDecl *Base : Method->overridden_methods())
      if (anyDeclarationHas(*Base, Parameter, A))
        return true;
  return llvm::any_of(Function.redecls(), [&](const FunctionDecl *D) {
    return Parameter ? *Parameter < D->getNumParams() &&
                           has(*D->getParamDecl(*Parameter), A)
                     : has(*D, A);
  });
}

Kind onsoc::declaredKind(const FunctionDecl &Function,
                         std::optional<unsigned> Parameter) {
  const NamedDecl &D = Parameter ? *Function.getParamDecl(*Parameter)
                                 : static_cast<const NamedDecl &>(Function);
  const QualType Type = Parameter ? Function.getParamDecl(*Parameter)->getType()
                                  : Function.getReturnType();
  auto Has = [&](Annotation A) {
    return anyDeclarationHas(Function, Parameter, A);
  };
  const bool IsSecret = Has(Annotation::Secret),
             IsOutput = Has(Annotation::Output),
             IsOnChip = Has(Annotation::OnChip);
  const bool IsPointer = Type->isPointerOrReferenceType();

  if (IsOutput && (IsOnChip || (IsSecret && !Parameter)))
    refuse(D, D.getLocation(), "%0 cannot be both ONSOC_OUTPUT and %1")
        << &D << spell(IsOnChip ? Annotation::OnChip : Annotation::Secret);
  if (!IsPointer && (IsOnChip || (IsOutput && Parameter)))
    refuse(D, D.getLocation(), "%0 needs a pointer, but %1 has the type %2")
        << spell(IsOnChip ? Annotation::OnChip : Annotation::Output) << &D
        << Type;
  if (IsOutput && !Parameter)
    return Kind::Output;
  if (!IsPointer)
    return IsSecret || (Parameter && !secretRangesOf(Type, D).empty())
               ? Kind::Secret
               : Kind::Public;
  if (IsOnChip)
    return Kind::OnChipPointer;
  if (IsOutput)
    return IsSecret ? Kind::SecretOutputPointer : Kind::OutputPointer;
  return IsSecret ? Kind::SecretPointer : Kind::Public;
}

const CodeGen::CGFunctionInfo &Lowerer::lower(const FunctionDecl &Function) {
  ASTContext &Context = Compiler.getASTContext();
  if (!Scratch) {
    Scratch = CreateLLVMCodeGen(Compiler, "", ScratchContext);
    Scratch->Initialize(Context);
  }
  const CanQualType Type = Context.getCanonicalType(Function.getType());
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  if (Method && Method->isImplicitObjectMemberFunction())
    return CodeGen::arrangeCXXMethodType(
        Scratch->CGM(), Method->getParent(),
        Type->getAs<FunctionProtoType>().getTypePtr(), Method);
  if (auto Prototype = Type.getAs<FunctionProtoType>())
    return CodeGen::arrangeFreeFunctionType(Scratch->CGM(), Prototype);
  return CodeGen::arrangeFreeFunctionType(Scratch->CGM(),
                                          Type.castAs<FunctionNoProtoType>());
}
