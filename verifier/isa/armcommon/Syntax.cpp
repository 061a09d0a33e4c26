//===- Syntax.cpp - The operands of Arm assembly --------------------------===//

#include "verifier/isa/armcommon/Syntax.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace onsoc::verifier {
namespace {

class Parser {
public:
  Parser(StringRef Text, SmallVectorImpl<Term> &Terms)
      : Rest(Text), Terms(Terms) {}

  bool parse() {
    return Rest.empty() || (sequence(Term::Group::None) && Rest.empty());
  }

private:
  bool accept(StringRef Token) {
    Rest = Rest.ltrim(' ');
    return Rest.consume_front(Token);
  }

  StringRef word() {
    Rest = Rest.ltrim(' ');
    StringRef Word =
        Rest.take_while([](char C) { return isAlnum(C) || C == '_'; });
    Rest = Rest.drop_front(Word.size());
    return Word;
  }

  bool sequence(Term::Group Within);
  bool list();
  bool address();
  bool term(Term::Group Within);
  bool number(StringRef Digits, Term &Parsed);
  bool modifier(StringRef Name);
  bool laneIndex(Term &Parsed);

  StringRef Rest;
  SmallVectorImpl<Term> &Terms;
};

bool isModifier(StringRef Name) {
  return is_contained({"lsl", "lsr", "asr", "ror", "rrx", "msl"}, Name) ||
         Name.starts_with("uxt") || Name.starts_with("sxt");
}

bool Parser::sequence(Term::Group Within) {
  bool Outermost = Within == Term::Group::None;
  do {
    bool Parsed = Outermost && accept("{")   ? list()
                  : Outermost && accept("[") ? address()
                                             : term(Within);
    if (!Parsed)
      return false;
  } while (accept(","));
  return true;
}

bool Parser::list() {
  size_t First = Terms.size();
  Term Whole;
  if (!sequence(Term::Group::List) || !accept("}") || !laneIndex(Whole))
    return false;
  if (Whole.Index)
    for (Term &Member : drop_begin(Terms, First))
      Member.Index = Whole.Index;
  return true;
}

bool Parser::address() {
  size_t Base = Terms.size();
  if (!sequence(Term::Group::Address) || Base == Terms.size())
    return false;
  if (accept(":")) // An alignment.
    word();
  if (!accept("]"))
    return false;
  Terms[Base].WriteBack = accept("!");
  return true;
}

bool Parser::term(Term::Group Within) {
  Term Parsed;
  Parsed.Within = Within;
  accept("#");
  Parsed.Negated = accept("-");
  StringRef Word = word();
  if (Word.empty())
    return false;
  if (isModifier(Word))
    return modifier(Word);

  if (isDigit(Word.front())) {
    if (!number(Word, Parsed))
      return false;
  } else {
    Parsed.Is = Term::Kind::Name;
    Parsed.Name = Word;
    if (accept("."))
      Parsed.Arrangement = word();
    if (!laneIndex(Parsed))
      return false;
    Parsed.WriteBack = accept("!");
  }
  Terms.push_back(Parsed);
  return true;
}

bool Parser::number(StringRef Digits, Term &Parsed) {
  if (accept(".")) {
    Parsed.Is = Term::Kind::Float;
    Rest = Rest.ltrim("0123456789e+-");
    return true;
  }
  uint64_t Magnitude = 0;
  unsigned Radix = Digits.consume_front("0x") ? 16 : 10;
  if (Digits.getAsInteger(Radix, Magnitude))
    return false;
  Parsed.Is = Term::Kind::Integer;
  Parsed.Value = std::exchange(Parsed.Negated, false) ? -Magnitude : Magnitude;
  return true;
}

bool Parser::modifier(StringRef Name) {
  if (Terms.empty() || !Terms.back().Modifier.empty())
    return false;
  Term &Modified = Terms.back();
  Modified.Modifier = Name;
  if (accept("#"))
    return !word().getAsInteger(0, Modified.Amount);
  Modified.AmountRegister = word();
  return true;
}

bool Parser::laneIndex(Term &Parsed) {
  if (!Rest.consume_front("["))
    return true;
  StringRef Digits = word();
  Parsed.AllLanes = Digits.empty();
  if (!Parsed.AllLanes && Digits.getAsInteger(0, Parsed.Index.emplace()))
    return false;
  return accept("]");
}

} // namespace

bool parseTerms(StringRef Text, SmallVectorImpl<Term> &Terms) {
  return Parser(Text, Terms).parse();
}

std::optional<Condition> parseCondition(StringRef Name) {
  return StringSwitch<std::optional<Condition>>(Name)
      .Case("eq", Condition::Equal)
      .Case("ne", Condition::NotEqual)
      .Case("lo", Condition::Below)
      .Case("hs", Condition::AboveOrEqual)
      .Case("ls", Condition::BelowOrEqual)
      .Case("hi", Condition::Above)
      .Case("lt", Condition::Less)
      .Case("ge", Condition::GreaterOrEqual)
      .Case("le", Condition::LessOrEqual)
      .Case("gt", Condition::Greater)
      .Case("mi", Condition::Negative)
      .Case("pl", Condition::NotNegative)
      .Case("vs", Condition::Overflow)
      .Case("vc", Condition::NoOverflow)
      .Cases({"al", "nv"}, Condition::Always)
      .Default(std::nullopt);
}

} // namespace onsoc::verifier
