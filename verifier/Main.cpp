//===- Main.cpp - The command line of onsoc-verify ------------------------===//

#include "verifier/Audit.h"
#include "verifier/Support.h"
#include "verifier/loader/InputFile.h"
#include "verifier/report/Progress.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"
#include <pthread.h>

using namespace llvm;
using namespace onsoc::verifier;

namespace {

enum ExitStatus { AllProved = 0, SomeLeak = 1, WrongCall = 2, SomeUnknown = 3 };
enum class Format { Text, Json, Sarif };

constexpr StringLiteral Help = R"(USAGE: onsoc-verify [options] FILE...

Proves that machine code keeps secrets out of DRAM. Reads ELF objects, archives,
executables, shared libraries and kernel modules for x86-64, AArch64 and Arm.

What to check (by default, the functions that the files declare):
  --entry 'NAME(KIND, ...) [-> KIND] [irqs-off]'
                         This function; NAME may be an address. Repeatable
  --policy FILE          The entries in FILE, one to a line
  --resolve SLOT=TARGET  Where an ifunc or a function pointer leads. Repeatable

How to judge:
  --allow=RULE[:FUNCTION],...
                         List these findings as waived, and judge without them
  --kernel               Check the interrupts rule too, as for Linux's code
  --effort=STEPS         Give up on a function after so many instructions
  --jobs=N               Use N threads (default: one for each core)

The report:
  --format=text|json|sarif
                         Its format (default: text)
  --annotate             List the code, with the registers that may be secret
  --dump-state           List it with the abstract state before each instruction
  --verbose              Do not fold similar findings
  --color[=false]        Use colour or not (default: on a terminal)

  --help                 Show this
  --version              Show the version

KIND is one of:
  public, public*, 32    A public word or pointer; a number fixes its value
  secret                 A secret word; also secret64 and secretvec
  secret*, secret*[0:16] Leads to secrets: all of the bytes, or those
  output*                Leads to where results may be stored
  secret-output*         Leads to secret state that the caller keeps in DRAM
  onchip*                Leads to memory that may hold secrets
  output                 A result that is declassified

RULE is store, address, branch, call, residue, interrupts or scratch.

Exit status: 0 all proved, 1 a leak, 3 something unknown, 2 a wrong call.

Example:
  onsoc-verify --entry 'seal(output*, public*, public, secret*)' libseal.so
)";

cl::list<std::string> Files(cl::Positional), EntryTexts("entry"),
    Policies("policy"), ResolutionTexts("resolve"), WaiverTexts("allow");
cl::opt<bool> Kernel("kernel"), Annotate("annotate"), DumpState("dump-state"),
    Verbose("verbose");
/// Has no effect, since every rule gives findings.
cl::opt<bool> Strict("strict");
/// Hides LLVM's own `-h`, which would take `-hmac.o` for a call for help.
cl::opt<bool> ShortHelp("h");
cl::opt<Format>
    ReportFormat("format", cl::init(Format::Text),
                 cl::values(clEnumValN(Format::Text, "text", ""),
                            clEnumValN(Format::Json, "json", ""),
                            clEnumValN(Format::Sarif, "sarif", "")));
cl::opt<uint64_t> Effort("effort", cl::init(AnalysisOptions::DefaultEffort));
cl::opt<unsigned> Jobs("jobs");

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
  Options.Analysis = {Kernel, Annotate, DumpState, Effort};
  Options.FromEntries = !EntryTexts.empty() || !Policies.empty();
  for (const std::string &Text : WaiverTexts) {
    Expected<std::vector<Waiver>> Waivers = parseWaivers(Text);
    if (!Waivers)
      return failure("--allow", Waivers.takeError());
    append_range(Options.Waivers, *Waivers);
  }
  return Options;
}

/// The analysis recurses on calls and on blocks, and LLVM's pool has no setting
/// for the size of its stacks. Only what is used of them takes memory.
static Error enlargeThreadStacks() {
  constexpr size_t StackSize = 512 << 20;
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, StackSize);
  const int Problem = pthread_setattr_default_np(&Attributes);
  pthread_attr_destroy(&Attributes);
  return errorCodeToError({Problem, std::generic_category()});
}

/// The programs point into Buffers. Archives without members go in Empty.
static Expected<std::vector<Program>>
loadPrograms(Members &Buffers, std::vector<std::string> &Empty,
             ThreadPoolInterface &Threads) {
  if (Files.empty())
    return failure("no input files; see --help");
  for (const std::string &Path : Files) {
    Expected<Members> Found = readInput(Path);
    if (!Found)
      return failure(Path, Found.takeError());
    if (Found->empty())
      Empty.push_back(Path);
    std::move(Found->begin(), Found->end(), std::back_inserter(Buffers));
  }

  std::vector<Program> Subjects(Buffers.size());
  std::vector<std::string> Problems(Buffers.size());
  Progress Reading("reading file", Buffers.size());
  for (size_t I = 0; I < Buffers.size(); ++I)
    Threads.async([&, I] {
      if (Error E = loadProgram(*Buffers[I]).moveInto(Subjects[I]))
        Problems[I] = toString(std::move(E));
      Reading.finishOne();
    });
  Reading.show();
  Threads.wait();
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

static Error write(const RunReport &Report) {
  raw_fd_ostream &Out = outs();
  // This heeds --color, and otherwise asks whether it is a terminal.
  Out.enable_colors(WithColor::defaultAutoDetectFunction()(Out) &&
                    sys::Process::GetEnv("NO_COLOR").value_or("").empty());
  if (ReportFormat == Format::Text)
    writeText(Out, Report, Verbose);
  else if (ReportFormat == Format::Json)
    writeJson(Out, Report);
  else
    writeSarif(Out, Report);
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
  if (Error E = enlargeThreadStacks())
    return failure("cannot set up threads", std::move(E));
  DefaultThreadPool Threads(hardware_concurrency(Jobs));
  Members Buffers;
  RunReport Report;
  Expected<std::vector<Program>> Subjects =
      loadPrograms(Buffers, Report.Unchecked, Threads);
  if (!Subjects)
    return Subjects.takeError();
  Expected<Selection> Chosen = selectTasks(*Subjects, *Entries);
  if (!Chosen)
    return Chosen.takeError();
  if (Error E = checkWaivers(Options->Waivers, *Subjects, Chosen->Tasks))
    return failure("--allow", std::move(E));

  append_range(Report.Unchecked, Chosen->Unchecked);
  Report.Functions = audit(Chosen->Tasks, *Options, Threads);
  if (Error E = write(Report))
    return E;
  Verdict Worst = Verdict::Proved;
  for (const FunctionReport &Each : Report.Functions)
    Worst = std::max(Worst, Each.verdict());
  return Worst == Verdict::Leaks     ? SomeLeak
         : Worst == Verdict::Unknown ? SomeUnknown
                                     : AllProved;
}

int main(int Count, char **Arguments) {
  // LLVM would exit with 1, which here means that there is a leak.
  install_fatal_error_handler(
      [](void *, const char *Reason, bool) { std::_Exit(complain(Reason)); });
  const auto Options =
      ArrayRef(Arguments + 1, Count - 1).take_until([](StringRef Word) {
        return Word == "--";
      });
  if (any_of(Options, [](StringRef Word) {
        return Word == "-h" || Word == "-help" || Word.starts_with("--help");
      })) {
    outs() << Help;
    return 0;
  }

  cl::SetVersionPrinter(
      [](raw_ostream &Out) { Out << "onsoc-verify " ONSOC_VERSION "\n"; });
  if (!cl::ParseCommandLineOptions(Count, Arguments, "", &errs()))
    return WrongCall;
  Expected<ExitStatus> Status = run();
  return Status ? *Status : complain(toString(Status.takeError()));
}
