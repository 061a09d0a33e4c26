//===- Annotation.cpp - Annotations in the AST ----------------------------===//

#include "clang_attrs/Annotation.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/Diagnostic.h"

using namespace clang;
using namespace onsoc;

static constexpr llvm::StringLiteral Prefix = "onsoc.",
                                     ParameterPrefix = "parameter.";
static constexpr struct {
  llvm::StringLiteral Word, Macro;
} Spellings[] = {
    {"secret", "ONSOC_SECRET"},    {"output", "ONSOC_OUTPUT"},
    {"onchip", "ONSOC_ONCHIP"},    {"irqs-off", "ONSOC_IRQS_OFF"},
    {"allow", "ONSOC_ALLOW"},      {"declassified", "onsoc_declassify"},
    {"state", "ONSOC_STATE_FIELD"}};

std::string onsoc::encode(Annotation A, StringRef Detail, bool OnParameter) {
  return (Prefix + (OnParameter ? ParameterPrefix : "") +
          Spellings[static_cast<unsigned>(A)].Word + " " + Detail)
      .str();
}

std::optional<DecodedAnnotation> onsoc::decode(StringRef Text) {
  if (Text.consume_front(Prefix)) {
    const bool OnParameter = Text.consume_front(ParameterPrefix);
    auto [Word, Detail] = Text.split(' ');
    for (auto [Index, Spelling] : llvm::enumerate(Spellings))
      if (Word == Spelling.Word)
        return DecodedAnnotation{static_cast<Annotation>(Index), Detail,
                                 OnParameter};
  }
  return std::nullopt;
}

StringRef onsoc::spell(Annotation A) {
  return Spellings[static_cast<unsigned>(A)].Macro;
}

StringRef onsoc::fieldMacroOf(Annotation A) {
  return A == Annotation::State ? spell(A) : "ONSOC_SECRET_FIELD";
}

SmallVectorImpl<std::pair<const Decl *, Annotation>> &
onsoc::parsedAnnotations() {
  static SmallVector<std::pair<const Decl *, Annotation>> List;
  return List;
}

void onsoc::annotate(Decl &D, Annotation A, StringRef Detail,
                     SourceLocation Where) {
  D.addAttr(AnnotateAttr::Create(D.getASTContext(),
                                 encode(A, Detail, isa<ParmVarDecl>(D)),
                                 nullptr, 0, Where));
  parsedAnnotations().emplace_back(&D, A);
}

void onsoc::removeAnnotation(Decl &D, Annotation A) {
  if (!D.hasAttrs())
    return;
  llvm::erase_if(D.getAttrs(), [&](const Attr *Each) {
    const auto *Text = dyn_cast<AnnotateAttr>(Each);
    const auto Decoded = Text ? decode(Text->getAnnotation()) : std::nullopt;
    return Decoded && Decoded->What == A;
  });
}

SmallVector<DecodedAnnotation, 1> onsoc::annotationsOf(const Decl &D) {
  SmallVector<DecodedAnnotation, 1> Found;
  for (const auto *Attribute : D.specific_attrs<AnnotateAttr>())
    if (std::optional<DecodedAnnotation> A = decode(Attribute->getAnnotation()))
      Found.push_back(*A);
  return Found;
}

bool onsoc::has(const Decl &D, Annotation A) {
  return llvm::any_of(annotationsOf(D), [&](const DecodedAnnotation &Each) {
    return Each.What == A;
  });
}

bool onsoc::isDeclaredSecret(const Decl &D) {
  return has(D, Annotation::Secret) || has(D, Annotation::OnChip) ||
         (isa<FieldDecl>(D) && has(D, Annotation::State));
}

DiagnosticBuilder onsoc::refuse(const Decl &D, SourceLocation Where,
                                StringRef Message) {
  DiagnosticsEngine &Diags = D.getASTContext().getDiagnostics();
  return Diags.Report(Where, Diags.getDiagnosticIDs()->getCustomDiagID(
                                 DiagnosticIDs::Error, Message));
}
