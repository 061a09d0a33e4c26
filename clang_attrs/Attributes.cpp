//===- Attributes.cpp - Parsing the attributes ----------------------------===//

#include "clang_attrs/Annotation.h"
#include "clang_attrs/Placement.h"
#include "llvm_pass/Options.h"
#include "clang/AST/Expr.h"
#include "clang/Sema/ParsedAttr.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace onsoc;

namespace {

/// Spelt __attribute__((GNU)) or [[Scoped]].
class OnsocAttribute : public ParsedAttrInfo {
protected:
  OnsocAttribute(const char *GNU, const char *Scoped, unsigned Arguments)
      : Names{{ParsedAttr::AS_GNU, GNU},
              {ParsedAttr::AS_C23, Scoped},
              {ParsedAttr::AS_CXX11, Scoped}} {
    Spellings = Names;
    NumArgs = Arguments;
  }

  virtual void apply(Decl &D, const ParsedAttr &Parsed) const = 0;

private:
  AttrHandling handleDeclAttribute(Sema &, Decl *D,
                                   const ParsedAttr &Parsed) const final {
    apply(*D, Parsed);
    return AttributeApplied;
  }

  const Spelling Names[3];
};

template <Annotation What> class Flag : public OnsocAttribute {
protected:
  Flag(const char *GNU, const char *Scoped) : OnsocAttribute(GNU, Scoped, 0) {}

  void apply(Decl &D, const ParsedAttr &Parsed) const override {
    if (!checkPlacement(D, What, Parsed.getLoc()))
      return;
    const auto *Named = cast<NamedDecl>(&D);
    annotate(D, What, Named->getIdentifier() ? Named->getName() : "",
             Parsed.getLoc());
  }
};

struct Secret : Flag<Annotation::Secret> {
  Secret() : Flag("secret", "onsoc::secret") {}
};
struct Output : Flag<Annotation::Output> {
  Output() : Flag("secret_output", "onsoc::output") {}
};
struct OnChip : Flag<Annotation::OnChip> {
  OnChip() : Flag("secret_onchip", "onsoc::onchip") {}
};
struct IrqsOff : Flag<Annotation::IrqsOff> {
  IrqsOff() : Flag("secret_irqs_off", "onsoc::irqs_off") {}
};
struct Declassified : Flag<Annotation::Declassified> {
  Declassified() : Flag("secret_declassified", "onsoc::declassified") {}
};

const Expr *argumentOf(const ParsedAttr &Parsed) {
  return Parsed.getNumArgs() == 1 && Parsed.isArgExpr(0)
             ? Parsed.getArgAsExpr(0)->IgnoreParenCasts()
             : nullptr;
}

struct Allow : OnsocAttribute {
  Allow() : OnsocAttribute("secret_allow", "onsoc::allow", 1) {}

  void apply(Decl &D, const ParsedAttr &Parsed) const override {
    const auto *Rules = dyn_cast_if_present<StringLiteral>(argumentOf(Parsed));
    if (!Rules || !Rules->isOrdinary() ||
        !llvm::all_of(llvm::split(Rules->getString(), ','), [](StringRef Name) {
          return parseRule(Name).has_value();
        }))
      refuse(D, Parsed.getLoc(),
             "ONSOC_ALLOW takes a string of rules with commas between; the "
             "rules are %0")
          << listRules();
    else if (checkPlacement(D, Annotation::Allow, Parsed.getLoc()))
      annotate(D, Annotation::Allow, Rules->getString(), Parsed.getLoc());
  }
};

/// Stands on a dummy declaration, and takes `sizeof(((type *)0)->member)`.
struct SecretField : OnsocAttribute {
  SecretField() : OnsocAttribute("secret_field", "onsoc::secret_field", 1) {}

  void apply(Decl &D, const ParsedAttr &Parsed) const override {
    const auto *Size =
        dyn_cast_if_present<UnaryExprOrTypeTraitExpr>(argumentOf(Parsed));
    const auto *Member =
        Size && !Size->isArgumentType()
            ? dyn_cast<MemberExpr>(Size->getArgumentExpr()->IgnoreParens())
            : nullptr;
    auto *Field =
        Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
    if (!Field)
      refuse(D, Parsed.getLoc(),
             "ONSOC_SECRET_FIELD takes a struct and the name of one of its "
             "fields");
    else if (checkPlacement(*Field, Annotation::Secret, Parsed.getLoc()) &&
             checkNotYetUsed(*Field, Parsed.getLoc()))
      annotate(*Field, Annotation::Secret, Field->getName(), Parsed.getLoc());
  }
};

} // namespace

static ParsedAttrInfoRegistry::Add<Secret> AddSecret("secret", "");
static ParsedAttrInfoRegistry::Add<Output> AddOutput("secret_output", "");
static ParsedAttrInfoRegistry::Add<OnChip> AddOnChip("secret_onchip", "");
static ParsedAttrInfoRegistry::Add<IrqsOff> AddIrqsOff("secret_irqs_off", "");
static ParsedAttrInfoRegistry::Add<Declassified>
    AddDeclassified("secret_declassified", "");
static ParsedAttrInfoRegistry::Add<Allow> AddAllow("secret_allow", "");
static ParsedAttrInfoRegistry::Add<SecretField> AddSecretField("secret_field",
                                                               "");
