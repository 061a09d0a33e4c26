//===- Records.cpp - What the back end says of its code -------------------===//

#include "verifier/policy/Records.h"
#include "abi/AnnotationSection.h"
#include "verifier/Support.h"
#include "verifier/loader/Image.h"

using namespace llvm;

namespace onsoc::verifier {

Expected<Mark> parseMark(StringRef KindText, StringRef Register,
                         const Isa &Target) {
  Expected<Parameter> Declared = parseKind(KindText);
  if (!Declared)
    return Declared.takeError();
  Register.consume_front("%");
  const std::optional<Slice> Bytes = Target.findRegister(Register.lower());
  if (!Bytes)
    return failure("this target has no register '" + Register + "'");
  if (Declared->Is == Kind::Output || Declared->Fixed ||
      (isDeclaredPointer(Declared->Is) &&
       Bytes->Size != Target.abi().PointerSize))
    return failure("that register cannot be of that kind");
  return Mark{Declared->Is, *Bytes};
}

namespace {

/// A record, with its offsets resolved.
struct Record {
  uint64_t At, Address, Owner;
  StringRef Text;
};

} // namespace

static Error split(const Section &Holder, const Image &File,
                   std::vector<Record> &Into) {
  const uint64_t Mask = maskTrailingOnes<uint64_t>(8 * File.pointerSize());
  const StringRef Bytes = toStringRef(Holder.Bytes);
  auto AddressOf = [&](const void *Field) {
    return Holder.Address + (static_cast<const char *>(Field) - Bytes.data());
  };
  for (StringRef Rest = Bytes; !(Rest = Rest.ltrim('\0')).empty();) {
    if (Error E =
            checkHeader(Rest, abi::FormatVersion, sizeof(abi::RecordHeader)))
      return E;
    const auto &Header =
        *reinterpret_cast<const abi::RecordHeader *>(Rest.data());
    const size_t End = Rest.find('\0', sizeof Header);
    if (End == StringRef::npos)
      return failure("it is cut short");
    if (File.isUnresolved(AddressOf(&Header), sizeof Header))
      return failure("a record names something with no address");
    const uint64_t Address =
        AddressOf(&Header.AddressOffset) + Header.AddressOffset;
    Into.push_back({AddressOf(&Header),
                    Header.AddressOffset ? Address & Mask : 0,
                    AddressOf(&Header.OwnerOffset) + Header.OwnerOffset,
                    Rest.slice(sizeof Header, End)});
    Rest = Rest.drop_front(End);
  }
  return Error::success();
}

static Error readFunction(const Record &Raw, StringRef Text, const Image &File,
                          const std::map<uint64_t, Unit> &Units,
                          FunctionRecords &Into) {
  if (takeWord(Text).getAsInteger(10, Into.Declaration) ||
      Text.getAsInteger(10, Into.Stated))
    return failure("expected DECLARATION COUNT");
  const auto Owner = Units.find(Raw.Owner);
  if (Owner == Units.end() || !Owner->second.Functions.count(Into.Declaration))
    return failure("no such function is declared");
  if (!File.isCode(Raw.Address))
    return failure("its address is not in the file's code");
  Into.Declarations = &Owner->second;
  Into.Start = File.withThumbBit(Raw.Address);
  return Error::success();
}

static Error readMark(const Record &Raw, StringRef Text, const Image &File,
                      const Isa &Target, FunctionRecords &Into) {
  const StringRef KindText = takeWord(Text), Register = takeWord(Text);
  Expected<Mark> Says = parseMark(KindText, Register, Target);
  if (!Says)
    return Says.takeError();
  MarkRecord &Added = Into.Marks.emplace_back(
      MarkRecord{File.withoutThumbBit(Raw.Address), *Says, std::nullopt});
  if (!Text.empty() && Text.getAsInteger(10, Added.Declaration.emplace()))
    return failure("expected KIND REGISTER [DECLARATION]");
  return Error::success();
}

static Error readOwned(const Record &Raw, const Image &File, const Isa &Target,
                       FunctionRecords &Into) {
  StringRef Text = Raw.Text;
  const StringRef Keyword = takeWord(Text);
  ++Into.Found;
  if (Keyword == "mark")
    return readMark(Raw, Text, File, Target, Into);
  if (unsigned Number = 0;
      Keyword == "unmarked" && !Text.getAsInteger(10, Number)) {
    Into.Unmarked.insert(Number);
  } else if (Keyword == "global") {
    Into.Globals.emplace_back(Text, Raw.Address);
  } else if (Keyword == "allow") {
    Expected<std::vector<Waiver>> Waivers = parseWaivers(Text);
    if (!Waivers)
      return Waivers.takeError();
    for (const Waiver &Each : *Waivers)
      Into.Waivers.push_back(Each.Waives);
  } else {
    return failure("there is no such kind of record");
  }
  return Error::success();
}

Expected<std::vector<FunctionRecords>>
readRecords(const Image &File, const Isa &Target,
            const std::map<uint64_t, Unit> &Units) {
  std::vector<Record> Owned;
  std::vector<FunctionRecords> Functions;
  std::map<uint64_t, size_t> Owners;
  for (const Section &Holder : File.Sections) {
    std::vector<Record> Records;
    if (Holder.Name == abi::RecordSection)
      if (Error E = split(Holder, File, Records))
        return E;
    // A mark may come before the record of its function.
    for (const Record &Raw : Records) {
      StringRef Text = Raw.Text;
      if (takeWord(Text) != "function") {
        Owned.push_back(Raw);
        continue;
      }
      Owners[Raw.At] = Functions.size();
      if (Error E =
              readFunction(Raw, Text, File, Units, Functions.emplace_back()))
        return failure("record '" + Raw.Text + "'", std::move(E));
    }
  }
  for (const Record &Raw : Owned) {
    const auto Owner = Owners.find(Raw.Owner);
    if (Error E = Owner == Owners.end()
                      ? failure("the record of its function is missing")
                      : readOwned(Raw, File, Target, Functions[Owner->second]))
      return failure("record '" + Raw.Text + "'", std::move(E));
  }
  return Functions;
}

} // namespace onsoc::verifier
