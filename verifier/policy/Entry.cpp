//===- Entry.cpp - What is declared of a function -------------------------===//

#include "verifier/policy/Entry.h"
#include "verifier/Support.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace onsoc::verifier {

using Width = Parameter::Width;

static constexpr struct Spelling {
  StringLiteral Text;
  Kind Is;
  Width Size = Width::Word;
} Spellings[] = {
    {"public", Kind::Public},
    {"public*", Kind::Public},
    {"public64", Kind::Public, Width::Bits64},
    {"publicvec", Kind::Public, Width::Vector},
    {"secret", Kind::Secret},
    {"secret64", Kind::Secret, Width::Bits64},
    {"secretvec", Kind::Secret, Width::Vector},
    {"output", Kind::Output},
    {"output64", Kind::Output, Width::Bits64},
    {"outputvec", Kind::Output, Width::Vector},
    {"secret*", Kind::SecretPointer},
    {"output*", Kind::OutputPointer},
    {"onchip*", Kind::OnChipPointer},
    {"secret-output*", Kind::SecretOutputPointer},
};

StringRef nameOf(Kind Is) {
  return find_if(Spellings, [&](const Spelling &S) { return S.Is == Is; })
      ->Text;
}

/// Decimal, or hexadecimal after `0x`. A leading zero does not mean octal.
template <typename Integer>
static bool parseNumber(StringRef Text, Integer &Number) {
  Text = Text.trim();
  const unsigned Radix = Text.consume_front_insensitive("0x") ? 16 : 10;
  return !Text.getAsInteger(Radix, Number);
}

static Error parseBaseKind(StringRef Text, Parameter &Into) {
  const bool Negative = Text.starts_with("-");
  if (uint64_t Number = 0; parseNumber(Text.drop_front(Negative), Number)) {
    Into.Fixed = Negative ? -Number : Number;
    return Error::success();
  }
  const std::string Word =
      Text.ends_with("*") ? Text.drop_back().rtrim().str() + "*" : Text.str();
  for (const Spelling &Each : Spellings)
    if (Each.Text == Word) {
      Into.Is = Each.Is;
      Into.Size = Each.Size;
      Into.IsPointer = Each.Text.ends_with("*");
      return Error::success();
    }
  auto Names = map_range(
      Spellings, [](const Spelling &Each) -> StringRef { return Each.Text; });
  return failure("'" + Text + "' is not a kind; expected a number or one of " +
                 join(Names, ", "));
}

static Error parseRanges(StringRef Text, Parameter &Into) {
  if (Into.Is != Kind::SecretPointer && Into.Is != Kind::SecretOutputPointer)
    return failure("only a pointer to secrets takes a range");
  while (!Text.empty()) {
    auto [Range, Rest] = Text.split(']');
    uint32_t Begin = 0, End = 0;
    if (!Text.contains(']') || !Range.consume_front("[") ||
        !parseNumber(Range.split(':').first, Begin) ||
        !parseNumber(Range.split(':').second, End) || Begin >= End)
      return failure("expected a range [BEGIN:END] with BEGIN below END, at '" +
                     Text + "'");
    Into.Ranges.push_back({Begin, End});
    Text = Rest.ltrim();
  }
  return Error::success();
}

static Error parsePlaces(StringRef Text, Parameter &Into) {
  SmallVector<StringRef> Parts;
  Text.split(Parts, '+');
  for (size_t I = 0; I < Parts.size(); ++I) {
    auto [Name, Bytes] = Parts[I].trim().split(':');
    Name.consume_front("%");
    Place &Next = Into.Places.emplace_back();
    bool Valid = !Name.empty();
    if (Name == "stack") {
      ++I;
      Valid = I < Parts.size() &&
              parseNumber(Parts[I].split(':').first, Next.StackOffset);
      Bytes = Valid ? Parts[I].split(':').second : "";
    } else {
      Next.Register = Name.lower();
    }
    if (Valid && Parts[I].contains(':'))
      Valid = parseNumber(Bytes, Next.Bytes) && Next.Bytes && Next.Bytes <= 64;
    if (!Valid)
      return failure("'@" + Text +
                     "' is not a place; expected @REGISTER, @REGISTER:BYTES, "
                     "@A+B or @stack+OFFSET");
  }
  return Error::success();
}

/// Splits at the commas outside braces.
static SmallVector<StringRef> splitList(StringRef Text) {
  SmallVector<StringRef> Items;
  size_t Start = 0, Depth = 0;
  for (auto [At, Character] : enumerate(Text)) {
    Depth += (Character == '{') - (Character == '}');
    if (Character == ',' && !Depth) {
      Items.push_back(Text.slice(Start, At).trim());
      Start = At + 1;
    }
  }
  Items.push_back(Text.substr(Start).trim());
  return Items;
}

static size_t countFields(const Parameter &Struct) {
  size_t Count = Struct.Fields.size();
  for (const Field &Each : Struct.Fields)
    Count += countFields(Each.Holds);
  return Count;
}

static Expected<Field> parseField(StringRef Text, const NamedKinds &Named) {
  Field Result{};
  auto [Offset, Held] = Text.split(':');
  if (!Text.contains(':') || !parseNumber(Offset, Result.Offset))
    return failure("expected a field as OFFSET: KIND, not '" + Text + "'");
  Held = Held.trim();
  for (const unsigned Size : {1, 2, 4, 8})
    if (Held.consume_front("u" + utostr(8 * Size) + " "))
      Result.Size = Size;
  if (Error E = parseKind(Held, &Named).moveInto(Result.Holds))
    return E;
  const Parameter &Holds = Result.Holds;
  if (!Holds.Places.empty() ||
      (!Holds.Fixed && (Result.Size || !Holds.IsPointer)))
    return failure("a field holds a number or a pointer, not '" + Text +
                   "'; for secret bytes, give the struct a range");
  if (Holds.Fixed && Result.Size && !isUIntN(8 * Result.Size, *Holds.Fixed) &&
      !isIntN(8 * Result.Size, *Holds.Fixed))
    return failure("the number does not fit in the field '" + Text + "'");
  return Result;
}

static Error parseFields(StringRef Text, const NamedKinds &Named,
                         Parameter &Into) {
  constexpr size_t MaxFields = 256;
  if (!Into.IsPointer || !Into.Pointees.empty() ||
      Into.Is == Kind::OutputPointer)
    return failure("only a pointer to public data or to secrets takes fields");
  if (Text.count(':') > MaxFields)
    return failure("a kind has more than " + Twine(MaxFields) + " fields");
  if (Into.Is == Kind::Public) {
    Into.Is = Kind::SecretPointer;
    Into.Ranges = {Parameter::NoBytes};
  }
  Text = Text.rtrim();
  Text.consume_back(",");
  for (const StringRef Item : splitList(Text)) {
    if (Error E = parseField(Item, Named).moveInto(Into.Fields.emplace_back()))
      return E;
    if (countFields(Into) > MaxFields)
      return failure("a kind has more than " + Twine(MaxFields) + " fields");
  }
  sort(Into.Fields,
       [](const Field &A, const Field &B) { return A.Offset < B.Offset; });
  return Error::success();
}

static Error parsePointees(StringRef Text, Parameter &Into) {
  Into.IsPointer = true;
  for (StringRef Item : split(Text, '|')) {
    Item = Item.trim();
    const bool IsResult = Item.consume_front("returned-by ");
    if ((!IsResult && !Item.consume_front("&")) || Item.trim().empty())
      return failure("expected &NAME or returned-by NAME, not '" + Text + "'");
    Into.Pointees.push_back({Item.trim().str(), IsResult});
  }
  return Error::success();
}

/// Parses what comes before any fields and places.
static Error parseHead(StringRef Text, const NamedKinds *Named,
                       Parameter &Into) {
  if (Named && (Text.starts_with("&") || Text.starts_with("returned-by ")))
    return parsePointees(Text, Into);
  if (Named && Named->contains(Text)) {
    Into = Named->at(Text);
    return Error::success();
  }
  const size_t Bracket = Text.find('[');
  if (Error E = parseBaseKind(Text.substr(0, Bracket).trim(), Into))
    return E;
  return Bracket == StringRef::npos ? Error::success()
                                    : parseRanges(Text.substr(Bracket), Into);
}

Expected<Parameter> parseKind(StringRef Text, const NamedKinds *Named) {
  Parameter Result;
  const size_t Close = Text.rfind('}');
  const size_t At = Text.find('@', Close == StringRef::npos ? 0 : Close);
  const StringRef Type = Text.substr(0, At).trim();
  const size_t Open = Named ? Type.find('{') : StringRef::npos;
  if (Error E = parseHead(Type.substr(0, Open).trim(), Named, Result))
    return E;
  if (Open != StringRef::npos) {
    if (!Type.ends_with("}"))
      return failure("expected '}' at the end of '" + Type + "'");
    if (Error E =
            parseFields(Type.drop_back().substr(Open + 1), *Named, Result))
      return E;
  }
  if (At != StringRef::npos)
    if (Error E = parsePlaces(Text.substr(At + 1).trim(), Result))
      return E;
  return Result;
}

static Error parseArguments(StringRef Text, const NamedKinds *Named,
                            Entry &Into) {
  if (Text.empty())
    return Error::success();
  for (const StringRef Item : splitList(Text)) {
    Expected<Parameter> Argument = parseKind(Item, Named);
    if (!Argument)
      return Argument.takeError();
    if (Argument->Is == Kind::Output)
      return failure("'output' is a kind of result; for a buffer, write "
                     "'output*'");
    Into.Arguments.push_back(std::move(*Argument));
  }
  return Error::success();
}

/// Parses what follows the closing parenthesis.
static Error parseEnding(StringRef Text, Entry &Into) {
  if (const size_t As = (" " + Text).str().find(" as ");
      As != StringRef::npos) {
    Into.Label = Text.substr(As + 3).trim().str();
    Text = Text.take_front(As).rtrim();
  }
  Into.InterruptsOff = Text.consume_back("irqs-off");
  Text = Text.rtrim();
  if (Text.empty())
    return Error::success();
  if (!Text.consume_front("->"))
    return failure(
        "expected '-> KIND', 'irqs-off' or 'as LABEL' after ')', not '" + Text +
        "'");
  Expected<Parameter> Result = parseKind(Text);
  if (!Result)
    return Result.takeError();
  if (Result->Fixed)
    return failure("a result cannot be a number");
  Into.Result = std::move(*Result);
  return Error::success();
}

Expected<Entry> parseEntry(StringRef Text, const NamedKinds *Named) {
  // A symbol may hold any character, so search from the end.
  const size_t Open = Text.rfind('('), Close = Text.rfind(')');
  if (Open == StringRef::npos || Close == StringRef::npos || Close < Open ||
      Text.take_front(Open).trim().empty())
    return failure("expected NAME(KIND, ...) [-> KIND] [irqs-off], not '" +
                   Text.trim() + "'");
  Entry Result;
  Result.Name = Text.take_front(Open).trim().str();
  if (Error E =
          parseArguments(Text.slice(Open + 1, Close).trim(), Named, Result))
    return E;
  if (Error E = parseEnding(Text.substr(Close + 1).trim(), Result))
    return E;
  auto IsPlaced = [](const Parameter &Each) { return !Each.Places.empty(); };
  if (any_of(Result.Arguments, IsPlaced) && !all_of(Result.Arguments, IsPlaced))
    return failure("an entry that places one argument must place them all");
  return Result;
}

} // namespace onsoc::verifier
