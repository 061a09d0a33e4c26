//===- Entry.cpp - What is declared of a function -------------------------===//

#include "verifier/policy/Entry.h"
#include "verifier/Support.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ConvertUTF.h"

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

Expected<Parameter> parseKind(StringRef Text) {
  Parameter Result;
  auto [Type, Places] = Text.split('@');
  const size_t Bracket = Type.find('[');
  if (Error E = parseBaseKind(Type.substr(0, Bracket).trim(), Result))
    return E;
  if (Bracket != StringRef::npos)
    if (Error E = parseRanges(Type.substr(Bracket).rtrim(), Result))
      return E;
  if (Text.contains('@'))
    if (Error E = parsePlaces(Places.trim(), Result))
      return E;
  return Result;
}

static Error parseArguments(StringRef Text, Entry &Into) {
  if (Text.empty())
    return Error::success();
  for (StringRef Item : split(Text, ',')) {
    Expected<Parameter> Argument = parseKind(Item);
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
  Into.InterruptsOff = Text.consume_back("irqs-off");
  Text = Text.rtrim();
  if (Text.empty())
    return Error::success();
  if (!Text.consume_front("->"))
    return failure("expected '-> KIND' or 'irqs-off' after ')', not '" + Text +
                   "'");
  Expected<Parameter> Result = parseKind(Text);
  if (!Result)
    return Result.takeError();
  if (Result->Fixed)
    return failure("a result cannot be a number");
  Into.Result = std::move(*Result);
  return Error::success();
}

Expected<Entry> parseEntry(StringRef Text) {
  // A symbol may hold any character, so search from the end.
  const size_t Open = Text.rfind('('), Close = Text.rfind(')');
  if (Open == StringRef::npos || Close == StringRef::npos || Close < Open ||
      Text.take_front(Open).trim().empty())
    return failure("expected NAME(KIND, ...) [-> KIND] [irqs-off], not '" +
                   Text.trim() + "'");
  Entry Result;
  Result.Name = Text.take_front(Open).trim().str();
  if (Error E = parseArguments(Text.slice(Open + 1, Close).trim(), Result))
    return E;
  if (Error E = parseEnding(Text.substr(Close + 1).trim(), Result))
    return E;
  auto IsPlaced = [](const Parameter &Each) { return !Each.Places.empty(); };
  if (any_of(Result.Arguments, IsPlaced) && !all_of(Result.Arguments, IsPlaced))
    return failure("an entry that places one argument must place them all");
  return Result;
}

Expected<std::vector<Entry>> parsePolicy(StringRef Text, StringRef FileName) {
  std::string Converted;
  if (const ArrayRef<char> Bytes(Text.data(), Text.size());
      hasUTF16ByteOrderMark(Bytes)) {
    if (Bytes.size() % 2 || !convertUTF16ToUTF8String(Bytes, Converted))
      return failure(FileName + ": starts as UTF-16, but is not");
    Text = Converted;
  }
  Text.consume_front("\xef\xbb\xbf");

  std::vector<Entry> Entries;
  for (unsigned Number = 1; !Text.empty(); ++Number) {
    // Were a lone CR not an ending, a comment could swallow the next entry.
    StringRef Line = Text.substr(0, Text.find_first_of("\r\n"));
    Text = Text.drop_front(Line.size());
    Text.consume_front("\r");
    Text.consume_front("\n");
    Line = Line.split('#').first.trim();
    if (Line.empty())
      continue;
    std::string Origin = (FileName + ":" + Twine(Number)).str();
    Expected<Entry> Parsed = parseEntry(Line);
    if (!Parsed)
      return failure(Origin, Parsed.takeError());
    Parsed->Origin = std::move(Origin);
    Entries.push_back(std::move(*Parsed));
  }
  return Entries;
}

} // namespace onsoc::verifier
