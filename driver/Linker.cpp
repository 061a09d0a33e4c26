//===- Linker.cpp - The link under -flto ----------------------------------===//

#include "driver/Linker.h"
#include "abi/AnnotationSection.h"
#include "driver/LinkedFile.h"
#include "driver/PluginFlags.h"
#include "driver/Requirements.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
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
  Expected<int> runLld(const Words &Before, const Words &PluginOptions) const;
  Expected<int> compileAndLink(const MemoryFile &Merged,
                               const MemoryFile &TargetFlags,
                               const MemoryFile &Ledger) const;
  Expected<int> check(const MemoryFile &Ledger) const;

  const CommandLine &Line;
  const Toolchain &Tools;
  std::string Lld;
  Words Arguments;
  std::string Output = "a.out";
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
    else if (Previous == "-mllvm")
      append_values(CodeFlags, "-mllvm", Word.str());
    else if (Rest.consume_front("-output="))
      Output = Rest;
    else if (is_contained({"-shared", "-pie", "-r", "-relocatable"}, Rest))
      CodeFlags.emplace_back("-fPIC");
    else if (Rest.consume_front("-plugin-opt=O") ||
             Rest.consume_front("-lto-O"))
      CodeFlags.push_back(("-O" + Rest).str());
    else if (Rest.consume_front("-plugin-opt=mcpu="))
      append_values(CodeFlags, "-Xclang", "-target-cpu", "-Xclang", Rest.str());
    Previous = Word;
  }
}

Expected<int> Link::runLld(const Words &Before,
                           const Words &PluginOptions) const {
  // -load makes the plugin's options known before they are parsed.
  Words All = {"--load-pass-plugin=" + Tools.llvmPlugin(), "-mllvm",
               "-load=" + Tools.llvmPlugin()};
  for (const std::string &Option : PluginOptions)
    append_values(All, "-mllvm", Option);
  append_range(All, Before);
  append_range(All, Arguments);
  Expected<MemoryFile> Response = MemoryFile::create(quoteWords(All));
  if (!Response)
    return Response.takeError();
  return execute({Lld, "@" + Response->path()});
}

Expected<int> Link::compileAndLink(const MemoryFile &Merged,
                                   const MemoryFile &TargetFlags,
                                   const MemoryFile &Ledger) const {
  Expected<MemoryFile> Object = MemoryFile::create();
  if (!Object)
    return Object.takeError();
  Expected<Words> Plugin = pluginFlags(Line, Tools);
  if (!Plugin)
    return Plugin.takeError();
  Words Command = {Tools.Clang, "@" + TargetFlags.path()};
  for (const Words &Flags :
       {*Plugin, ledgerFlags(Line, Ledger), CodeFlags, Line.ClangArguments})
    append_range(Command, Flags);
  append_values(Command, "-Wno-override-module", "-fno-temp-file", "-c", "-x",
                "ir", Merged.path(), "-o", Object->path());
  if (Expected<int> Status = execute(Command); !Status || *Status)
    return Status;
  // The first definition wins, so the object's displace those of the bitcode.
  // The first link has already reported any real duplicate.
  return runLld({"--allow-multiple-definition", Object->path()},
                {"-onsoc-discard-merged"});
}

Expected<int> Link::check(const MemoryFile &Ledger) const {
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
  if (Error E = checkRequirements(Line, Noted->Confined, Result.Proved))
    return E;
  return 0;
}

Expected<int> Link::run() {
  std::optional<MemoryFile> Merged, TargetFlags, Ledger;
  for (std::optional<MemoryFile> *File : {&Merged, &TargetFlags, &Ledger})
    if (Error E = MemoryFile::create().moveInto(*File))
      return E;
  // Calls to these appear only later, and they may be bitcode too.
  Words Kept;
  if (Line.Overflow == "onchip")
    Kept = {"--undefined-glob=onsoc_onchip_acquire",
            "--undefined-glob=onsoc_onchip_release"};
  if (Expected<int> Status =
          runLld(Kept, {"-onsoc-merge-to=" + Merged->path(),
                        "-onsoc-merge-flags-to=" + TargetFlags->path()});
      !Status || *Status)
    return Status;
  // With no bitcode among the inputs, that was the whole link.
  if (uint64_t Size = 0; sys::fs::file_size(Merged->path(), Size) || Size)
    if (Expected<int> Status = compileAndLink(*Merged, *TargetFlags, *Ledger);
        !Status || *Status)
      return Status;
  return check(*Ledger);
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
  erase_if(Line->ClangArguments, choosesLinker);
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
