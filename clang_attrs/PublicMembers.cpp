//===- PublicMembers.cpp - Annotating the neighbours of secrets -----------===//

#include "clang_attrs/PublicMembers.h"
#include "clang_attrs/Annotation.h"
#include "clang_attrs/SecretFields.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace onsoc;

static constexpr llvm::StringLiteral Keyword = "onsoc-public-member";

std::string PublicMember::encode() const {
  return llvm::formatv("{0} {1} {2} {3} {4} {5} {6}", Keyword, Name, Begin, End,
                       StructSize, HasArray ? "array" : "plain",
                       spell(Secrets));
}

std::optional<PublicMember> PublicMember::decode(StringRef Text) {
  SmallVector<StringRef, 7> Words;
  Text.split(Words, ' ');
  PublicMember Member;
  if (Words.size() != 7 || Words[0] != Keyword ||
      Words[2].getAsInteger(10, Member.Begin) ||
      Words[3].getAsInteger(10, Member.End) ||
      Words[4].getAsInteger(10, Member.StructSize))
    return std::nullopt;
  Member.Name = Words[1];
  Member.HasArray = Words[5] == "array";
  Member.Secrets = parseRanges(Words[6]).value_or(ByteRanges());
  return Member;
}

static bool hasArray(QualType Type) {
  const RecordDecl *Record = Type->getAsRecordDecl();
  return Type->isArrayType() ||
         (Record && llvm::any_of(Record->fields(), [](const FieldDecl *Field) {
            return hasArray(Field->getType());
          }));
}

static void annotateIfBesideSecrets(FieldDecl &Field) {
  const RecordDecl &Struct = *Field.getParent();
  const QualType Type = Field.getType();
  // A union is marked as a whole. Bit-fields, references and flexible arrays
  // have no address or no size.
  if (Struct.isUnion() || Struct.isDependentType() || Struct.isInvalidDecl() ||
      Field.isBitField() || Type->isReferenceType() ||
      Type->isIncompleteType() || isDeclaredSecret(Field))
    return;
  ASTContext &Context = Field.getASTContext();
  const QualType Whole = Context.getCanonicalTagType(&Struct);
  PublicMember Member;
  Member.Name = Field.getName();
  Member.Begin = Context.getFieldOffset(&Field) / 8;
  Member.End = Member.Begin + Context.getTypeSizeInChars(Type).getQuantity();
  Member.StructSize = Context.getTypeSizeInChars(Whole).getQuantity();
  Member.HasArray = hasArray(Type);
  Member.Secrets = secretRangesOf(Whole, Field);
  // Secrets nested in the member are handled through its own type.
  llvm::erase_if(Member.Secrets, [&](ByteRange Secret) {
    return Member.Begin <= Secret.Begin && Secret.End <= Member.End;
  });
  if (Member.Secrets.empty())
    return;
  const std::string Text = Member.encode();
  if (llvm::none_of(Field.specific_attrs<AnnotateAttr>(),
                    [&](const AnnotateAttr *Each) {
                      return Each->getAnnotation() == Text;
                    }))
    Field.addAttr(AnnotateAttr::CreateImplicit(Context, Text, nullptr, 0));
}

namespace {

struct Annotator : DynamicRecursiveASTVisitor {
  Annotator() { ShouldVisitTemplateInstantiations = true; }

  bool VisitMemberExpr(MemberExpr *Use) override {
    if (auto *Field = dyn_cast<FieldDecl>(Use->getMemberDecl());
        Field && Seen.insert(Field).second)
      annotateIfBesideSecrets(*Field);
    return true;
  }

  llvm::DenseSet<const FieldDecl *> Seen;
};

} // namespace

void onsoc::annotatePublicMembers(Decl &D) { Annotator().TraverseDecl(&D); }
