//===- Annotations.cpp - What a file declares of itself -------------------===//

#include "verifier/policy/Annotations.h"
#include "abi/AnnotationSection.h"
#include "verifier/Support.h"
#include "verifier/loader/Image.h"

using namespace llvm;

namespace onsoc::verifier {

namespace {

class RecordReader {
public:
  RecordReader(const Image &File, const Isa &Target)
      : File(File), Target(Target) {}

  Error readSection(StringRef Bytes);
  Expected<Annotations> finish();

private:
  Error readRecord(uint64_t Address, StringRef Text);
  Error readFunction(uint64_t Address, StringRef Text);
  Error readExtern(StringRef Text);
  Error readGlobal(uint64_t Address, StringRef Text);
  Error readWaivers(uint64_t Address, StringRef Text);
  Error readMark(uint64_t Address, StringRef Text);
  Expected<Signature> readSignature(StringRef Text) const;

  const Image &File;
  const Isa &Target;
  Annotations Result;
  std::vector<StringRef> NamedElsewhere;
};

} // namespace

Expected<Signature> RecordReader::readSignature(StringRef Text) const {
  Expected<Entry> Declared = parseEntry(Text);
  if (!Declared)
    return Declared.takeError();
  return place(*Declared, Target);
}

Error RecordReader::readFunction(uint64_t Address, StringRef Text) {
  Expected<Signature> Placed = readSignature(Text);
  if (!Placed)
    return Placed.takeError();
  if (!File.isCode(Address))
    return failure("its address is not in the file's code");
  const uint64_t Start = File.withThumbBit(Address);
  auto [Known, IsNew] = Result.Functions.try_emplace(Start, *Placed);
  if (!IsNew && Known->second.Name != Placed->Name)
    Result.Aliases.emplace_back(Start, std::move(*Placed));
  return Error::success();
}

Error RecordReader::readExtern(StringRef Text) {
  Expected<Signature> Placed = readSignature(Text);
  if (!Placed)
    return Placed.takeError();
  Result.Externs.try_emplace(Placed->Name, *Placed);
  return Error::success();
}

Error RecordReader::readGlobal(uint64_t Address, StringRef Text) {
  auto [Head, KindText] = Text.rsplit(' ');
  const StringRef Name = Head.rsplit(' ').first,
                  SizeText = Head.rsplit(' ').second;
  uint32_t Size = 0;
  if (SizeText.getAsInteger(10, Size))
    return failure("expected NAME SIZE KIND");
  Expected<Parameter> Declared = parseKind(KindText);
  if (!Declared)
    return Declared.takeError();
  if (!isDeclaredPointer(Declared->Is))
    return failure("expected a kind of pointer");

  auto Add = [&](uint64_t Start, uint64_t KnownSize) {
    Result.Globals.push_back({Name.str(), Start,
                              std::max<uint64_t>({Size, KnownSize, 1}),
                              *Declared});
  };
  if (Address && !File.importAt(Address)) {
    if (!File.sectionAt(Address))
      return failure("its address is not in the file's data");
    const Symbol *Named = File.symbolAt(Address);
    Add(Address, Named && Named->Address == Address ? Named->Size : 0);
    return Error::success();
  }
  NamedElsewhere.push_back(Name);
  for (const Symbol *Defined : File.symbolsNamed(Name))
    Add(Defined->Address, Defined->Size);
  if (const Import *Elsewhere = File.importNamed(Name))
    Add(Elsewhere->Data, Elsewhere->Size);
  return Error::success();
}

Error RecordReader::readWaivers(uint64_t Address, StringRef Text) {
  Expected<std::vector<Waiver>> Waivers = parseWaivers(Text);
  if (!Waivers)
    return Waivers.takeError();
  for (const Waiver &Each : *Waivers)
    Result.RecordedWaivers.emplace(File.withThumbBit(Address), Each.Waives);
  return Error::success();
}

Error RecordReader::readMark(uint64_t Address, StringRef Text) {
  auto [KindText, Name] = Text.rsplit(' ');
  Expected<Parameter> Declared = parseKind(KindText);
  if (!Declared)
    return Declared.takeError();
  Name.consume_front("%");
  std::optional<Slice> Register = Target.findRegister(Name.lower());
  if (!Register)
    return failure("this target has no register '" + Name + "'");
  if (Declared->Is == Kind::Output || Declared->Fixed ||
      (isDeclaredPointer(Declared->Is) &&
       Register->Size != Target.abi().PointerSize))
    return failure("that register cannot be of that kind");
  if (!File.isCode(Address))
    return failure("its address is not in the file's code");
  Result.Marks.emplace(File.withoutThumbBit(Address),
                       Mark{Declared->Is, *Register});
  return Error::success();
}

Error RecordReader::readRecord(uint64_t Address, StringRef Text) {
  auto [Keyword, Rest] = Text.split(' ');
  if (Keyword == "function")
    return readFunction(Address, Rest);
  if (Keyword == "extern")
    return readExtern(Rest);
  if (Keyword == "global")
    return readGlobal(Address, Rest);
  if (Keyword == "allow")
    return readWaivers(Address, Rest);
  if (Keyword == "mark")
    return readMark(Address, Rest);
  return failure("there is no such kind of record");
}

Error RecordReader::readSection(StringRef Bytes) {
  while (!(Bytes = Bytes.ltrim('\0')).empty()) {
    const size_t End = Bytes.find('\0', sizeof(abi::RecordHeader));
    if (!Bytes.starts_with(abi::RecordMagic) || End == StringRef::npos)
      return failure("a record is corrupt or cut short");
    const auto &Header =
        *reinterpret_cast<const abi::RecordHeader *>(Bytes.data());
    if (Header.Version != abi::FormatVersion)
      return failure("version " + Twine(uint32_t(Header.Version)) +
                     " is not supported; this verifier reads version " +
                     Twine(abi::FormatVersion));
    const StringRef Text = Bytes.slice(sizeof Header, End);
    const uint64_t Address =
        Header.Address ? File.fromLinkAddress(Header.Address) : 0;
    if (Error E = readRecord(Address, Text))
      return failure("record '" + Text + "'", std::move(E));
    Bytes = Bytes.drop_front(End);
  }
  return Error::success();
}

Expected<Annotations> RecordReader::finish() {
  for (const Symbol &Each : File.Symbols)
    if (auto Declared = Result.Externs.find(Each.Name);
        Declared != Result.Externs.end() && !Each.IsLocal &&
        !Each.IsSuperseded && File.isCode(Each.Address))
      Result.Functions.try_emplace(File.withThumbBit(Each.Address),
                                   Declared->second);

  // With symbols, what cannot be found has been dropped by the linker.
  if (File.IsStripped)
    for (const StringRef Name : NamedElsewhere)
      if (!File.importNamed(Name) &&
          none_of(Result.Globals, [&](const DeclaredGlobal &Each) {
            return Each.Name == Name;
          }))
        return failure(
            "the annotated variable '" + Name +
            "' cannot be found; check the file before it is stripped");
  return std::move(Result);
}

Expected<Annotations> readAnnotations(const Image &File, const Isa &Target) {
  RecordReader Reader(File, Target);
  for (ArrayRef<uint8_t> Bytes : File.AnnotationSections)
    if (Error E = Reader.readSection(toStringRef(Bytes)))
      return failure(abi::AnnotationSection, std::move(E));
  return Reader.finish();
}

} // namespace onsoc::verifier
