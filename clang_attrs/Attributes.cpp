//===- Attributes.cpp - Parsing the attributes ----------------------------===//

#include "clang_attrs/Annotation.h"
#include "clang_attrs/Placement.h"
#include "llvm_pass/Options.h"
#include "clang/AST/Expr.h"
#include "clang/Sema/DelayedDiagnostic.h"
#include "clang/Sema/ParsedAttr.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace onsoc;

/// A field that is both secret and an output is state, and is annotated as just
/// that.
static void annotateField(FieldDecl &Field, Annotation A,
                          SourceLocation Where) {
  auto Is = [&](Annotation Each) { return A == Each || has(Field, Each); };
  const bool IsState = Is(Annotation::State) ||
                       (Is(Annotation::Secret) && Is(Annotation::Output));
  if (IsState && Is(Annotation::OnChip)) {
    refuse(Field, Where, "%0 cannot be both state in DRAM and ONSOC_ONCHIP")
        << &Field;
    return;
  }
  if (!has(Field, IsState ? Annotation::State : A))
    annotate(Field, IsState ? Annotation::State : A, Field.getName(), Where);
  if (IsState) {
    removeAnnotation(Field, Annotation::Secret);
    removeAnnotation(Field, Annotation::Output);
  }
}

/// Lets an annotation from outside a class name its private member.
static void waiveAccessCheck(Sema &Actions, const MemberExpr &Member) {
  const sema::DelayedDiagnosticPool *Pool =
      Actions.DelayedDiagnostics.getCurrentPool();
  for (; Pool; Pool = Pool->getParent())
    for (const sema::DelayedDiagnostic &Each :
         llvm::make_range(Pool->pool_begin(), Pool->pool_end()))
      if (Each.Kind == sema::DelayedDiagnostic::Access &&
          Each.Loc == Member.getMemberLoc())
        const_cast<sema::DelayedDiagnostic &>(Each).Triggered = true;
}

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

  virtual void apply(Sema &, Decl &D, const ParsedAttr &Parsed) const = 0;

private:
  AttrHandling handleDeclAttribute(Sema &Actions, Decl *D,
                                   const ParsedAttr &Parsed) const final {
    apply(Actions, *D, Parsed);
    return AttributeApplied;
  }

  const Spelling Names[3];
};

template <Annotation What> class Flag : public OnsocAttribute {
protected:
  Flag(const char *GNU, const char *Scoped) : OnsocAttribute(GNU, Scoped, 0) {}

  void apply(Sema &, Decl &D, const ParsedAttr &Parsed) const override {
    if (!checkPlacement(D, What, Parsed.getLoc()))
      return;
    if (auto *Field = dyn_cast<FieldDecl>(&D))
      return annotateField(*Field, What, Parsed.getLoc());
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

  void apply(Sema &, Decl &D, const ParsedAttr &Parsed) const override {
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
template <Annotation What> class OnField : public OnsocAttribute {
protected:
  OnField(const char *GNU, const char *Scoped)
      : OnsocAttribute(GNU, Scoped, 1) {}

  void apply(Sema &Actions, Decl &D, const ParsedAttr &Parsed) const override {
    const auto *Size =
        dyn_cast_if_present<UnaryExprOrTypeTraitExpr>(argumentOf(Parsed));
    const auto *Member =
        Size && !Size->isArgumentType()
            ? dyn_cast<MemberExpr>(Size->getArgumentExpr()->IgnoreParens())
            : nullptr;
    auto *Field =
        Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
    if (!Field) {
      refuse(D, Parsed.getLoc(),
             "%0 takes a struct and the name of one of its fields")
          << fieldMacroOf(What);
      return;
    }
    waiveAccessCheck(Actions, *Member);
    if (checkPlacement(*Field, What, Parsed.getLoc()) &&
        checkNotYetUsed(*Field, What, Parsed.getLoc()))
      annotateField(*Field, What, Parsed.getLoc());
  }
};

struct SecretField : OnField<Annotation::Secret> {
  SecretField() : OnField("secret_field", "onsoc::secret_field") {}
};
struct StateField : OnField<Annotation::State> {
  StateField() : OnField("secret_state_field", "onsoc::state_field") {}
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
static ParsedAttrInfoRegistry::Add<StateField>
    AddStateField("secret_state_field", "");
