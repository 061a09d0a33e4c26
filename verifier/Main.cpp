//===- Main.cpp - The command line of onsoc-verify ------------------------===//

#include "verifier/Audit.h"
#include "verifier/Installation.h"
#include "verifier/Lookup.h"
#include "verifier/Support.h"
#include "verifier/list/List.h"
#include "verifier/report/Baseline.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"
#include <pthread.h>

using namespace llvm;
using namespace onsoc::verifier;

namespace {

enum ExitStatus { AllProved = 0, SomeLeak = 1, WrongCall = 2, SomeUnknown = 3 };
enum class Format { Text, Html, Json, Sarif };

constexpr StringLiteral Help = R"(USAGE: onsoc-verify [options] FILE...

Proves that machine code keeps secrets out of DRAM. Reads ELF objects, archives,
executables, shared libraries and kernel modules for x86-64, AArch64, Arm,
Cortex-M and RV64.

What to check (by default, the functions that the files declare):
  --entry 'NAME(KIND, ...) [-> KIND] [irqs-off]'
                         This function. NAME is a symbol, a demangled name, a
                         glob or an address. Repeatable
  --policy FILE          The entries in FILE, or in a ready policy: bearssl,
                         libsodium, linux, mbedtls, nettle or openssl
  --header FILE          The annotated functions of a C header
  --header-flag=FLAG     Read it with this flag, such as -Iinclude. Repeatable
  --list                 Check nothing; print the functions as a policy to edit

What to follow (the files always see each other):
  --sysroot DIR          The libraries that they need, from this system's root
  --resolve SLOT=TARGET  Where an ifunc or a function pointer leads. Repeatable
  --closed-world[=initialised]
                         Take a pointer variable to hold only its first value
                         (unless initialised) or what code that names it stores
  --opaque=NAME,...      Do not follow these functions; treat them as imports

How to judge:
  --rule=timing          Also report a divide or square root of a secret
  --baseline FILE        Fail only on what this earlier JSON report lacks
  --allow=RULE[:FUNCTION],...
                         List these findings as waived, and judge without them
  --kernel               Check the interrupts rule too, as for Linux's code
  --effort=STEPS         Give up on a function after so many instructions
  --jobs=N               Use N threads (default: one for each core)

The report:
  --format=text|html|json|sarif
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
  &NAME                  The address of a function or a table
  public*{8: secret*}    Leads to a struct, with a pointer to secrets at offset 8

RULE is store, address, branch, timing, call, residue, interrupts or scratch.

Exit status: 0 all proved, 1 a leak, 3 something unknown, 2 a wrong call.

Example:
  onsoc-verify --entry 'seal(output*, public*, public, secret*)' libseal.so
)";

cl::list<std::string> Files(cl::Positional), EntryTexts("entry"),
    Policies("policy"), ResolutionTexts("resolve"), WaiverTexts("allow"),
    Headers("header"), HeaderFlags("header-flag"),
    Opaque("opaque", cl::CommaSeparated),
    ExtraRules("rule", cl::CommaSeparated);
cl::opt<std::string> Sysroot("sysroot"), BaselinePath("baseline"),
    ClosedWorld("closed-world", cl::ValueOptional);
cl::opt<bool> Kernel("kernel"), Annotate("annotate"), DumpState("dump-state"),
    Verbose("verbose"), List("list");
/// Has no effect, since every rule gives findings.
cl::opt<bool> Strict("strict");
/// Hides LLVM's own `-h`, which would take `-hmac.o` for a call for help.
cl::opt<bool> ShortHelp("h");
cl::opt<Format>
    ReportFormat("format", cl::init(Format::Text),
                 cl::values(clEnumValN(Format::Text, "text", ""),
                            clEnumValN(Format::Html, "html", ""),
                            clEnumValN(Format::Json, "json", ""),
                            clEnumValN(Format::Sarif, "sarif", "")));
cl::opt<uint64_t> Effort("effort", cl::init(AnalysisOptions::DefaultEffort));
cl::opt<unsigned> Jobs("jobs");

} // namespace

static int complain(const Twine &Message) {
  WithColor::error(errs(), "onsoc-verify") << printable(Message.str()) << '\n';
  return WrongCall;
}

/// IfEmpty says what it means if the text has no entry.
static Error addPolicy(Expected<std::unique_ptr<MemoryBuffer>> Text,
                       StringRef Name, StringRef IfEmpty, Policy &Into) {
  if (!Text)
    return failure(Name, Text.takeError());
  auto Size = [&] {
    return Into.Entries.size() + Into.Waivers.size() + Into.Resolutions.size() +
           Into.Opaque.size() + to_underlying(Into.Pointers);
  };
  const size_t Before = Size();
  if (Error E = parsePolicy((*Text)->getBuffer(), Name, Into))
    return E;
  return Size() == Before ? failure(Name + ": nothing to check: " + IfEmpty)
                          : Error::success();
}

static Expected<Policy> readPolicy() {
  Policy Wanted;
  Wanted.Opaque = Opaque;
  if (ClosedWorld.getNumOccurrences())
    if (Error E = parseWorld(ClosedWorld).moveInto(Wanted.Pointers))
      return E;
  const NamedKinds None;
  for (const std::string &Text : WaiverTexts) {
    Expected<std::vector<Waiver>> Waivers = parseWaivers(Text);
    if (!Waivers)
      return failure("--allow", Waivers.takeError());
    append_range(Wanted.Waivers, *Waivers);
  }
  for (const std::string &Text : EntryTexts)
    if (Error E =
            parseEntry(Text, &None).moveInto(Wanted.Entries.emplace_back()))
      return failure("--entry", std::move(E));
  for (const std::string &Text : ResolutionTexts)
    if (Error E =
            parseResolution(Text).moveInto(Wanted.Resolutions.emplace_back()))
      return failure("--resolve", std::move(E));
  for (const std::string &Name : Policies)
    if (Error E =
            addPolicy(openPolicy(Name), Name, "it has no entries", Wanted))
      return E;
  return Wanted;
}

/// The layout of a header's types depends on the target.
static Error readHeaders(ArrayRef<Input> Given, Policy &Into) {
  if (Headers.empty() || Given.empty())
    return Error::success();
  const Architecture Arch = Given.front().image().Arch;
  if (any_of(Given, [&](const Input &In) { return In.image().Arch != Arch; }))
    return failure("--header: the files are for more than one target");
  for (const std::string &Name : Headers) {
    const size_t Before = Into.Entries.size();
    if (Error E = addPolicy(translateHeader(Name, Arch, HeaderFlags), Name,
                            "it declares no annotated function", Into))
      return E;
    for (Entry &Each : drop_begin(Into.Entries, Before))
      Each.Origin = Name;
  }
  return Error::success();
}

static Expected<std::optional<Baseline>> readBaseline() {
  if (!BaselinePath.getNumOccurrences())
    return std::nullopt;
  auto File = errorOrToExpected(MemoryBuffer::getFileOrSTDIN(BaselinePath));
  Expected<std::string> Text =
      File ? decodeText((*File)->getBuffer()) : File.takeError();
  Expected<Baseline> Old = Text ? Baseline::parse(*Text) : Text.takeError();
  if (!Old)
    return failure("--baseline: " + BaselinePath, Old.takeError());
  return std::move(*Old);
}

static Expected<AuditOptions> optionsFor(const Policy &Wanted) {
  AuditOptions Options;
  Options.Analysis = {Kernel, Annotate || ReportFormat == Format::Html,
                      DumpState, Effort};
  for (const std::string &Name : ExtraRules)
    if (Name != nameOf(Rule::Timing))
      return failure("--rule: '" + Name +
                     "' is not an optional rule; the only one is timing");
  Options.Analysis.ChecksTiming = !ExtraRules.empty();
  Options.FromEntries = !Wanted.Entries.empty();
  Options.Waivers = Wanted.Waivers;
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

static Error finishOutput() {
  outs().flush();
  const std::error_code Problem = outs().error();
  outs().clear_error();
  return Problem ? failure("cannot write the report", errorCodeToError(Problem))
                 : Error::success();
}

static Error write(const RunReport &Report) {
  raw_fd_ostream &Out = outs();
  // This heeds --color, and otherwise asks whether it is a terminal.
  Out.enable_colors(WithColor::defaultAutoDetectFunction()(Out) &&
                    sys::Process::GetEnv("NO_COLOR").value_or("").empty());
  if (ReportFormat == Format::Text)
    writeText(Out, Report, Verbose);
  else if (ReportFormat == Format::Html)
    writeHtml(Out, Report, Verbose);
  else if (ReportFormat == Format::Json)
    writeJson(Out, Report);
  else
    writeSarif(Out, Report);
  return finishOutput();
}

static Expected<ExitStatus> list(const Inputs &Loaded) {
  // It exits with 0, which a gate must not take for a proof.
  if (!EntryTexts.empty() || !Policies.empty() || !Headers.empty() ||
      BaselinePath.getNumOccurrences() || ReportFormat != Format::Text)
    return failure("--list checks nothing, and takes no entries, baseline or "
                   "format");
  writeList(outs(), map_to_vector(Loaded.Given, [](const Input &Each) {
              return &Each.image();
            }));
  if (Error E = finishOutput())
    return E;
  return AllProved;
}

static Expected<RunReport> check(Inputs &Loaded, Policy &Wanted,
                                 ThreadPoolInterface &Threads) {
  if (Error E = readHeaders(Loaded.Given, Wanted))
    return E;
  for (const Resolution &Each : Wanted.Resolutions)
    if (Error E = applyResolution(Each, Loaded))
      return failure(Each.Origin, std::move(E));
  for (const std::string &Name : Wanted.Opaque)
    if (Error E = makeOpaque(Name, Loaded))
      return E;
  for (LinkedProgram &Each : Loaded.Programs)
    Each.Subject.Pointers = Wanted.Pointers;
  Expected<AuditOptions> Options = optionsFor(Wanted);
  if (!Options)
    return Options.takeError();
  Expected<Selection> Chosen = selectTasks(Loaded.Given, Wanted);
  if (!Chosen)
    return Chosen.takeError();
  RunReport Report{audit(Chosen->Tasks, *Options, Threads),
                   Loaded.EmptyArchives, Chosen->Absent};
  append_range(Report.Unchecked, Chosen->Unchecked);
  return Report;
}

static Expected<ExitStatus> run() {
  Expected<Policy> Wanted = readPolicy();
  if (!Wanted)
    return Wanted.takeError();
  Expected<std::optional<Baseline>> Old = readBaseline();
  if (!Old)
    return Old.takeError();
  if (Files.empty())
    return failure("no input files; see --help");
  // Freeing it would take a good part of a short run.
  Inputs &Loaded = *new Inputs;
  BuryPointer(&Loaded);
  if (Error E = Loaded.load(Files, Sysroot))
    return E;
  if (List)
    return list(Loaded);

  if (Error E = enlargeThreadStacks())
    return failure("cannot set up threads", std::move(E));
  DefaultThreadPool Threads(hardware_concurrency(Jobs));
  Expected<RunReport> Report = check(Loaded, *Wanted, Threads);
  if (!Report)
    return Report.takeError();
  if (const std::optional<Baseline> &Known = *Old)
    Known->apply(*Report);
  if (Error E = write(*Report))
    return E;
  Verdict Worst = Verdict::Proved;
  for (const FunctionReport &Each : Report->Functions)
    Worst = std::max(Worst, Each.news());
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
