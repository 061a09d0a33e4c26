//===- Entries.cpp - A header's functions, for the verifier ---------------===//

#include "clang_attrs/Entries.h"
#include "clang_attrs/Prototype.h"
#include "clang_attrs/SecretFields.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/Mangle.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DerivedTypes.h"

using namespace clang;
using namespace onsoc;
using CodeGen::ABIArgInfo;

/// How many pointers are followed from an argument, as through a list.
static constexpr unsigned MaxDepth = 3;

namespace {

/// What the annotations on a struct's fields say of a pointer to it.
class StructKind {
public:
  StructKind(QualType Type, const Decl &User, unsigned Depth)
      : User(User), Depth(Depth), Secrets(secretRangesOf(Type, User)) {
    addFields(Type, 0);
  }

  std::string str() const {
    const std::string Head = Secrets.empty() ? "public*"
                             : HasState      ? "secret-output*"
                                             : "secret*";
    return Head + spell(Secrets) +
           (Pointers.empty() ? "" : "{" + llvm::join(Pointers, ", ") + "}");
  }

private:
  void addFields(QualType Type, int64_t Start);
  void addPointer(const FieldDecl &Field, int64_t Offset);

  const Decl &User;
  const unsigned Depth;
  const ByteRanges Secrets;
  bool HasState = false;
  SmallVector<std::string> Pointers;
};

class Printer : public DynamicRecursiveASTVisitor {
public:
  Printer(CompilerInstance &Compiler, raw_ostream &Out)
      : Out(Out), Names(Compiler.getASTContext()), Abi(Compiler),
        WordBits(Compiler.getASTContext().getTypeSize(
            Compiler.getASTContext().VoidPtrTy)) {}

  bool VisitFunctionDecl(FunctionDecl *Function) override;

private:
  std::optional<std::string> spellValue(Kind K, const llvm::Type &Passed) const;
  bool addKinds(StringRef Declared, const ABIArgInfo &Info,
                SmallVectorImpl<std::string> &Kinds) const;

  raw_ostream &Out;
  ASTNameGenerator Names;
  Lowerer Abi;
  const unsigned WordBits;
};

} // namespace

void StructKind::addPointer(const FieldDecl &Field, int64_t Offset) {
  const std::string Held =
      has(Field, Annotation::OnChip)   ? "onchip*"
      : has(Field, Annotation::State)  ? "secret-output*"
      : has(Field, Annotation::Secret) ? "secret*"
      : Depth < MaxDepth
          ? StructKind(Field.getType()->getPointeeType(), User, Depth + 1).str()
          : "public*";
  if (Held != "public*")
    Pointers.push_back(llvm::itostr(Offset) + ": " + Held);
}

void StructKind::addFields(QualType Type, int64_t Start) {
  ASTContext &Context = User.getASTContext();
  if (const ConstantArrayType *Array = Context.getAsConstantArrayType(Type);
      Array && !Array->getElementType()->isIncompleteType() &&
      Context.getBaseElementType(Type)->isRecordType())
    for (uint64_t I = 0; I < Array->getZExtSize(); ++I)
      addFields(Array->getElementType(),
                Start + I * Context.getTypeSize(Array->getElementType()) / 8);
  const RecordDecl *Record = Type->getAsRecordDecl();
  if (!Record || Type->isIncompleteType() || Record->isInvalidDecl())
    return;
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record))
    for (const CXXBaseSpecifier &Base : Class->bases()) {
      const CXXRecordDecl *Part = Base.getType()->getAsCXXRecordDecl();
      addFields(Base.getType(),
                Start + (Base.isVirtual() ? Layout.getVBaseClassOffset(Part)
                                          : Layout.getBaseClassOffset(Part))
                            .getQuantity());
    }
  for (const FieldDecl *Field : Record->fields()) {
    const int64_t Offset =
        Start + Layout.getFieldOffset(Field->getFieldIndex()) / 8;
    if (Field->getType()->isPointerOrReferenceType()) {
      addPointer(*Field, Offset);
    } else {
      HasState |= has(*Field, Annotation::State);
      addFields(Field->getType(), Offset);
    }
  }
}

/// Nothing if the kinds of an entry do not place it as the ABI does.
std::optional<std::string> Printer::spellValue(Kind K,
                                               const llvm::Type &Passed) const {
  const uint64_t Bits = Passed.getPrimitiveSizeInBits().getKnownMinValue();
  if (Passed.isPointerTy() || (Passed.isIntegerTy() && Bits <= WordBits))
    return spell(K).str();
  if (Passed.isIntegerTy(64))
    return spell(K).str() + "64";
  // On Arm, narrower values share a vector register.
  if ((Passed.isVectorTy() || Passed.isFloatTy() || Passed.isDoubleTy()) &&
      (WordBits == 64 || Bits == 128))
    return spell(K).str() + "vec";
  return std::nullopt;
}

/// Says whether an entry can place the argument, and those after it.
bool Printer::addKinds(StringRef Declared, const ABIArgInfo &Info,
                       SmallVectorImpl<std::string> &Kinds) const {
  if (Info.isIgnore())
    return true;
  if (Declared.contains('*') ||
      (Info.isIndirect() && !Info.getIndirectByVal() && Declared == "public")) {
    Kinds.emplace_back(Declared);
    return true;
  }
  if (!Info.isDirect() && !Info.isExtend())
    return false;
  llvm::Type *Whole = Info.getCoerceToType();
  for (const llvm::Type *Part :
       Whole->isStructTy() ? Whole->subtypes() : ArrayRef(Whole)) {
    const auto Spelt = spellValue(*parseKind(Declared), *Part);
    if (!Spelt)
      return false;
    Kinds.push_back(*Spelt);
  }
  // On the stack, a float takes less room than a vector.
  return count_if(Kinds, [](StringRef K) { return K.ends_with("vec"); }) <= 8;
}

/// With `this` first.
static SmallVector<std::string> kindsOf(const FunctionDecl &Function) {
  SmallVector<std::string> Kinds;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
      Method && Method->isImplicitObjectMemberFunction())
    Kinds.push_back(
        StructKind(Method->getFunctionObjectParameterType(), Function, 0)
            .str());
  for (auto [Index, Declared] : enumerate(Function.parameters())) {
    const Kind K = declaredKind(Function, Index);
    const QualType Type = Declared->getType();
    Kinds.push_back(K == Kind::Public && Type->isPointerOrReferenceType()
                        ? StructKind(Type->getPointeeType(), Function, 0).str()
                        : spell(K).str());
  }
  return Kinds;
}

bool Printer::VisitFunctionDecl(FunctionDecl *Function) {
  if (Function != Function->getMostRecentDecl() || Function->isInlined() ||
      !Function->isExternallyVisible() || Function->isTemplated() ||
      Function->isPureVirtual() || Function->isDeleted())
    return true;
  auto IsPublic = [](StringRef K) { return K == "public" || K == "public*"; };
  const SmallVector<std::string> Declared = kindsOf(*Function);
  const Kind Result = declaredKind(*Function, std::nullopt);
  if (all_of(Declared, IsPublic) && Result == Kind::Public)
    return true;
  auto Refuse = [&] {
    refuse(*Function, Function->getLocation(),
           "an entry for %0 needs places; write it in a policy")
        << Function;
    return true;
  };
  if (any_of(Function->parameters(),
             [](const ParmVarDecl *P) {
               return P->getType()->isIncompleteType();
             }) ||
      (Function->getReturnType()->isIncompleteType() &&
       !Function->getReturnType()->isVoidType()))
    return Refuse();

  const CodeGen::CGFunctionInfo &Lowering = Abi.lower(*Function);
  const ABIArgInfo &Returned = Lowering.getReturnInfo();
  SmallVector<std::string> Kinds;
  std::optional<std::string> Ending = "";
  if (Returned.isIndirect()) {
    // AArch64 has a register of its own for the result's address.
    if (!Function->getASTContext().getTargetInfo().getTriple().isAArch64())
      Kinds.emplace_back(Result == Kind::Output ? "output*" : "public*");
    else if (Result != Kind::Public)
      return Refuse();
  } else if (Result != Kind::Public && !Returned.isIgnore()) {
    Ending = spellValue(Result, *Returned.getCoerceToType());
  }
  for (auto [Index, Argument] : enumerate(Lowering.arguments()))
    if (all_of(ArrayRef(Declared).drop_front(Index), IsPublic))
      break;
    else if (!addKinds(Declared[Index], Argument.info, Kinds))
      return Refuse();
  if (!Ending)
    return Refuse();
  Out << Names.getName(Function) << '(' << llvm::join(Kinds, ", ") << ')'
      << (Ending->empty() ? "" : " -> ") << *Ending
      << (anyDeclarationHas(*Function, std::nullopt, Annotation::IrqsOff)
              ? " irqs-off\n"
              : "\n");
  return true;
}

void onsoc::printEntries(CompilerInstance &Compiler, raw_ostream &Out) {
  Printer(Compiler, Out).TraverseAST(Compiler.getASTContext());
}
