//===- Version1.cpp - The annotation section's first version --------------===//

#include "verifier/policy/Version1.h"
#include "abi/AnnotationSection.h"
#include "verifier/Support.h"
#include "verifier/loader/Image.h"
#include "verifier/policy/Records.h"

using namespace llvm;

namespace onsoc::verifier {

static Expected<Signature> readSignature(StringRef Text, const Isa &Target) {
  Expected<Entry> Declared = parseEntry(Text);
  if (!Declared)
    return Declared.takeError();
  Expected<Signature> Placed = place(*Declared, Target);
  if (!Placed)
    return Placed;
  // The public arguments are left out, so the source's numbers are lost.
  for (PlacedParameter &Each : Placed->Arguments)
    if (!Each.Declared.Places.empty())
      Each.Name = Each.Registers.empty()
                      ? "the argument at stack+" + itostr(Each.Stack[0].Begin)
                      : "the argument in " + Each.Declared.Places[0].Register;
  return Placed;
}

static Error readFunction(uint64_t Address, StringRef Text,
                          AnnotationBuilder &Into) {
  Expected<Signature> Placed = readSignature(Text, Into.Target);
  if (!Placed)
    return Placed.takeError();
  if (!Into.File.isCode(Address))
    return failure("its address is not in the file's code");
  const uint64_t Start = Into.File.withThumbBit(Address);
  Into.addFunction(Start, std::move(*Placed));
  Into.assume(Start, "the compiler's records, of version 1, are complete and "
                     "right; compile it again to have them checked");
  return Error::success();
}

static Error readExtern(StringRef Text, AnnotationBuilder &Into) {
  Expected<Signature> Placed = readSignature(Text, Into.Target);
  if (!Placed)
    return Placed.takeError();
  Into.Result.Externs.try_emplace(Placed->Name, *Placed);
  return Error::success();
}

static Error readGlobal(uint64_t Address, StringRef Text,
                        AnnotationBuilder &Into) {
  const auto [Head, KindText] = Text.rsplit(' ');
  const auto [Name, SizeText] = Head.rsplit(' ');
  uint32_t Size = 0;
  if (SizeText.getAsInteger(10, Size))
    return failure("expected NAME SIZE KIND");
  Expected<Parameter> Declared = parseKind(KindText);
  if (!Declared)
    return Declared.takeError();
  if (!isDeclaredPointer(Declared->Is))
    return failure("expected a kind of pointer");
  return Into.addGlobal(Name, Address, Size, *Declared);
}

static Error readWaivers(uint64_t Address, StringRef Text,
                         AnnotationBuilder &Into) {
  Expected<std::vector<Waiver>> Waivers = parseWaivers(Text);
  if (!Waivers)
    return Waivers.takeError();
  for (const Waiver &Each : *Waivers)
    Into.Result.RecordedWaivers.emplace(Into.File.withThumbBit(Address),
                                        Each.Waives);
  return Error::success();
}

static Error readMark(uint64_t Address, StringRef Text,
                      AnnotationBuilder &Into) {
  const auto [KindText, Register] = Text.rsplit(' ');
  Expected<Mark> Says = parseMark(KindText, Register, Into.Target);
  if (!Says)
    return Says.takeError();
  if (!Into.File.isCode(Address))
    return failure("its address is not in the file's code");
  Into.Result.Marks.emplace(Into.File.withoutThumbBit(Address), *Says);
  return Error::success();
}

static Error readRecord(uint64_t Address, StringRef Text,
                        AnnotationBuilder &Into) {
  const StringRef Keyword = takeWord(Text);
  if (Keyword == "function")
    return readFunction(Address, Text, Into);
  if (Keyword == "extern")
    return readExtern(Text, Into);
  if (Keyword == "global")
    return readGlobal(Address, Text, Into);
  if (Keyword == "allow")
    return readWaivers(Address, Text, Into);
  if (Keyword == "mark")
    return readMark(Address, Text, Into);
  return failure("there is no such kind of record");
}

Error readVersion1(StringRef Bytes, AnnotationBuilder &Into) {
  using Header = abi::Version1RecordHeader;
  while (!(Bytes = Bytes.ltrim('\0')).empty()) {
    if (Error E = checkHeader(Bytes, 1, sizeof(Header)))
      return E;
    const size_t End = Bytes.find('\0', sizeof(Header));
    if (End == StringRef::npos)
      return failure("it is cut short");
    const uint64_t Address =
        reinterpret_cast<const Header *>(Bytes.data())->Address;
    const StringRef Text = Bytes.slice(sizeof(Header), End);
    if (Error E = readRecord(Address ? Into.File.fromLinkAddress(Address) : 0,
                             Text, Into))
      return failure("record '" + Text + "'", std::move(E));
    Bytes = Bytes.drop_front(End);
  }
  return Error::success();
}

} // namespace onsoc::verifier
