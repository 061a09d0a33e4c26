//===- SecretFields.cpp - Structs used as a whole -------------------------===//

#include "clang_attrs/SecretFields.h"
#include "clang_attrs/Annotation.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;
using namespace onsoc;

static void collectRanges(QualType Type, int64_t Start, ASTContext &Context,
                          ByteRanges &Ranges) {
  const RecordDecl *Record =
      Context.getBaseElementType(Type)->getAsRecordDecl();
  if (!Record || Type->isDependentType() || Type->isIncompleteType() ||
      Record->isInvalidDecl())
    return;
  auto SizeOf = [&](QualType T) {
    return T->isIncompleteType() ? INT32_MAX
                                 : Context.getTypeSizeInChars(T).getQuantity();
  };
  if (Type->isArrayType()) {
    ByteRanges InElement;
    collectRanges(Context.getBaseElementType(Type), 0, Context, InElement);
    if (!InElement.empty() && Type->isConstantSizeType())
      Ranges.push_back({Start, Start + SizeOf(Type)});
    return;
  }

  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
    for (const CXXBaseSpecifier &Base : Class->bases()) {
      const CXXRecordDecl *BaseClass = Base.getType()->getAsCXXRecordDecl();
      const CharUnits Offset = Base.isVirtual()
                                   ? Layout.getVBaseClassOffset(BaseClass)
                                   : Layout.getBaseClassOffset(BaseClass);
      collectRanges(Base.getType(), Start + Offset.getQuantity(), Context,
                    Ranges);
    }
  for (const FieldDecl *Field : Record->fields()) {
    const int64_t Offset =
        Start + Layout.getFieldOffset(Field->getFieldIndex()) / 8;
    const QualType FieldType = Field->getType();
    if (FieldType->isPointerOrReferenceType())
      continue;
    if (!isDeclaredSecret(*Field))
      collectRanges(FieldType, Offset, Context, Ranges);
    else if (const int64_t Size = SizeOf(FieldType))
      Ranges.push_back({Offset, Offset + Size});
  }
}

ByteRanges onsoc::secretRangesOf(QualType Type, const Decl &Context) {
  ByteRanges Ranges;
  collectRanges(Type, 0, Context.getASTContext(), Ranges);
  return Ranges;
}

/// Whether \p E is the marker's result, or the object that it points to.
static bool isMarked(const Expr &E) {
  const auto *Dereference = dyn_cast<UnaryOperator>(&E);
  const auto *Call = dyn_cast<CallExpr>(
      (Dereference ? Dereference->getSubExpr() : &E)->IgnoreImpCasts());
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->getIdentifier() &&
         Callee->getName() == FieldsFunction;
}

namespace {

class Rewriter : public DynamicRecursiveASTVisitor {
public:
  explicit Rewriter(Decl &Root) : Root(Root), Context(Root.getASTContext()) {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
  }

  bool TraverseDecl(Decl *D) override {
    const auto *Function = dyn_cast_if_present<FunctionDecl>(D);
    // The marker is a call, which a constant expression cannot contain.
    const bool IsStatic =
        isa_and_present<VarDecl>(D) && cast<VarDecl>(D)->hasGlobalStorage();
    if (IsStatic || (Function && Function->isDependentContext()))
      return true;
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitCallExpr(CallExpr *Call) override {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (const auto *Method = dyn_cast_if_present<CXXMethodDecl>(Callee);
        Method && (Method->isCopyAssignmentOperator() ||
                   Method->isMoveAssignmentOperator()))
      Call->setArg(Call->getNumArgs() - 1,
                   markObject(Call->getArg(Call->getNumArgs() - 1)));
    else if (Callee && !Callee->hasBody())
      exemptDestinations(*Call);
    return true;
  }

  bool VisitCXXConstructExpr(CXXConstructExpr *Construction) override {
    if (Construction->getConstructor()->isCopyOrMoveConstructor())
      Construction->setArg(0, markObject(Construction->getArg(0)));
    return true;
  }

  bool VisitCastExpr(CastExpr *Cast) override {
    if (Cast->getCastKind() == CK_LValueToRValue ||
        Cast->getCastKind() == CK_LValueBitCast ||
        Cast->getCastKind() == CK_LValueToRValueBitCast)
      Cast->setSubExpr(markObject(Cast->getSubExpr()));
    else if (Cast->getCastKind() == CK_BitCast &&
             Cast->getSubExpr()->getType()->isPointerType() &&
             !Exempt.contains(Cast))
      Cast->setSubExpr(markAddress(Cast->getSubExpr()));
    return true;
  }

  /// Another member of a union may overlap the secret one.
  bool VisitMemberExpr(MemberExpr *Member) override {
    if (const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
        Field && Field->getParent()->isUnion() && !isDeclaredSecret(*Field))
      Member->setBase(markBase(Member->getBase()));
    return true;
  }

  bool VisitBinaryOperator(BinaryOperator *Access) override {
    if (Access->isPtrMemOp() &&
        Access->getRHS()->getType()->isMemberDataPointerType())
      Access->setLHS(markBase(Access->getLHS()));
    return true;
  }

  /// A local that is built in the caller's memory has no slot to be marked.
  bool VisitVarDecl(VarDecl *Variable) override {
    if (Variable->isNRVOVariable() && isDeclaredSecret(*Variable))
      Variable->setNRVOVariable(false);
    return true;
  }

private:
  /// free(context) and memset(context, ...) do not read it. Nor does the
  /// marker.
  void exemptDestinations(CallExpr &Call) {
    for (Expr *Argument : Call.arguments())
      if (Argument->getType()->isVoidPointerType() &&
          !Argument->getType()->getPointeeType().isConstQualified())
        Exempt.insert(Argument);
  }

  Expr *convert(Expr *E, QualType To, CastKind How) {
    return ImplicitCastExpr::Create(Context, To, How, E, nullptr, VK_PRValue,
                                    FPOptionsOverride());
  }

  Expr *fieldsFunction(SourceLocation Where);
  Expr *markAddress(Expr *Address);
  Expr *markObject(Expr *Object);
  Expr *markBase(Expr *Base) {
    return Base->getType()->isPointerType() ? markAddress(Base)
                                            : markObject(Base);
  }

  Decl &Root;
  ASTContext &Context;
  FunctionDecl *Function = nullptr;
  llvm::DenseSet<const Expr *> Exempt;
};

} // namespace

Expr *Rewriter::fieldsFunction(SourceLocation Where) {
  if (!Function) {
    const QualType Parameters[] = {Context.VoidPtrTy,
                                   Context.getPointerType(Context.CharTy)};
    Function = FunctionDecl::Create(
        Context, Context.getTranslationUnitDecl(), Where, Where,
        &Context.Idents.get(FieldsFunction),
        Context.getFunctionType(Context.VoidPtrTy, Parameters, {}), nullptr,
        SC_Extern);
    Function->setParams(llvm::map_to_vector(Parameters, [&](QualType Type) {
      return ParmVarDecl::Create(Context, Function, Where, Where, nullptr, Type,
                                 nullptr, SC_None, nullptr);
    }));
    Function->addAttr(AsmLabelAttr::CreateImplicit(Context, FieldsFunction));
    Function->addAttr(NoThrowAttr::CreateImplicit(Context));
  }
  Expr *Reference = DeclRefExpr::Create(Context, {}, {}, Function, false, Where,
                                        Function->getType(), VK_LValue);
  return convert(Reference, Context.getPointerType(Function->getType()),
                 CK_FunctionToPointerDecay);
}

Expr *Rewriter::markAddress(Expr *Address) {
  const std::string Ranges =
      spell(secretRangesOf(Address->getType()->getPointeeType(), Root));
  if (Ranges.empty() || isMarked(*Address))
    return Address;
  const SourceLocation Where = Address->getExprLoc();
  Expr *Text = StringLiteral::Create(
      Context, Ranges, StringLiteralKind::Ordinary, false,
      Context.getStringLiteralArrayType(Context.CharTy, Ranges.size()), Where);
  Expr *Arguments[] = {convert(Address, Context.VoidPtrTy, CK_BitCast),
                       convert(Text, Context.getPointerType(Context.CharTy),
                               CK_ArrayToPointerDecay)};
  return convert(CallExpr::Create(Context, fieldsFunction(Where), Arguments,
                                  Context.VoidPtrTy, VK_PRValue, Where,
                                  FPOptionsOverride()),
                 Address->getType(), CK_BitCast);
}

Expr *Rewriter::markObject(Expr *Object) {
  if (!Object->getType()->isRecordType() || !Object->isGLValue() ||
      isMarked(*Object) || secretRangesOf(Object->getType(), Root).empty())
    return Object;
  auto Apply = [&](UnaryOperatorKind Operator, Expr *Operand, QualType Type,
                   ExprValueKind Category) {
    return UnaryOperator::Create(Context, Operand, Operator, Type, Category,
                                 OK_Ordinary, Object->getExprLoc(), false,
                                 FPOptionsOverride());
  };
  Expr *Address = Apply(UO_AddrOf, Object,
                        Context.getPointerType(Object->getType()), VK_PRValue);
  return Apply(UO_Deref, markAddress(Address), Object->getType(), VK_LValue);
}

void onsoc::markWholeStructUses(Decl &D) { Rewriter(D).TraverseDecl(&D); }
