//===- SymbolTable.cpp - Annotations of functions and globals -------------===//

#include "clang_attrs/SymbolTable.h"
#include "clang_attrs/Annotation.h"
#include "clang_attrs/Prototype.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/Mangle.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace onsoc;
using CodeGen::ABIArgInfo;

/// How many IR arguments stand for a parameter.
static unsigned countOf(const ABIArgInfo &Info) {
  if (Info.isIgnore())
    return 0;
  if (Info.isCoerceAndExpand())
    return Info.getCoerceAndExpandTypeSequence().size();
  const auto *Struct = Info.isDirect() && Info.getCanBeFlattened()
                           ? dyn_cast<llvm::StructType>(Info.getCoerceToType())
                           : nullptr;
  return Struct ? Struct->getNumElements() : 1;
}

class SymbolTable::Collector : public DynamicRecursiveASTVisitor {
public:
  explicit Collector(CompilerInstance &Compiler)
      : Compiler(Compiler), Names(Compiler.getASTContext()), Abi(Compiler) {
    // A lambda's function is implicit code.
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
  }

  bool VisitFunctionDecl(FunctionDecl *Function) override;
  bool VisitVarDecl(VarDecl *Variable) override;

  CompilerInstance &Compiler;
  SmallVector<std::string> Lines;
  bool OnlyLocalFunctions = true;

private:
  void addSignature(FunctionDecl &Function);
  void add(StringRef What, NamedDecl &D, StringRef Text);

  ASTNameGenerator Names;
  Lowerer Abi;
  llvm::DenseSet<const Decl *> Seen;
};

void SymbolTable::Collector::addSignature(FunctionDecl &Function) {
  const SmallVector<Kind> Kinds = llvm::map_to_vector(
      llvm::seq(Function.getNumParams()),
      [&](unsigned Index) { return declaredKind(Function, Index); });
  Signature Lowered;
  Lowered.Result = declaredKind(Function, std::nullopt);
  Lowered.IrqsOff =
      anyDeclarationHas(Function, std::nullopt, Annotation::IrqsOff);
  if (Lowered.Result == Kind::Public && !Lowered.IrqsOff &&
      llvm::all_of(Kinds, [](Kind K) { return K == Kind::Public; }))
    return;
  auto IsComplete = [](QualType Type) {
    return Type->isVoidType() || !Type->isIncompleteType();
  };
  if (!IsComplete(Function.getReturnType()) ||
      !llvm::all_of(Function.parameters(), [&](const ParmVarDecl *P) {
        return IsComplete(P->getType());
      }))
    return; // It can be neither called nor defined here.

  const CodeGen::CGFunctionInfo &Lowering = Abi.lower(Function);
  SmallVector<std::string> Positions;
  if (Lowering.getReturnInfo().isIndirect()) {
    if (Lowered.Result == Kind::Secret)
      refuse(Function, Function.getLocation(),
             "the secret result of %0 would be returned in memory [store]")
          << &Function;
    Lowered.Parameters.push_back(
        {Lowered.Result == Kind::Output ? Kind::OutputPointer : Kind::Public});
    Positions.emplace_back("0");
  }
  if (Lowering.getReturnInfo().isIndirect() ||
      Lowering.getReturnInfo().isIgnore())
    Lowered.Result = Kind::Public;

  const unsigned Implicit = Lowering.isInstanceMethod();
  for (auto [Position, Argument] : llvm::enumerate(Lowering.arguments())) {
    const unsigned Index = Position - Implicit;
    const Kind K = Index < Kinds.size() ? Kinds[Index] : Kind::Public;
    if (K == Kind::Secret && Argument.info.isIndirect())
      refuse(Function, Function.getParamDecl(Index)->getLocation(),
             "the secret parameter %0 would be passed in memory; pass a "
             "pointer instead [store]")
          << Function.getParamDecl(Index);
    Lowered.Parameters.append(countOf(Argument.info), {K});
    Positions.append(countOf(Argument.info),
                     llvm::utostr(Position + 1 - Implicit));
  }
  add(SignatureAttribute, Function, Lowered.str());
  add(PositionsAttribute, Function, llvm::join(Positions, " "));
}

void SymbolTable::Collector::add(StringRef What, NamedDecl &D, StringRef Text) {
  if (OnlyLocalFunctions)
    return D.addAttr(AnnotateAttr::CreateImplicit(
        D.getASTContext(), (What + " " + OwnSymbol + "\t" + Text).str(),
        nullptr, 0));
  // A constructor has several symbols, and a virtual function may have thunks.
  const std::vector<std::string> Symbols = isa<CXXMethodDecl>(D)
                                               ? Names.getAllManglings(&D)
                                               : std::vector{Names.getName(&D)};
  for (const std::string &Symbol : Symbols)
    Lines.push_back((What + " " + Symbol + "\t" + Text).str());
}

bool SymbolTable::Collector::VisitFunctionDecl(FunctionDecl *Declared) {
  if (OnlyLocalFunctions && (!Declared->doesThisDeclarationHaveABody() ||
                             Declared->isExternallyVisible()))
    return true;
  FunctionDecl *Function = Declared->getDefinition()
                               ? Declared->getDefinition()
                               : Declared->getMostRecentDecl();
  if (Function->isDependentContext() || Function->isInvalidDecl() ||
      isa<CXXDeductionGuideDecl>(Function) ||
      Function->getReturnType()->isUndeducedType() ||
      !(Function->isUsed() || Function->hasBody()) ||
      !Seen.insert(Function).second)
    return true;
  addSignature(*Function);

  llvm::SetVector<StringRef> Waivers;
  for (const FunctionDecl *D : Function->redecls())
    for (const DecodedAnnotation &A : annotationsOf(*D))
      if (A.What == Annotation::Allow)
        Waivers.insert(A.Detail);
  if (!Waivers.empty())
    add(WaiverAttribute, *Function, llvm::join(Waivers, ","));
  return true;
}

/// Clang itself passes on the annotations of the globals that it defines.
bool SymbolTable::Collector::VisitVarDecl(VarDecl *Variable) {
  if (!OnlyLocalFunctions && Variable->hasGlobalStorage() &&
      Variable->hasLinkage() && !Variable->isTemplated())
    for (const DecodedAnnotation &A : annotationsOf(*Variable))
      add("global", *Variable, encode(A.What, A.Detail));
  return true;
}

SymbolTable::SymbolTable(CompilerInstance &Compiler)
    : Symbols(std::make_unique<Collector>(Compiler)) {}

SymbolTable::~SymbolTable() = default;

void SymbolTable::annotateLocalFunctions(Decl &D) {
  if (D.getLangOpts().CPlusPlus)
    Symbols->TraverseDecl(&D);
}

void SymbolTable::emit() {
  CompilerInstance &Compiler = Symbols->Compiler;
  ASTContext &Context = Compiler.getASTContext();
  Symbols->OnlyLocalFunctions = false;
  Symbols->TraverseAST(Context);
  if (Symbols->Lines.empty() || Compiler.getDiagnostics().hasErrorOccurred())
    return;

  const SourceLocation Where = Context.getSourceManager().getLocForStartOfFile(
      Context.getSourceManager().getMainFileID());
  VarDecl *Table = VarDecl::Create(
      Context, Context.getTranslationUnitDecl(), Where, Where,
      &Context.Idents.get(SymbolTableName), Context.IntTy, nullptr, SC_Static);
  Table->setInit(IntegerLiteral::Create(Context, llvm::APInt(32, 0),
                                        Context.IntTy, Where));
  Table->addAttr(AsmLabelAttr::CreateImplicit(Context, SymbolTableName));
  Table->addAttr(UsedAttr::CreateImplicit(Context));
  Table->addAttr(NoDebugAttr::CreateImplicit(Context));
  Table->addAttr(AnnotateAttr::CreateImplicit(
      Context, llvm::join(Symbols->Lines, "\n"), nullptr, 0));
  Compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Table));
}
