//===- Declarations.cpp - What the front end wrote down -------------------===//

#include "verifier/policy/Declarations.h"
#include "abi/AnnotationSection.h"
#include "verifier/Support.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CRC.h"

using namespace llvm;

namespace onsoc::verifier {

/// Parameter numbers skip only empty structs, so a large gap means corruption.
static constexpr unsigned MaxSkippedParameters = 256;

Error checkHeader(StringRef Bytes, uint32_t Version, size_t Size) {
  if (!Bytes.starts_with(abi::Magic) || Bytes.size() < sizeof(abi::Preamble))
    return failure("it is corrupt or cut short");
  const uint32_t Found =
      reinterpret_cast<const abi::Preamble *>(Bytes.data())->Version;
  if (Found != Version)
    return failure("version " + Twine(Found) +
                   " is not supported; this verifier expects version " +
                   Twine(Version) + " here");
  return Bytes.size() < Size ? failure("it is cut short") : Error::success();
}

StringRef takeWord(StringRef &Text) {
  const auto [Word, Rest] = Text.split(' ');
  Text = Rest;
  return Word;
}

static std::optional<Linkage> parseLinkage(StringRef Word) {
  return StringSwitch<std::optional<Linkage>>(Word)
      .Case("local", Linkage::Local)
      .Case("global", Linkage::Global)
      .Case("weak", Linkage::Weak)
      .Case("extern", Linkage::Extern)
      .Default(std::nullopt);
}

static Error readNumbers(StringRef Text, std::vector<unsigned> &Into) {
  while (!Text.empty())
    if (takeWord(Text).getAsInteger(10, Into.emplace_back()))
      return failure("expected numbers");
  return Error::success();
}

/// Reads "KIND TYPE...".
static Error readTyped(StringRef Text, Prototype::Typed &Into) {
  if (Error E = parseKind(takeWord(Text)).moveInto(Into.Declared))
    return E;
  if (Into.Declared.Fixed || !Into.Declared.Places.empty())
    return failure("expected a kind");
  SmallVector<StringRef> Words;
  SplitString(Text, Words);
  for (const StringRef Word : Words)
    if (Error E = parseType(Word).moveInto(Into.Types.emplace_back()))
      return E;
  return Error::success();
}

static Error readPrototypeLine(StringRef Keyword, StringRef Text,
                               Prototype &Into) {
  if (Keyword == "irqs-off") {
    Into.InterruptsOff = true;
    return Error::success();
  }
  if (Keyword == "result")
    return readTyped(Text, Into.Result);
  if (Keyword != "parameter")
    return failure("there is no such declaration");
  Prototype::Typed &Added = Into.Arguments.emplace_back();
  if (takeWord(Text).getAsInteger(10, Added.Position) ||
      Added.Position > Into.Arguments.size() + MaxSkippedParameters)
    return failure("expected the parameter's number");
  return readTyped(Text, Added);
}

namespace {

class UnitReader {
public:
  explicit UnitReader(Unit &Into) : Into(Into) {}

  Error readLine(StringRef Text);
  Error checkReferences() const;

private:
  bool takeNextNumber(StringRef &Text, unsigned &Number) const {
    return !takeWord(Text).getAsInteger(10, Number) &&
           Number == Into.Functions.size() + Into.Values.size();
  }
  Error readFunction(StringRef Text);
  Error readValue(StringRef Text);
  Error readGlobal(StringRef Text);
  Error readFunctionDetail(StringRef Keyword, StringRef Text);

  Unit &Into;
  FunctionDeclaration *Current = nullptr;
};

} // namespace

Error UnitReader::readFunction(StringRef Text) {
  unsigned Number = 0;
  const bool IsNext = takeNextNumber(Text, Number);
  const std::optional<Linkage> Links = parseLinkage(takeWord(Text));
  if (!IsNext || !Links)
    return failure("expected NUMBER LINKAGE NAME");
  Current = &Into.Functions[Number];
  Current->Name = Text;
  Current->Links = *Links;
  return Error::success();
}

Error UnitReader::readValue(StringRef Text) {
  unsigned Number = 0;
  if (!takeNextNumber(Text, Number))
    return failure("expected NUMBER KIND DESCRIPTION");
  Expected<Parameter> Declared = parseKind(takeWord(Text));
  if (!Declared)
    return Declared.takeError();
  Into.Values[Number] = {Declared->Is, Text};
  return Error::success();
}

Error UnitReader::readGlobal(StringRef Text) {
  const std::optional<Linkage> Links = parseLinkage(takeWord(Text));
  uint32_t Size = 0;
  if (!Links || takeWord(Text).getAsInteger(10, Size))
    return failure("expected LINKAGE SIZE KIND NAME");
  Expected<Parameter> Declared = parseKind(takeWord(Text));
  if (!Declared)
    return Declared.takeError();
  if (!isDeclaredPointer(Declared->Is))
    return failure("expected a kind of pointer");
  Into.Globals[Text] = {*Links, Size, *Declared};
  return Error::success();
}

Error UnitReader::readFunctionDetail(StringRef Keyword, StringRef Text) {
  if (Keyword == "uses")
    return readNumbers(Text, Current->Uses);
  if (Keyword == "boundary")
    return readNumbers(Text, Current->Boundary);
  if (Keyword == "convention")
    return parseConvention(Text).moveInto(Current->Annotated.emplace().Follows);
  if (Keyword == "confined") {
    Current->IsConfined = true;
    return Error::success();
  }
  if (!Current->Annotated)
    return failure("there is no such declaration");
  return readPrototypeLine(Keyword, Text, *Current->Annotated);
}

Error UnitReader::readLine(StringRef Text) {
  const StringRef Keyword = takeWord(Text);
  if (Keyword == "function")
    return readFunction(Text);
  if (Keyword == "value")
    return readValue(Text);
  if (Keyword == "global")
    return readGlobal(Text);
  if (Keyword == "kernel") {
    Into.IsKernel = true;
    return Error::success();
  }
  return Current ? readFunctionDetail(Keyword, Text)
                 : failure("there is no such declaration");
}

Error UnitReader::checkReferences() const {
  for (const auto &[Number, Function] : Into.Functions)
    for (const unsigned Used :
         concat<const unsigned>(Function.Uses, Function.Boundary))
      if (Used >= Into.Functions.size() + Into.Values.size())
        return failure("'" + Function.Name + "' uses the declaration " +
                       Twine(Used) + ", which does not exist");
  return Error::success();
}

static Error readUnit(StringRef Text, Unit &Into) {
  UnitReader Reader(Into);
  for (const StringRef Line : split(Text.rtrim('\0'), '\0'))
    if (Error E = Reader.readLine(Line))
      return failure("'" + Line + "'", std::move(E));
  return Reader.checkReferences();
}

Error readUnits(StringRef Bytes, uint64_t Address,
                std::map<uint64_t, Unit> &Units) {
  for (StringRef Rest = Bytes; !(Rest = Rest.ltrim('\0')).empty();) {
    if (Error E =
            checkHeader(Rest, abi::FormatVersion, sizeof(abi::UnitHeader)))
      return E;
    const auto &Header =
        *reinterpret_cast<const abi::UnitHeader *>(Rest.data());
    const StringRef Text = Rest.substr(sizeof Header, Header.Size);
    if (Text.size() != Header.Size ||
        crc32(arrayRefFromStringRef(Text)) != Header.Crc32)
      return failure("they have changed since the front end wrote them");
    if (Error E = readUnit(Text, Units[Address + (Rest.data() - Bytes.data())]))
      return E;
    Rest = Rest.drop_front(sizeof Header + Text.size());
  }
  return Error::success();
}

} // namespace onsoc::verifier
