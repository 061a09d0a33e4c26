//===- OnChip.cpp - What may be called on-chip ----------------------------===//

#include "clang_attrs/OnChip.h"
#include "clang_attrs/Annotation.h"
#include "clang_attrs/SecretFields.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/Builtins.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace onsoc;

/// The left operand of the comma that onsoc_assume_onchip expands to.
static constexpr llvm::StringLiteral AssumedOnChip = "onsoc_assume_onchip";

/// The most recent redeclaration of \p D, which has inherited every annotation.
static const ValueDecl *latest(const ValueDecl *D) {
  if (const auto *Parameter = dyn_cast<ParmVarDecl>(D))
    if (const auto *Function = dyn_cast<FunctionDecl>(D->getDeclContext());
        Function && Parameter->getFunctionScopeIndex() <
                        Function->getMostRecentDecl()->getNumParams())
      return Function->getMostRecentDecl()->getParamDecl(
          Parameter->getFunctionScopeIndex());
  return cast<ValueDecl>(D->getMostRecentDecl());
}

static bool isOnChip(const ValueDecl *D) {
  return has(*latest(D), Annotation::OnChip);
}

static bool isAddress(QualType Type) {
  return Type->isPointerOrReferenceType();
}

/// The variable or field that \p E names, if it does.
static const ValueDecl *namedBy(const Expr *E) {
  if (const auto *Member = dyn_cast<MemberExpr>(E->IgnoreParens()))
    return Member->getMemberDecl();
  const auto *Use = dyn_cast<DeclRefExpr>(E->IgnoreParens());
  return Use ? Use->getDecl() : nullptr;
}

/// For a function, the type of its result.
static QualType typeOf(const ValueDecl &D) {
  const auto *Function = dyn_cast<FunctionDecl>(&D);
  return Function ? Function->getReturnType() : D.getType();
}

static bool isVirtual(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  return Method && Method->isVirtual();
}

static bool isAssumption(const BinaryOperator &Comma) {
  const auto *Text =
      dyn_cast<StringLiteral>(Comma.getLHS()->IgnoreParenCasts());
  return Text && Text->getBytes() == AssumedOnChip;
}

static bool returnsFirstArgument(const FunctionDecl &Function) {
  return (Function.getIdentifier() && Function.getName() == FieldsFunction) ||
         llvm::is_contained<unsigned>(
             {Builtin::BI__builtin_assume_aligned,
              Builtin::BI__builtin_align_up, Builtin::BI__builtin_align_down,
              Builtin::BI__builtin_launder, Builtin::BI__builtin_addressof},
             Function.getBuiltinID());
}

/// The expressions whose value \p E merely passes on.
static SmallVector<const Expr *, 2> alternativesOf(const Expr *E) {
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(E))
    return {Choice->getTrueExpr(), Choice->getFalseExpr()};
  const Stmt *Inner = nullptr;
  if (const auto *Full = dyn_cast<FullExpr>(E))
    Inner = Full->getSubExpr();
  else if (const auto *Opaque = dyn_cast<OpaqueValueExpr>(E))
    Inner = Opaque->getSourceExpr();
  else if (const auto *Block = dyn_cast<StmtExpr>(E))
    Inner = Block->getSubStmt()->body_back();
  else if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(E))
    Inner = Argument->getExpr();
  else if (const auto *Initial = dyn_cast<CXXDefaultInitExpr>(E))
    Inner = Initial->getExpr();
  else if (const auto *List = dyn_cast<InitListExpr>(E);
           List && List->getNumInits() == 1)
    Inner = List->getInit(0);
  if (const auto *Value = dyn_cast_if_present<Expr>(Inner))
    return {Value};
  return {};
}

/// A field within \p Type that is itself declared to lie on the chip.
static const FieldDecl *onChipFieldOf(QualType Type) {
  const RecordDecl *Record =
      Type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (!Record || !Record->isCompleteDefinition())
    return nullptr;
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (const FieldDecl *Inner = onChipFieldOf(Base.getType()))
        return Inner;
  for (const FieldDecl *Field : Record->fields()) {
    if (isOnChip(Field) && !isAddress(Field->getType()))
      return Field;
    if (const FieldDecl *Inner = onChipFieldOf(Field->getType()))
      return Inner;
  }
  return nullptr;
}

namespace {

/// Gathers what each variable, parameter, field and result is given.
class Flows : public DynamicRecursiveASTVisitor {
public:
  Flows() {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
  }

  using Map = llvm::MapVector<const ValueDecl *, SmallVector<const Expr *, 1>>;
  /// By initialising, assigning or returning: a function stands for its result.
  Map Given;
  /// As arguments.
  Map Passed;
  /// The variables and functions that are used other than by name.
  llvm::DenseSet<const ValueDecl *> AddressTaken;

  bool TraverseDecl(Decl *D) override {
    const auto *Function = dyn_cast_if_present<FunctionDecl>(D);
    if (D && D->isTemplated() && isa<FunctionDecl, VarDecl>(D))
      return true;
    const llvm::SaveAndRestore Scope(Current, Function ? Function : Current);
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitVarDecl(VarDecl *Variable) override {
    if (!isa<ParmVarDecl>(Variable))
      give(Variable, Variable->getInit());
    if (Variable->isThisDeclarationADefinition() && !isOnChip(Variable))
      if (const FieldDecl *Field = onChipFieldOf(Variable->getType()))
        refuse(*Variable, Variable->getLocation(),
               "%0 is in DRAM, but its field %1 is declared ONSOC_ONCHIP")
            << Variable << Field;
    return true;
  }

  bool VisitBinaryOperator(BinaryOperator *E) override {
    if (E->isAssignmentOp())
      ByName.insert(E->getLHS()->IgnoreParens());
    if (E->getOpcode() == BO_Assign)
      give(namedBy(E->getLHS()), E->getRHS());
    return true;
  }

  bool VisitUnaryOperator(UnaryOperator *E) override {
    if (E->isIncrementDecrementOp())
      ByName.insert(E->getSubExpr()->IgnoreParens());
    return true;
  }

  bool VisitImplicitCastExpr(ImplicitCastExpr *E) override {
    if (E->getCastKind() == CK_LValueToRValue)
      ByName.insert(E->getSubExpr()->IgnoreParens());
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *E) override {
    if (!ByName.contains(E) && E->isNonOdrUse() != NOUR_Unevaluated &&
        !E->getDecl()->getType()->isReferenceType())
      AddressTaken.insert(latest(E->getDecl()));
    return true;
  }

  bool VisitReturnStmt(ReturnStmt *S) override {
    give(Current, S->getRetValue());
    return true;
  }

  bool VisitCallExpr(CallExpr *Call) override {
    ByName.insert(Call->getCallee()->IgnoreParenImpCasts());
    if (const FunctionDecl *Callee = Call->getDirectCallee())
      pass(*Callee, argumentsOf(*Call));
    return true;
  }

  bool VisitCXXConstructExpr(CXXConstructExpr *Call) override {
    pass(*Call->getConstructor(), {Call->getArgs(), Call->getNumArgs()});
    return true;
  }

  bool TraverseConstructorInitializer(CXXCtorInitializer *Init) override {
    give(Init->getAnyMember(), Init->getInit());
    return DynamicRecursiveASTVisitor::TraverseConstructorInitializer(Init);
  }

  bool VisitInitListExpr(InitListExpr *List) override {
    if (const RecordDecl *Record = List->getType()->getAsRecordDecl();
        Record && List->isSemanticForm() && !List->isTransparent())
      initialise(*Record, List->getInitializedFieldInUnion(), List->inits());
    return true;
  }

  bool VisitCXXParenListInitExpr(CXXParenListInitExpr *List) override {
    if (const RecordDecl *Record = List->getType()->getAsRecordDecl())
      initialise(*Record, List->getInitializedFieldInUnion(),
                 List->getInitExprs());
    return true;
  }

  /// Without the object that a member operator is called on.
  static ArrayRef<const Expr *> argumentsOf(const CallExpr &Call) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Call.getDirectCallee());
    return ArrayRef(Call.getArgs(), Call.getNumArgs())
        .drop_front(isa<CXXOperatorCallExpr>(Call) && Method &&
                    !Method->isExplicitObjectMemberFunction());
  }

private:
  void give(const ValueDecl *To, const Expr *Value) {
    if (To && Value)
      Given[latest(To)].push_back(Value);
  }

  void pass(const FunctionDecl &Callee, ArrayRef<const Expr *> Arguments) {
    for (auto [Parameter, Value] : llvm::zip(Callee.parameters(), Arguments))
      Passed[latest(Parameter)].push_back(Value);
  }

  void initialise(const RecordDecl &Record, const FieldDecl *OfUnion,
                  ArrayRef<Expr *> Values) {
    if (Record.isUnion())
      return give(OfUnion, Values.empty() ? nullptr : Values.front());
    if (const auto *Class = dyn_cast<CXXRecordDecl>(&Record))
      Values = Values.drop_front(
          std::min<size_t>(Class->getNumBases(), Values.size()));
    for (const FieldDecl *Field : Record.fields())
      if (!Field->isUnnamedBitField() && !Values.empty())
        give(Field, Values.consume_front());
  }

  const FunctionDecl *Current = nullptr;
  llvm::DenseSet<const Expr *> ByName;
};

/// Each search returns an expression that may lead off the chip, or null.
class Tracer {
public:
  explicit Tracer(const Flows &All) : All(All) {}

  /// A reference is given an object, and anything else a value.
  const Expr *trace(const Expr *E) {
    return E->isGLValue() ? inObject(E) : inValue(E);
  }

private:
  const Expr *inValue(const Expr *E);
  const Expr *inCast(const CastExpr *Cast);
  const Expr *inOperator(const BinaryOperator *E);
  const Expr *inObject(const Expr *E);
  const Expr *inContents(const Expr *E);
  const Expr *inCall(const CallExpr *Call);
  const Expr *inAllGivenTo(const ValueDecl *D, const Expr *Use);
  const Expr *inArguments(const ParmVarDecl &Parameter, const Expr *Use);
  bool seesAllGivenTo(const ValueDecl &D) const;

  /// An integer of unknown origin is trusted as an on-chip address.
  static const Expr *untraceable(const Expr *E) {
    return E->getType()->isArithmeticType() ? nullptr : E;
  }

  const Flows &All;
  /// The calls whose results are being traced, the innermost last.
  SmallVector<const CallExpr *> Calls;
  llvm::DenseSet<std::pair<const ValueDecl *, const CallExpr *>> InProgress;
  /// A search that takes more steps than this has found no answer.
  unsigned StepsLeft = 100'000;
};

} // namespace

const Expr *Tracer::inValue(const Expr *E) {
  E = E->IgnoreParens();
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return inCast(Cast);
  if (const auto *Binary = dyn_cast<BinaryOperator>(E))
    return inOperator(Binary);
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return inCall(Call);
  if (const auto *Unary = dyn_cast<UnaryOperator>(E))
    return Unary->getOpcode() == UO_LNot     ? nullptr
           : Unary->isIncrementDecrementOp() ? inContents(Unary->getSubExpr())
                                             : trace(Unary->getSubExpr());
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr, CXXNullPtrLiteralExpr>(
          E))
    return nullptr;
  const SmallVector<const Expr *, 2> Parts = alternativesOf(E);
  for (const Expr *Part : Parts)
    if (const Expr *Found = trace(Part))
      return Found;
  return Parts.empty() && !isa<InitListExpr>(E) ? untraceable(E) : nullptr;
}

const Expr *Tracer::inCast(const CastExpr *Cast) {
  switch (Cast->getCastKind()) {
  case CK_LValueToRValue:
    return inContents(Cast->getSubExpr());
  case CK_NullToPointer:
  case CK_PointerToBoolean:
  case CK_FloatingToIntegral:
    return nullptr;
  default:
    return trace(Cast->getSubExpr());
  }
}

const Expr *Tracer::inOperator(const BinaryOperator *E) {
  const Expr *Left = E->getLHS(), *Right = E->getRHS();
  if (E->isCommaOp())
    return isAssumption(*E) ? nullptr : trace(Right);
  if (E->isAssignmentOp())
    return E->isCompoundAssignmentOp() ? inContents(Left) : trace(Right);
  if (E->getType()->isPointerType())
    return trace(Left->getType()->isPointerType() ? Left : Right);
  // A truth value or a distance is no address.
  if (E->isComparisonOp() || E->isLogicalOp() ||
      Left->getType()->isPointerType())
    return nullptr;
  const Expr *Found = trace(Left);
  return Found ? Found : trace(Right);
}

const Expr *Tracer::inObject(const Expr *E) {
  E = E->IgnoreParens();
  const ValueDecl *Named = namedBy(E);
  if (Named && Named->getType()->isReferenceType())
    return inAllGivenTo(Named, E);
  if (Named && isOnChip(Named) && !isAddress(Named->getType()))
    return nullptr;
  if (const auto *Member = dyn_cast<MemberExpr>(E);
      Member && isa<FieldDecl>(Named))
    return trace(Member->getBase());
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
    return trace(Element->getBase());
  if (const auto *Unary = dyn_cast<UnaryOperator>(E);
      Unary && Unary->getOpcode() == UO_Deref)
    return trace(Unary->getSubExpr());
  if (isa<CastExpr, CallExpr>(E) || !alternativesOf(E).empty() ||
      (isa<BinaryOperator>(E) && cast<BinaryOperator>(E)->isCommaOp()))
    return inValue(E);
  return E;
}

const Expr *Tracer::inContents(const Expr *E) {
  E = E->IgnoreParens();
  if (const ValueDecl *Named = namedBy(E))
    return Named->getType()->isReferenceType() ? untraceable(E)
                                               : inAllGivenTo(Named, E);
  // In C++, these give a variable where C gives its value.
  if (const auto *Unary = dyn_cast<UnaryOperator>(E);
      Unary && Unary->isIncrementDecrementOp())
    return inContents(Unary->getSubExpr());
  if (const auto *Binary = dyn_cast<BinaryOperator>(E);
      Binary && Binary->isAssignmentOp())
    return inOperator(Binary);
  if (const auto *Binary = dyn_cast<BinaryOperator>(E);
      Binary && Binary->isCommaOp())
    return isAssumption(*Binary) ? nullptr : inContents(Binary->getRHS());
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return inContents(Cast->getSubExpr());
  // As in Linux's READ_ONCE: *(volatile T *)&variable.
  if (const auto *Unary = dyn_cast<UnaryOperator>(E))
    if (const auto *Address =
            dyn_cast<UnaryOperator>(Unary->getSubExpr()->IgnoreParenCasts());
        Address && Address->getOpcode() == UO_AddrOf)
      return inContents(Address->getSubExpr());
  const SmallVector<const Expr *, 2> Parts = alternativesOf(E);
  for (const Expr *Part : Parts)
    if (const Expr *Found = inContents(Part))
      return Found;
  return Parts.empty() ? untraceable(E) : nullptr;
}

const Expr *Tracer::inCall(const CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  if (!Callee)
    return untraceable(Call);
  // <onsoc/memory.h> is for any compiler, so it has no annotations.
  if (Callee->getIdentifier() && Callee->getName() == "onsoc_memory_pin")
    return nullptr;
  if (returnsFirstArgument(*Callee) && Call->getNumArgs())
    return trace(Call->getArg(0));
  if (llvm::is_contained(Calls, Call))
    return nullptr;
  Calls.push_back(Call);
  const Expr *Found = inAllGivenTo(Callee, Call);
  Calls.pop_back();
  return Found;
}

bool Tracer::seesAllGivenTo(const ValueDecl &D) const {
  if (const auto *Function = dyn_cast<FunctionDecl>(&D))
    return Function->hasBody() && !Function->isWeak() && !isVirtual(*Function);
  const auto *Variable = dyn_cast<VarDecl>(&D);
  return Variable && Variable->isLocalVarDeclOrParm() &&
         !Variable->hasExternalStorage() && !All.AddressTaken.contains(&D);
}

const Expr *Tracer::inAllGivenTo(const ValueDecl *D, const Expr *Use) {
  D = latest(D);
  // The values assigned to an on-chip pointer are checked separately.
  if (isOnChip(D) && isAddress(typeOf(*D)))
    return nullptr;
  if (!StepsLeft || !seesAllGivenTo(*D))
    return StepsLeft ? untraceable(Use) : Use;
  --StepsLeft;
  const std::pair Key(D, Calls.empty() ? nullptr : Calls.back());
  if (!InProgress.insert(Key).second)
    return nullptr;
  const llvm::scope_exit Done([&] { InProgress.erase(Key); });

  if (const auto *Parameter = dyn_cast<ParmVarDecl>(D))
    if (const Expr *Found = inArguments(*Parameter, Use))
      return Found;
  for (const Expr *Value : All.Given.lookup(D))
    if (const Expr *Found = trace(Value))
      return Found;
  return nullptr;
}

const Expr *Tracer::inArguments(const ParmVarDecl &Parameter, const Expr *Use) {
  const auto *Owner = dyn_cast<FunctionDecl>(Parameter.getDeclContext());
  if (!Calls.empty() && latest(Calls.back()->getDirectCallee()) == Owner) {
    const CallExpr *Call = Calls.pop_back_val();
    const ArrayRef<const Expr *> Arguments = Flows::argumentsOf(*Call);
    const unsigned Index = Parameter.getFunctionScopeIndex();
    const Expr *Found =
        Index < Arguments.size() ? trace(Arguments[Index]) : Use;
    Calls.push_back(Call);
    return Found;
  }
  // Each file that calls an inline function checks its own calls.
  if (!Owner || isVirtual(*Owner) || All.AddressTaken.contains(Owner) ||
      (Owner->isExternallyVisible() && !Owner->isInlined() &&
       !Owner->isTemplateInstantiation()))
    return untraceable(Use);
  for (const Expr *Value : All.Passed.lookup(&Parameter))
    if (const Expr *Found = trace(Value))
      return Found;
  return nullptr;
}

void onsoc::checkOnChipSources(ASTContext &Context) {
  // parsedAnnotations() lacks those of a precompiled header.
  if (!Context.getExternalSource() &&
      !llvm::is_contained(llvm::make_second_range(parsedAnnotations()),
                          Annotation::OnChip))
    return;
  Flows All;
  All.TraverseAST(Context);
  llvm::DenseSet<SourceLocation> Reported;
  for (const auto &[To, Values] : llvm::concat<const Flows::Map::value_type>(
           std::as_const(All.Given), std::as_const(All.Passed))) {
    if (!isOnChip(To) || !isAddress(typeOf(*To)))
      continue;
    for (const Expr *Value : Values) {
      const Expr *Source = Tracer(All).trace(Value);
      if (!Source || !Reported.insert(Value->getExprLoc()).second)
        continue;
      refuse(*To, Value->getExprLoc(),
             "%select{%1|the result of %1|this parameter}0 is declared "
             "ONSOC_ONCHIP, but gets a pointer that may lead to DRAM")
          << (isa<FunctionDecl>(To) ? 1
              : To->getDeclName()   ? 0
                                    : 2)
          << To << Value->getSourceRange();
      DiagnosticsEngine &Diags = Context.getDiagnostics();
      Diags.Report(Source->getExprLoc(),
                   Diags.getCustomDiagID(
                       DiagnosticsEngine::Note,
                       "nothing declares this to be on the chip; if it is, "
                       "annotate it, or use onsoc_assume_onchip"))
          << Source->getSourceRange();
    }
  }
}
