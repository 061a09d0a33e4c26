//===- Main.cpp - The command line of onsoc-verify ------------------------===//

#include "verifier/Audit.h"
#include "verifier/Parallel.h"
#include "verifier/Support.h"
#include "verifier/loader/InputFile.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace onsoc::verifier;

namespace {

enum ExitStatus { AllProved = 0, SomeLeak = 1, WrongCall = 2, SomeUnknown = 3 };
enum class Format { Text, Json, Sarif };

cl::OptionCategory Category("onsoc-verify options");
cl::list<std::string> Files(cl::Positional, cl::desc("FILE..."),
                            cl::cat(Category));
cl::list<std::string> EntryTexts(
    "entry", cl::value_desc("'NAME(KIND, ...) [-> KIND] [irqs-off]'"),
    cl::desc("Check this function; NAME may be an address"), cl::cat(Category));
cl::list<std::string> Policies("policy", cl::value_desc("FILE"),
                               cl::desc("Read entries, one to a line"),
                               cl::cat(Category));
cl::list<std::string>
    ResolutionTexts("resolve", cl::value_desc("SLOT=TARGET"),
                    cl::desc("Say where an ifunc or a function pointer leads"),
                    cl::cat(Category));
cl::list<std::string> WaiverTexts(
    "allow", cl::value_desc("RULE[:FUNCTION],..."),
    cl::desc("List these findings as waived, and judge without them"),
    cl::cat(Category));
cl::opt<bool> Strict("strict", cl::desc("Fail on warnings too"),
                     cl::cat(Category));
cl::opt<bool> Kernel("kernel",
                     cl::desc("Check the 'interrupts' rule, as for a .ko"),
                     cl::cat(Category));
cl::opt<Format> ReportFormat(
    "format", cl::desc("How to write the report"), cl::init(Format::Text),
    cl::values(clEnumValN(Format::Text, "text", "For people (the default)"),
               clEnumValN(Format::Json, "json", "For programs"),
               clEnumValN(Format::Sarif, "sarif", "SARIF 2.1.0")),
    cl::cat(Category));
cl::opt<bool> Annotate("annotate",
                       cl::desc("List the code, with the registers that may be "
                                "secret before each instruction"),
                       cl::cat(Category));
cl::opt<bool> Verbose("verbose", cl::desc("Do not fold similar findings"),
                      cl::cat(Category));
cl::opt<uint64_t> Effort("effort", cl::value_desc("STEPS"),
                         cl::desc("Interpret at most so many instructions for "
                                  "each function"),
                         cl::init(AnalysisOptions::DefaultEffort),
                         cl::cat(Category));
cl::opt<unsigned> Jobs("jobs", cl::value_desc("N"),
                       cl::desc("Use N threads (default: one for each core)"),
                       cl::cat(Category));

constexpr const char *Overview =
    "proves that machine code keeps secrets out of DRAM\n\n"
    "With no --entry or --policy, checks the functions that the files "
    "declare.\n"
    "KIND is public, a number, secret, secret64, secretvec, secret*,\n"
    "secret*[BEGIN:END], output*, onchip*, secret-output*, or for a result, "
    "output.\n"
    "Exit status: 0 all proved, 1 a leak, 3 something unknown, 2 a wrong "
    "call.\n";

} // namespace

static int complain(const Twine &Message) {
  WithColor::error(errs(), "onsoc-verify") << printable(Message.str()) << '\n';
  return WrongCall;
}

static Expected<std::vector<Entry>> readEntries() {
  std::vector<Entry> Entries;
  for (const std::string &Text : EntryTexts)
    if (Error E = parseEntry(Text).moveInto(Entries.emplace_back()))
      return failure("--entry", std::move(E));
  for (const std::string &Path : Policies) {
    auto Text = MemoryBuffer::getFileOrSTDIN(Path);
    if (!Text)
      return failure(Path, errorCodeToError(Text.getError()));
    Expected<std::vector<Entry>> Listed =
        parsePolicy((*Text)->getBuffer(), Path);
    if (!Listed)
      return Listed.takeError();
    if (Listed->empty())
      return failure(Path + ": nothing to check: it has no entries");
    append_range(Entries, *Listed);
  }
  return Entries;
}

static Expected<AuditOptions> readOptions() {
  AuditOptions Options;
  Options.Analysis = {Kernel, Annotate, Effort};
  Options.FromEntries = !EntryTexts.empty() || !Policies.empty();
  Options.Strict = Strict;
  Options.Threads = Jobs;
  for (const std::string &Text : WaiverTexts) {
    Expected<std::vector<Waiver>> Waivers = parseWaivers(Text);
    if (!Waivers)
      return failure("--allow", Waivers.takeError());
    append_range(Options.Waivers, *Waivers);
  }
  return Options;
}

/// The programs point into Buffers.
static Expected<std::vector<Program>> loadPrograms(Members &Buffers) {
  if (Files.empty())
    return failure("no input files; see --help");
  for (const std::string &Path : Files) {
    Expected<Members> Found = readInput(Path);
    if (!Found)
      return failure(Path, Found.takeError());
    std::move(Found->begin(), Found->end(), std::back_inserter(Buffers));
  }

  std::vector<Program> Subjects(Buffers.size());
  std::vector<std::string> Problems(Buffers.size());
  runJobs(Buffers.size(), Jobs, "reading file", [&](size_t I) {
    if (Error E = loadProgram(*Buffers[I]).moveInto(Subjects[I]))
      Problems[I] = toString(std::move(E));
  });
  for (auto [Buffer, Problem] : zip_equal(Buffers, Problems))
    if (!Problem.empty())
      return failure(Buffer->getBufferIdentifier() + ": " + Problem);

  for (const std::string &Text : ResolutionTexts) {
    Expected<Resolution> Given = parseResolution(Text);
    if (Error E = Given ? applyResolution(*Given, Subjects) : Given.takeError())
      return failure("--resolve", std::move(E));
  }
  return Subjects;
}

static Error write(ArrayRef<FunctionReport> Reports) {
  raw_fd_ostream &Out = outs();
  // This heeds --color, and otherwise asks whether it is a terminal.
  Out.enable_colors(WithColor::defaultAutoDetectFunction()(Out) &&
                    sys::Process::GetEnv("NO_COLOR").value_or("").empty());
  if (ReportFormat == Format::Text)
    writeText(Out, Reports, Verbose);
  else if (ReportFormat == Format::Json)
    writeJson(Out, Reports);
  else
    writeSarif(Out, Reports);
  Out.flush();
  const std::error_code Problem = Out.error();
  Out.clear_error();
  return Problem ? failure("cannot write the report", errorCodeToError(Problem))
                 : Error::success();
}

static Expected<ExitStatus> run() {
  Expected<AuditOptions> Options = readOptions();
  if (!Options)
    return Options.takeError();
  Expected<std::vector<Entry>> Entries = readEntries();
  if (!Entries)
    return Entries.takeError();
  Members Buffers;
  Expected<std::vector<Program>> Subjects = loadPrograms(Buffers);
  if (!Subjects)
    return Subjects.takeError();
  Expected<std::vector<Task>> Tasks = selectTasks(*Subjects, *Entries);
  if (!Tasks)
    return Tasks.takeError();

  const std::vector<FunctionReport> Reports = audit(*Tasks, *Options);
  if (Error E = write(Reports))
    return E;
  Verdict Worst = Verdict::Proved;
  for (const FunctionReport &Each : Reports)
    Worst = std::max(Worst, Each.verdict());
  return Worst == Verdict::Leaks     ? SomeLeak
         : Worst == Verdict::Unknown ? SomeUnknown
                                     : AllProved;
}

int main(int Count, char **Arguments) {
  // LLVM would exit with 1, which here means that there is a leak.
  install_fatal_error_handler(
      [](void *, const char *Reason, bool) { std::_Exit(complain(Reason)); });
  cl::HideUnrelatedOptions({&Category, &getColorCategory()});
  cl::SetVersionPrinter(
      [](raw_ostream &Out) { Out << "onsoc-verify " ONSOC_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(Count, Arguments, Overview, &errs()))
    return WrongCall;
  Expected<ExitStatus> Status = run();
  return Status ? *Status : complain(toString(Status.takeError()));
}
