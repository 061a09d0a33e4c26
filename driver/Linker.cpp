//===- Linker.cpp - The link under -flto ----------------------------------===//

#include "driver/Linker.h"
#include "abi/AnnotationSection.h"
#include "driver/LinkedFile.h"
#include "driver/PluginFlags.h"
#include "driver/Requirements.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace onsoc;

/// Holds Clang's path, and then CommandLine::LinkFlags. As arguments for the
/// linker, they would make Clang link even when it has no input.
static constexpr const char *FlagsVariable = "ONSOC_LINK_FLAGS";

Words onsoc::divertLink(const CommandLine &Line, const Toolchain &Tools) {
  Words Flags = Line.LinkFlags;
  Flags.insert(Flags.begin(), Tools.Clang);
  setenv(FlagsVariable, quoteWords(Flags).c_str(), /*overwrite=*/1);
  return quietly({"-fuse-ld=lld", "--ld-path=" + Tools.linkerStandIn()});
}

namespace {

class Link {
public:
  Link(const CommandLine &Line, const Toolchain &Tools, std::string Lld,
       Words Arguments);

  Expected<int> run();
  const std::string &output() const { return Output; }

private:
  std::string scratch(StringRef Name) const {
    return (Folder + "/" + Name).str();
  }
  std::string mergedBitcode() const { return scratch("merged.bc"); }
  std::string mergedObject() const { return scratch("merged.o"); }
  std::string targetFlags() const { return scratch("flags"); }

  Expected<int> runLld(const Words &Before, const Words &After) const;
  Expected<int> merge() const;
  Expected<int> compile(const MemoryFile &Ledger) const;
  Expected<int> link(const MemoryFile &Ledger) const;
  Error forgetMergedObject() const;
  Error check(const MemoryFile &Ledger) const;

  const CommandLine &Line;
  const Toolchain &Tools;
  std::string Lld;
  Words Arguments;
  std::string Output = "a.out", DependencyFile;
  Words Wrapped;
  SmallString<128> Folder;
  /// What lld would have generated the code with, in Clang's terms.
  Words CodeFlags = {"-O2", "-fno-pic", "-ffunction-sections",
                     "-fdata-sections"};
};

} // namespace

Link::Link(const CommandLine &Line, const Toolchain &Tools, std::string Lld,
           Words Given)
    : Line(Line), Tools(Tools), Lld(std::move(Lld)),
      Arguments(std::move(Given)) {
  StringRef Previous;
  for (const StringRef Word : Arguments) {
    StringRef Rest = Word.drop_front(Word.starts_with("--"));
    if (Previous == "-o" || Previous == "--output")
      Output = Word;
    else if (Previous == "--dependency-file")
      DependencyFile = Word;
    else if (Rest.consume_front("-dependency-file="))
      DependencyFile = Rest;
    else if (Previous == "--wrap" || Previous == "-wrap")
      Wrapped.emplace_back(Word);
    else if (Rest.consume_front("-wrap="))
      Wrapped.emplace_back(Rest);
    else if (Previous == "-mllvm")
      append_values(CodeFlags, "-mllvm", Word.str());
    else if (Rest.consume_front("-output="))
      Output = Rest;
    else if (is_contained({"-shared", "-Bshareable", "-pie", "-pic-executable",
                           "-r", "-relocatable"},
                          Rest))
      CodeFlags.emplace_back("-fPIC");
    else if (Rest.consume_front("-plugin-opt=O") ||
             Rest.consume_front("-lto-O"))
      CodeFlags.push_back(("-O" + Rest).str());
    else if (Rest.consume_front("-plugin-opt=mcpu="))
      append_values(CodeFlags, "-Xclang", "-target-cpu", "-Xclang", Rest.str());
    Previous = Word;
  }
}

Expected<int> Link::runLld(const Words &Before, const Words &After) const {
  // -load makes the plugin's options known before they are parsed.
  Words All = {"--load-pass-plugin=" + Tools.llvmPlugin(), "-mllvm",
               "-load=" + Tools.llvmPlugin()};
  for (const Words *Part : {&Before, &Arguments, &After})
    append_range(All, *Part);
  Expected<MemoryFile> Response = MemoryFile::create(quoteWords(All));
  if (!Response)
    return Response.takeError();
  return execute({Lld, "@" + Response->path()});
}

/// Writes mergedBitcode(), if there is any bitcode among the inputs.
Expected<int> Link::merge() const {
  Words Flags = {"-mllvm", "-onsoc-merge-to=" + mergedBitcode(), "-mllvm",
                 "-onsoc-merge-flags-to=" + targetFlags()};
  // Only if it saves something does lld keep the names that errors need.
  append_values(Flags, "--save-temps=resolution", "-o", scratch("first"));
  // Calls to these appear only later, and they may be bitcode too.
  if (Line.Overflow == "onchip")
    append_values(Flags, "--undefined-glob=onsoc_onchip_acquire",
                  "--undefined-glob=onsoc_onchip_release");
  return runLld({}, Flags);
}

Expected<int> Link::compile(const MemoryFile &Ledger) const {
  Expected<Words> Plugin = pluginFlags(Line, Tools);
  if (!Plugin)
    return Plugin.takeError();
  Words Command = {Tools.Clang, "@" + targetFlags()};
  for (const Words &Flags :
       {*Plugin, pluginOption("-onsoc-excerpts"), ledgerFlags(Line, Ledger),
        CodeFlags, Line.ClangArguments})
    append_range(Command, Flags);
  append_values(Command, "-Wno-override-module", "-c", mergedBitcode(), "-o",
                mergedObject());
  return execute(Command);
}

Expected<int> Link::link(const MemoryFile &Ledger) const {
  if (Expected<int> Status = merge(); !Status || *Status)
    return Status;
  if (!sys::fs::exists(mergedBitcode()))
    return runLld({}, {});
  if (Expected<int> Status = compile(Ledger); !Status || *Status)
    return Status;
  // lld has made these weak, lest they be inlined. The bitcode's would win.
  if (Error E = strengthen(mergedObject(), Wrapped))
    return E;
  // The first definition wins, so the object's displace those of the bitcode.
  // The first link has already reported any real duplicate.
  return runLld({mergedObject()}, {"--allow-multiple-definition", "-mllvm",
                                   "-onsoc-discard-merged"});
}

/// Make and Ninja would link again each time, for want of that input.
Error Link::forgetMergedObject() const {
  if (!sys::fs::is_regular_file(DependencyFile))
    return Error::success();
  auto Rules = MemoryBuffer::getFile(DependencyFile);
  if (!Rules)
    return createFileError(DependencyFile, Rules.getError());
  const std::string Tail =
      (sys::path::filename(Folder) + "/" + sys::path::filename(mergedObject()))
          .str();
  return writeToOutput(DependencyFile, [&](raw_ostream &Out) {
    for (const StringRef Row : split((*Rules)->getBuffer().rtrim(), '\n'))
      if (!Row.contains(Tail))
        Out << Row << '\n';
    return Error::success();
  });
}

Error Link::check(const MemoryFile &Ledger) const {
  Expected<LedgerEntries> Noted = readLedger(Ledger);
  if (!Noted)
    return Noted.takeError();
  Verdicts Result;
  if (sectionOf(Output, abi::DeclarationSection) ||
      sectionOf(Output, abi::AnnotationSection)) {
    if (Error E =
            verifyFile(Output, Line, Tools, Noted->Waivers).moveInto(Result))
      return E;
    if (!Result.AllProved) {
      errs() << explainVerdicts(Output, Line, Tools, Noted->Waivers);
      return createStringError("'" + Output +
                               "' is not proved, so it was removed");
    }
  }
  return checkRequirements(Line, Noted->Confined, Result.Proved);
}

Expected<int> Link::run() {
  Expected<MemoryFile> Ledger = MemoryFile::create();
  if (!Ledger)
    return Ledger.takeError();
  if (Line.SavesTemps) {
    Folder = Output + ".lto";
    std::ignore = sys::fs::remove(mergedBitcode());
  }
  if (const std::error_code EC =
          Line.SavesTemps ? sys::fs::create_directory(Folder)
                          : sys::fs::createUniqueDirectory("onsoc-lto", Folder))
    return createStringError("cannot make a folder for the merged bitcode: " +
                             EC.message());
  Expected<int> Status = link(*Ledger);
  if (!Line.SavesTemps)
    std::ignore = sys::fs::remove_directories(Folder);
  if (!Status || *Status)
    return Status;
  if (Error E = forgetMergedObject())
    return E;
  if (Error E = check(*Ledger))
    return E;
  return 0;
}

Expected<int> onsoc::runLinker(const char *ProgramName,
                               ArrayRef<const char *> Arguments) {
  BumpPtrAllocator Strings;
  StringSaver Saver(Strings);
  SmallVector<const char *> Flags;
  cl::TokenizeGNUCommandLine(sys::Process::GetEnv(FlagsVariable).value_or(""),
                             Saver, Flags);
  // libtool asks Clang for its linker, and runs that itself.
  Expected<Toolchain> Tools = Flags.empty()
                                  ? Toolchain::find(ProgramName)
                                  : Toolchain::around(ProgramName, Flags[0]);
  if (!Tools)
    return Tools.takeError();
  Expected<CommandLine> Line =
      CommandLine::parse(ArrayRef(Flags).drop_front(!Flags.empty()));
  if (!Line)
    return Line.takeError();
  erase_if(Line->ClangArguments, [](StringRef Flag) {
    return choosesLinker(Flag) || savesTemps(Flag);
  });
  Expected<std::string> Lld = Tools->findLld(Line->Linker);
  if (!Lld)
    return Lld.takeError();
  Expected<Words> Expanded = expandResponseFiles(Arguments);
  if (!Expanded)
    return Expanded.takeError();
  if (Flags.empty()) {
    Expanded->insert(Expanded->begin(), *Lld);
    return replaceProcess(*Expanded);
  }

  Link Job(*Line, *Tools, *Lld, *Expanded);
  Expected<int> Status = Job.run();
  if (!Status || *Status)
    removeOutput(Job.output());
  return Status;
}
