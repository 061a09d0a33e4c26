//===- Constants.cpp - What Clang computes as it compiles -----------------===//

#include "clang_attrs/Constants.h"
#include "clang_attrs/Annotation.h"
#include "clang_attrs/SecretFields.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/Expr.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace onsoc;

static bool holdsSecrets(const ValueDecl &D) {
  return isDeclaredSecret(D) || !secretRangesOf(D.getType(), D).empty();
}

/// The annotated variable that \p Address points into, unless the pointer's
/// \p Type already says that it points to secrets.
static const ValueDecl *secretBehind(const APValue &Address, QualType Type) {
  const auto *Target = Address.getLValueBase().dyn_cast<const ValueDecl *>();
  if (!isa_and_present<VarDecl>(Target) ||
      Target->getType()->isPointerOrReferenceType())
    return nullptr;
  const int64_t Offset = Address.getLValueOffset().getQuantity();
  const bool IsInField =
      (!Type->isPointerOrReferenceType() ||
       secretRangesOf(Type->getPointeeType(), *Target).empty()) &&
      !Type->isVoidPointerType() &&
      any_of(secretRangesOf(Target->getType(), *Target),
             [&](ByteRange R) { return R.Begin <= Offset && Offset < R.End; });
  return isDeclaredSecret(*Target) || IsInField ? Target : nullptr;
}

/// Checks the addresses in \p Value, the initial value of \p Holder, which is
/// the variable \p Root or one of its fields.
static void checkAddresses(const APValue &Value, QualType Type,
                           const ValueDecl &Holder, const VarDecl &Root) {
  auto CheckField = [&](const APValue &Part, const FieldDecl &Field) {
    checkAddresses(Part, Field.getType(), Field, Root);
  };
  if (isDeclaredSecret(Holder))
    return;
  if (Value.isLValue()) {
    if (const ValueDecl *Target = secretBehind(Value, Type))
      refuse(Root, Root.getLocation(),
             "the address of the secret %0 is stored in %1, which is not "
             "declared to keep it secret [store]")
          << Target << &Holder;
  } else if (Value.isArray()) {
    const QualType Element(Type->getArrayElementTypeNoTypeQual(), 0);
    for (unsigned Index : llvm::seq(Value.getArrayInitializedElts()))
      checkAddresses(Value.getArrayInitializedElt(Index), Element, Holder,
                     Root);
    if (Value.hasArrayFiller())
      checkAddresses(Value.getArrayFiller(), Element, Holder, Root);
  } else if (Value.isUnion() && Value.getUnionField()) {
    CheckField(Value.getUnionValue(), *Value.getUnionField());
  } else if (Value.isStruct()) {
    if (const CXXRecordDecl *Class = Type->getAsCXXRecordDecl())
      for (auto [Index, Base] : llvm::enumerate(Class->bases()))
        checkAddresses(Value.getStructBase(Index), Base.getType(), Holder,
                       Root);
    for (const FieldDecl *Field : Type->getAsRecordDecl()->fields())
      CheckField(Value.getStructField(Field->getFieldIndex()), *Field);
  }
}

static bool mayHoldAddress(QualType Type, const ASTContext &Context) {
  const QualType Element = Context.getBaseElementType(Type);
  return !Element->isArithmeticType() ||
         Context.getTypeSize(Element) == Context.getTypeSize(Context.VoidPtrTy);
}

/// Leaves \p Variable its initial value, but makes Clang's evaluator fail
/// wherever the variable is read.
static void hideValue(VarDecl &Variable) {
  ASTContext &Context = Variable.getASTContext();
  const APValue *Value = Variable.evaluateValue();
  if (!Value)
    return;
  if (Variable.isUsableInConstantExpressions(Context)) {
    refuse(Variable, Variable.getLocation(),
           "the secret %0 is a constant expression, whose value Clang copies "
           "to each use; remove '%select{const|constexpr}1'")
        << &Variable << Variable.isConstexpr();
    return;
  }
  if (Expr *Initial = Variable.getInit();
      Variable.hasGlobalStorage() && Initial->isPRValue())
    Variable.setInit(ConstantExpr::Create(Context, Initial, *Value));
  EvaluatedStmt &Cache = *Variable.ensureEvaluatedStmt();
  Cache.WasEvaluated = true;
  Cache.Evaluated = APValue();
}

namespace {

class Guard : public DynamicRecursiveASTVisitor {
public:
  Guard() {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
  }

  bool TraverseConstantExpr(ConstantExpr *E) override {
    const llvm::SaveAndRestore Scope(IsFolded, E->getType()->isIntegerType());
    return DynamicRecursiveASTVisitor::TraverseConstantExpr(E);
  }

  bool VisitVarDecl(VarDecl *Variable) override {
    if (!hasInitialValue(*Variable))
      return true;
    if (!Seen.empty() && !holdsSecrets(*Variable) &&
        !Variable->isUsableInConstantExpressions(Variable->getASTContext()))
      // The parser may have computed it from a secret that is now hidden.
      Variable->ensureEvaluatedStmt()->WasEvaluated = false;
    // The passes follow what goes into a scalar local.
    if (const QualType Type = Variable->getType();
        (Variable->hasGlobalStorage() || Type->isAggregateType()) &&
        mayHoldAddress(Type, Variable->getASTContext()))
      if (const APValue *Value = Variable->evaluateValue())
        checkAddresses(*Value, Type, *Variable, *Variable);
    hideIfSecret(*Variable);
    return true;
  }

  /// Its declaration may be in a precompiled header, and so not be visited.
  bool VisitDeclRefExpr(DeclRefExpr *Use) override {
    auto *Variable = dyn_cast<VarDecl>(Use->getDecl());
    Variable = Variable ? Variable->getInitializingDeclaration() : nullptr;
    if (Variable && hasInitialValue(*Variable) &&
        Use->isNonOdrUse() != NOUR_Unevaluated && hideIfSecret(*Variable) &&
        IsFolded)
      refuse(*Variable, Use->getLocation(),
             "the secret %0 is used where a constant is needed")
          << Variable;
    return true;
  }

  bool VisitCallExpr(CallExpr *Call) override {
    if (const FunctionDecl *Callee = Call->getDirectCallee();
        Callee && Callee->isConstexpr() && isDeclaredSecret(*Callee) &&
        !Call->isValueDependent() &&
        Call->isEvaluatable(Callee->getASTContext()))
      refuse(*Callee, Call->getExprLoc(),
             "the secret result of %0 is a constant expression, whose value "
             "Clang copies to each use; remove 'constexpr'")
          << Callee;
    return true;
  }

private:
  static bool hasInitialValue(const VarDecl &Variable) {
    return Variable.hasInit() && !isa<ParmVarDecl>(Variable) &&
           !Variable.isTemplated() && !Variable.isInvalidDecl() &&
           !Variable.getInit()->isValueDependent();
  }

  bool hideIfSecret(VarDecl &Variable) {
    const QualType Type = Variable.getType();
    if ((!Type.isConstant(Variable.getASTContext()) &&
         !Type->isReferenceType()) ||
        !holdsSecrets(Variable))
      return false;
    if (Seen.insert(&Variable).second)
      hideValue(Variable);
    return true;
  }

  llvm::SmallPtrSet<const VarDecl *, 4> Seen;

  /// Whether the parser has already folded the enclosing expression.
  bool IsFolded = false;
};

} // namespace

void onsoc::keepSecretsOutOfConstants(Decl &D) { Guard().TraverseDecl(&D); }
