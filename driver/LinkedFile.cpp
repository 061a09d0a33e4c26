//===- LinkedFile.cpp - Looking at what a link has written ----------------===//

#include "driver/LinkedFile.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace onsoc;

template <typename Layout>
static std::optional<std::string> sectionIn(StringRef Bytes, StringRef Name) {
  const auto File = expectedToOptional(object::ELFFile<Layout>::create(Bytes));
  const auto Sections =
      File ? expectedToOptional(File->sections()) : std::nullopt;
  if (!Sections)
    return std::nullopt;
  for (const auto &Section : *Sections)
    if (expectedToOptional(File->getSectionName(Section)) == Name)
      if (auto Contents = expectedToOptional(File->getSectionContents(Section)))
        return std::string(Contents->begin(), Contents->end());
  return std::nullopt;
}

std::optional<std::string> onsoc::sectionOf(const std::string &File,
                                            StringRef Name) {
  if (!sys::fs::is_regular_file(File))
    return std::nullopt;
  auto Buffer = MemoryBuffer::getFile(File, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!Buffer)
    return std::nullopt;
  const StringRef Bytes = (*Buffer)->getBuffer();
  const auto [Class, Order] = object::getElfArchType(Bytes);
  if (!Bytes.starts_with(ELF::ElfMagic) || Order != ELF::ELFDATA2LSB)
    return std::nullopt;
  return Class == ELF::ELFCLASS64 ? sectionIn<object::ELF64LE>(Bytes, Name)
                                  : sectionIn<object::ELF32LE>(Bytes, Name);
}

template <typename Layout>
static Error strengthenIn(WritableMemoryBuffer &Bytes, const Words &Names) {
  auto File = object::ELFFile<Layout>::create(
      StringRef(Bytes.getBufferStart(), Bytes.getBufferSize()));
  if (!File)
    return File.takeError();
  // The object is Clang's, and so well formed.
  for (const auto &Table : cantFail(File->sections())) {
    if (Table.sh_type != ELF::SHT_SYMTAB)
      continue;
    const StringRef Strings = cantFail(File->getStringTableForSymtab(Table));
    for (const auto &Symbol : cantFail(File->symbols(&Table)))
      if (Symbol.isDefined() && Symbol.getBinding() == ELF::STB_WEAK &&
          is_contained(Names, cantFail(Symbol.getName(Strings))))
        const_cast<typename Layout::Sym &>(Symbol).setBinding(ELF::STB_GLOBAL);
  }
  return Error::success();
}

Error onsoc::strengthen(const std::string &File, const Words &Symbols) {
  if (Symbols.empty())
    return Error::success();
  auto Bytes = WritableMemoryBuffer::getFile(File);
  if (!Bytes)
    return createFileError(File, Bytes.getError());
  const StringRef Text((*Bytes)->getBufferStart(), (*Bytes)->getBufferSize());
  const auto [Class, Order] = object::getElfArchType(Text);
  if (Order != ELF::ELFDATA2LSB)
    return createStringError("--wrap with -flto needs a little-endian target");
  if (Error E = Class == ELF::ELFCLASS64
                    ? strengthenIn<object::ELF64LE>(**Bytes, Symbols)
                    : strengthenIn<object::ELF32LE>(**Bytes, Symbols))
    return E;
  return writeToOutput(File, [&](raw_ostream &Out) {
    Out << Text;
    return Error::success();
  });
}

static Expected<std::string> runVerifier(const std::string &File,
                                         const CommandLine &Line,
                                         const Toolchain &Tools, Words Waivers,
                                         StringRef Format) {
  append_range(Waivers, Line.Allowed);
  if (Line.Overflow == "wiped")
    Waivers.emplace_back("wiped-store");
  Words Command = {Tools.verifier(), "--format=" + Format.str()};
  for (const std::string &Waiver : Waivers)
    Command.push_back("--allow=" + Waiver);
  if (Line.HeedsTiming)
    Command.emplace_back("--rule=timing");
  append_values(Command, "--", File);
  return capture(Command);
}

Expected<Verdicts> onsoc::verifyFile(const std::string &File,
                                     const CommandLine &Line,
                                     const Toolchain &Tools,
                                     const Words &Waivers) {
  Expected<std::string> Text = runVerifier(File, Line, Tools, Waivers, "json");
  if (!Text)
    return Text.takeError();
  // If the verifier could not start on the file, there is no report.
  const std::optional<json::Value> Report =
      expectedToOptional(json::parse(*Text));
  const json::Object *Top = Report ? Report->getAsObject() : nullptr;
  const json::Array *Functions = Top ? Top->getArray("functions") : nullptr;
  Verdicts Result;
  if (!Functions)
    return Result;
  for (const json::Value &Item : *Functions)
    if (const json::Object *F = Item.getAsObject();
        F && F->getString("verdict") == "proved")
      Result.Proved.emplace_back(F->getString("name").value_or(""));
  Result.AllProved = Result.Proved.size() == Functions->size();
  return Result;
}

std::string onsoc::explainVerdicts(const std::string &File,
                                   const CommandLine &Line,
                                   const Toolchain &Tools,
                                   const Words &Waivers) {
  Expected<std::string> Text = runVerifier(File, Line, Tools, Waivers, "text");
  return Text ? *Text : toString(Text.takeError()) + "\n";
}

void onsoc::removeOutput(const std::string &File) {
  if (sys::fs::is_regular_file(File))
    std::ignore = sys::fs::remove(File);
}
