//===- SecretFields.cpp - Structs used as a whole -------------------------===//

#include "clang_attrs/SecretFields.h"
#include "clang_attrs/Annotation.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/Builtins.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;
using namespace onsoc;

/// \p Field is null for an array of structs that have secret fields.
using SecretVisitor =
    llvm::function_ref<void(const FieldDecl *Field, ByteRange)>;

static void forEachSecret(QualType Type, int64_t Start, ASTContext &Context,
                          SecretVisitor Visit) {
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
    bool HasSecrets = false;
    forEachSecret(Context.getBaseElementType(Type), 0, Context,
                  [&](const FieldDecl *, ByteRange) { HasSecrets = true; });
    if (HasSecrets && Type->isConstantSizeType())
      Visit(nullptr, {Start, Start + SizeOf(Type)});
    return;
  }

  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
    for (const CXXBaseSpecifier &Base : Class->bases()) {
      const CXXRecordDecl *BaseClass = Base.getType()->getAsCXXRecordDecl();
      const CharUnits Offset = Base.isVirtual()
                                   ? Layout.getVBaseClassOffset(BaseClass)
                                   : Layout.getBaseClassOffset(BaseClass);
      forEachSecret(Base.getType(), Start + Offset.getQuantity(), Context,
                    Visit);
    }
  for (const FieldDecl *Field : Record->fields()) {
    const int64_t Offset =
        Start + Layout.getFieldOffset(Field->getFieldIndex()) / 8;
    const QualType FieldType = Field->getType();
    if (FieldType->isPointerOrReferenceType())
      continue;
    if (!isDeclaredSecret(*Field))
      forEachSecret(FieldType, Offset, Context, Visit);
    else if (const int64_t Size = SizeOf(FieldType))
      Visit(Field, {Offset, Offset + Size});
  }
}

ByteRanges onsoc::secretRangesOf(QualType Type, const Decl &Context) {
  ByteRanges Ranges;
  forEachSecret(Type, 0, Context.getASTContext(),
                [&](const FieldDecl *, ByteRange R) { Ranges.push_back(R); });
  return Ranges;
}

/// The second part of the layout that FieldsFunction takes.
static std::string stateFieldsOf(QualType Type, ASTContext &Context) {
  std::string Text;
  forEachSecret(Type, 0, Context, [&](const FieldDecl *Field, ByteRange R) {
    if (Field && has(*Field, Annotation::State))
      Text += " " + Field->getName().str() + spell(ByteRanges{R});
  });
  return Text;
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
                   Method->isMoveAssignmentOperator())) {
      Call->setArg(Call->getNumArgs() - 1,
                   markObject(Call->getArg(Call->getNumArgs() - 1)));
      if (Method->isTrivial() && Call->getNumArgs() == 2)
        Call->setArg(0, markObject(Call->getArg(0), Purpose::Writing));
    } else if (Callee && !Callee->hasBody()) {
      exemptDestinations(*Call);
    }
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
             Cast->getSubExpr()->getType()->isPointerType())
      Cast->setSubExpr(markAddress(Cast->getSubExpr(),
                                   Exempt.lookup_or(Cast, Purpose::Any)));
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
    else if (Access->getOpcode() == BO_Assign)
      Access->setLHS(markObject(Access->getLHS(), Purpose::Writing));
    return true;
  }

  bool VisitVarDecl(VarDecl *Variable) override {
    if (Variable->isLocalVarDecl() && !has(*Variable, Annotation::State) &&
        !stateFieldsOf(Context.getBaseElementType(Variable->getType()), Context)
             .empty())
      Variable->addAttr(AnnotateAttr::CreateImplicit(
          Context, encode(Annotation::State, ""), nullptr, 0));
    // A local that is built in the caller's memory has no slot to be marked.
    if (Variable->isNRVOVariable() && isDeclaredSecret(*Variable))
      Variable->setNRVOVariable(false);
    return true;
  }

private:
  /// What is done with a struct's bytes.
  enum class Purpose { Any, Writing, Discarding };

  /// free(context) and memset(context, ...) do not read it. Nor does the
  /// marker.
  void exemptDestinations(CallExpr &Call) {
    const bool Copies = llvm::is_contained<unsigned>(
        {Builtin::BImemcpy, Builtin::BImemmove},
        Call.getDirectCallee()->getMemoryFunctionKind());
    for (Expr *Argument : Call.arguments())
      if (Argument->getType()->isVoidPointerType() &&
          !Argument->getType()->getPointeeType().isConstQualified())
        Exempt[Argument] = Copies ? Purpose::Writing : Purpose::Discarding;
  }

  Expr *convert(Expr *E, QualType To, CastKind How) {
    return ImplicitCastExpr::Create(Context, To, How, E, nullptr, VK_PRValue,
                                    FPOptionsOverride());
  }

  Expr *fieldsFunction(SourceLocation Where);
  Expr *markAddress(Expr *Address, Purpose For = Purpose::Any);
  Expr *markObject(Expr *Object, Purpose For = Purpose::Any);
  std::string layoutOf(QualType Type, Purpose For) const;
  Expr *markBase(Expr *Base) {
    return Base->getType()->isPointerType() ? markAddress(Base)
                                            : markObject(Base);
  }

  Decl &Root;
  ASTContext &Context;
  FunctionDecl *Function = nullptr;
  llvm::DenseMap<const Expr *, Purpose> Exempt;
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

/// Empty if no marker is needed.
std::string Rewriter::layoutOf(QualType Type, Purpose For) const {
  if (For == Purpose::Discarding)
    return "";
  return (For == Purpose::Any ? spell(secretRangesOf(Type, Root)) : "") +
         stateFieldsOf(Type, Context);
}

Expr *Rewriter::markAddress(Expr *Address, Purpose For) {
  const std::string Ranges =
      layoutOf(Address->getType()->getPointeeType(), For);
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

Expr *Rewriter::markObject(Expr *Object, Purpose For) {
  if (!Object->getType()->isRecordType() || !Object->isGLValue() ||
      isMarked(*Object) || layoutOf(Object->getType(), For).empty())
    return Object;
  auto Apply = [&](UnaryOperatorKind Operator, Expr *Operand, QualType Type,
                   ExprValueKind Category) {
    return UnaryOperator::Create(Context, Operand, Operator, Type, Category,
                                 OK_Ordinary, Object->getExprLoc(), false,
                                 FPOptionsOverride());
  };
  Expr *Address = Apply(UO_AddrOf, Object,
                        Context.getPointerType(Object->getType()), VK_PRValue);
  return Apply(UO_Deref, markAddress(Address, For), Object->getType(),
               VK_LValue);
}

void onsoc::markWholeStructUses(Decl &D) { Rewriter(D).TraverseDecl(&D); }
