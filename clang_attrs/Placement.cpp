//===- Placement.cpp - Annotations that cannot take effect ----------------===//

#include "clang_attrs/Placement.h"
#include "llvm_pass/Options.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace onsoc;

static constexpr llvm::StringLiteral OutputPlaces =
    "pointer parameters, functions with a result, and fields that are "
    "ONSOC_SECRET too";

/// A template's type is checked when its signature is worked out.
static bool mayBePointer(QualType Type) {
  return Type->isPointerOrReferenceType() || Type->isDependentType() ||
         Type->isUndeducedType();
}

/// If \p A is not allowed on \p D, where it is allowed; otherwise empty.
static StringRef properPlaceOf(Annotation A, const Decl &D) {
  const auto *Function = dyn_cast<FunctionDecl>(&D);
  const auto *Variable = dyn_cast<VarDecl>(&D);
  const auto *Field = dyn_cast<FieldDecl>(&D);
  const bool HasResult = Function && !Function->getReturnType()->isVoidType();
  const bool IsAddressable = Field && !Field->isBitField();
  switch (A) {
  case Annotation::Secret:
    return HasResult || Variable || IsAddressable
               ? ""
               : "variables, parameters, whole fields and functions with a "
                 "result";
  case Annotation::Output:
    return HasResult || IsAddressable ||
                   (isa<ParmVarDecl>(D) && mayBePointer(Variable->getType()))
               ? ""
               : OutputPlaces;
  case Annotation::State:
    return IsAddressable ? "" : "whole fields";
  case Annotation::OnChip:
    return IsAddressable ||
                   (Variable && (Variable->hasGlobalStorage() ||
                                 mayBePointer(Variable->getType()))) ||
                   (HasResult && mayBePointer(Function->getReturnType()))
               ? ""
               : "pointers, fields and globals";
  case Annotation::IrqsOff:
  case Annotation::Allow:
    return Function ? "" : "functions";
  case Annotation::Declassified:
    return Variable && Variable->isLocalVarDecl()
               ? ""
               : "expressions inside functions";
  }
  llvm_unreachable("every annotation is handled");
}

bool onsoc::checkPlacement(const Decl &D, Annotation A, SourceLocation Where) {
  if (const StringRef Proper = properPlaceOf(A, D); !Proper.empty()) {
    refuse(D, Where, "%0 applies only to %1") << spell(A) << Proper;
    return false;
  }
  const auto *Variable = dyn_cast<VarDecl>(&D);
  if (A == Annotation::OnChip && compilingForKernel() && Variable &&
      Variable->hasGlobalStorage() && !Variable->getType()->isPointerType()) {
    refuse(D, Where,
           "a kernel module's globals are in DRAM; use an ONSOC_ONCHIP pointer "
           "to SRAM instead");
    return false;
  }
  return true;
}

void onsoc::checkFields(const RecordDecl &Record) {
  for (const FieldDecl *Field : Record.fields())
    if (has(*Field, Annotation::Output))
      refuse(*Field, Field->getLocation(), "%0 applies only to %1")
          << spell(Annotation::Output) << OutputPlaces;
}

namespace {

/// Finds a function that uses a field and whose code is generated at once.
struct EarlyUseFinder : ConstDynamicRecursiveASTVisitor {
  explicit EarlyUseFinder(const FieldDecl &Field) : Field(Field) {}

  bool TraverseDecl(const Decl *D) override {
    const auto *Function = dyn_cast_if_present<FunctionDecl>(D);
    if (Function && (Function->isDependentContext() ||
                     !Field.getASTContext().DeclMustBeEmitted(Function)))
      return true;
    const llvm::SaveAndRestore<const FunctionDecl *> Scope(
        Current, Function ? Function : Current);
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitMemberExpr(const MemberExpr *Member) override {
    if (Member->getMemberDecl() == &Field)
      User = Current;
    return !User;
  }

  const FieldDecl &Field;
  const FunctionDecl *Current = nullptr, *User = nullptr;
};

} // namespace

bool onsoc::checkNotYetUsed(const FieldDecl &Field, Annotation A,
                            SourceLocation Where) {
  EarlyUseFinder Finder(Field);
  Finder.TraverseDecl(Field.getTranslationUnitDecl());
  if (Finder.User)
    refuse(Field, Where,
           "%0 must come before the definition of %1, which uses %2")
        << fieldMacroOf(A) << Finder.User << &Field;
  return !Finder.User;
}

static const NamedDecl *definitionOf(const Decl &D) {
  if (const auto *Function = dyn_cast<FunctionDecl>(&D))
    return Function->getDefinition();
  const auto *Variable = dyn_cast<VarDecl>(&D);
  return Variable && Variable->hasGlobalStorage() ? Variable->getDefinition()
                                                  : nullptr;
}

/// Whether \p Local is declared in \p S where control never passes: at the head
/// of a switch, or after a jump. Clang then leaves out its annotation.
static bool isSkipped(const VarDecl &Local, const Stmt *S,
                      bool IsDead = false) {
  if (!S)
    return false;
  if (const auto *Declarations = dyn_cast<DeclStmt>(S))
    return IsDead && llvm::is_contained(Declarations->decls(), &Local);
  if (const auto *Switch = dyn_cast<SwitchStmt>(S))
    return isSkipped(Local, Switch->getBody(), /*IsDead=*/true);
  IsDead &= isa<CompoundStmt>(S);
  for (const Stmt *Child : S->children()) {
    if (isSkipped(Local, Child, IsDead))
      return true;
    if (isa<CompoundStmt>(S) && !isa<DeclStmt>(Child))
      IsDead = isa<GotoStmt, ReturnStmt, BreakStmt, ContinueStmt>(
          Child->stripLabelLikeStatements());
  }
  return false;
}

/// Why \p A is lost on \p D wherever that is defined, or nothing.
static StringRef whyLost(const Decl &D, Annotation A) {
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&D);
      Method && Method->isVirtual() &&
      (A == Annotation::Secret || A == Annotation::OnChip))
    return "on the result of a virtual function";
  const auto *Local = dyn_cast<VarDecl>(&D);
  const auto *Function = dyn_cast<FunctionDecl>(D.getDeclContext());
  if (Local && Function && Local->isLocalVarDecl() &&
      Local->hasLocalStorage() && A != Annotation::Declassified &&
      isSkipped(*Local, Function->getBody()))
    return "on a declaration that is always jumped over";
  return "";
}

bool onsoc::checkReachesDefinition(const Decl &D, Annotation A) {
  if (const StringRef Why = whyLost(D, A); !Why.empty()) {
    refuse(D, D.getLocation(), "%0 has no effect %1") << spell(A) << Why;
    return false;
  }
  const Decl *Owner = &D;
  const auto *Parameter = dyn_cast<ParmVarDecl>(&D);
  if (Parameter) {
    const auto *Function = dyn_cast<FunctionDecl>(Parameter->getDeclContext());
    if (!Function || !llvm::is_contained(Function->parameters(), Parameter)) {
      refuse(D, D.getLocation(),
             "%0 has no effect in the type of a function pointer")
          << spell(A);
      return false;
    }
    Owner = Function;
  }

  const NamedDecl *Definition = definitionOf(*Owner);
  if (!Definition ||
      !D.getASTContext().getSourceManager().isBeforeInTranslationUnit(
          Definition->getLocation(), Owner->getLocation()))
    return true;
  const Decl *Counterpart =
      Parameter ? cast<FunctionDecl>(Definition)
                      ->getParamDecl(Parameter->getFunctionScopeIndex())
                : cast<Decl>(Definition);
  if (has(*Counterpart, A))
    return true;
  refuse(D, D.getLocation(), "%0 must come before the definition of %1")
      << spell(A) << Definition;
  return false;
}
