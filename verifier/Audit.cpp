//===- Audit.cpp - Checks functions, and judges what is found -------------===//

#include "verifier/Audit.h"
#include "verifier/analysis/References.h"
#include "verifier/loader/Layout.h"
#include "verifier/report/Describer.h"
#include "verifier/report/Progress.h"

using namespace llvm;

namespace onsoc::verifier {

/// Holder is the function in which the rule is broken.
static bool isWaived(Rule Broken, StringRef Checked, StringRef Holder,
                     ArrayRef<Waiver> Waivers) {
  return any_of(Waivers, [&](const Waiver &Each) {
    return Each.Waives == Broken &&
           (Each.Function.empty() || Each.Function == Checked ||
            Each.Function == Holder);
  });
}

namespace {

/// What is worked out once for all the functions of a program.
struct ProgramFacts {
  explicit ProgramFacts(const Program &Subject);

  std::set<const LoadedFile *> KernelCode;
  /// About its on-chip globals.
  std::set<std::string> Assumptions, Unknowns;
  Describer Words;
};

} // namespace

ProgramFacts::ProgramFacts(const Program &Subject)
    : Words(Subject, isaFor(Subject.arch())) {
  for (const LoadedFile *Each : Subject.Files)
    if (Each->Notes.IsKernel || isLinuxKernelCode(*Each->Contents))
      KernelCode.insert(Each);
  for (const DeclaredGlobal &Each : Subject.Globals) {
    if (Each.Declared.Is != Kind::OnChipPointer)
      continue;
    const Image &File = Subject.fileAt(Each.Address);
    if (!File.isLinked() || isPlacedApart(File, Each.Address, Each.Size))
      Assumptions.insert("the linker script puts '" + Each.Name +
                         "' in on-chip memory");
    else
      Unknowns.insert("no linker script has put '" + Each.Name +
                      "' in on-chip memory");
  }
}

static void addRecordTrust(const Task &Checked, Describer &Words,
                           FunctionReport &Report) {
  const auto &Trust = Checked.In->File->Notes.Trust;
  const auto Found = Trust.find(Checked.Start);
  if (Found == Trust.end())
    return;
  const uint64_t Start = Checked.In->image().withoutThumbBit(Checked.Start);
  for (const std::string &Reason : Found->second.Doubts)
    Report.Unknowns.push_back(
        {Words.describe(Position{Start, Start != Checked.Start}), Reason});
  append_range(Report.Assumptions, Found->second.Assumptions);
}

static FunctionReport judge(const Task &Checked, Outcome &Result,
                            ProgramFacts &Facts, const AuditOptions &Options) {
  const Image &File = Checked.In->image();
  Describer &Words = Facts.Words;
  FunctionReport Report;
  Report.Name = Checked.Declared.Name;
  Report.Label = Checked.Label;
  Report.File = File.name().str();

  sort(Result.Violations, [](const Violation &A, const Violation &B) {
    return std::pair(A.Broken, A.At.Address) <
           std::pair(B.Broken, B.At.Address);
  });
  for (const Violation &Each : Result.Violations) {
    Finding Found = Words.describe(Each);
    (isWaived(Found.Broken, Report.Name, Found.At->Function, Options.Waivers)
         ? Report.Waived
         : Report.Findings)
        .push_back(std::move(Found));
  }
  for (const auto &[Start, Recorded] : make_range(
           Checked.In->File->Notes.RecordedWaivers.equal_range(Checked.Start)))
    if (any_of(Report.Findings, [Recorded = Recorded](const Finding &Each) {
          return Each.Broken ==
                 (Recorded == Rule::WipedStore ? Rule::Store : Recorded);
        }))
      Report.UnusedWaivers.push_back(Recorded);

  for (const Gap &Each : Result.Gaps)
    Report.Unknowns.push_back({Words.describe(Each.At), Each.Reason});
  for (const Doubt &Each : Result.Doubts)
    if (Report.Findings.empty())
      Report.Unknowns.push_back({Words.describe(Each.At), Each.Reason});
    else if (!Each.Guess.empty())
      Result.Assumptions.insert(Each.Guess);
  const uint64_t Start = File.withoutThumbBit(Checked.Start);
  for (const std::string &Reason : Facts.Unknowns)
    Report.Unknowns.push_back(
        {Words.describe({Start, DecodeMode(Start != Checked.Start)}), Reason});
  Result.Assumptions.insert(Facts.Assumptions.begin(), Facts.Assumptions.end());
  Report.Assumptions.assign(Result.Assumptions.begin(),
                            Result.Assumptions.end());
  addRecordTrust(Checked, Words, Report);
  Report.Listing = Words.listingOf(Result);
  return Report;
}

/// Only a checked function can be seen to have interrupts off when it calls.
/// The arrays are about one file.
static void checkCallers(ArrayRef<Task> Tasks, ArrayRef<SeenCalls> CallSites,
                         MutableArrayRef<FunctionReport> Reports) {
  const Input &In = *Tasks.front().In;
  const Image &File = In.image();
  std::set<uint64_t> Guarded, Checked;
  std::map<uint64_t, uint64_t> SourcesOfOpeners;
  for (auto [Each, Sites] : zip_equal(Tasks, CallSites)) {
    if (Each.Declared.InterruptsOff)
      Guarded.insert(Each.Start);
    // A helper that it calls could also be called by others.
    for (const uint64_t Site : Sites.Calls)
      if (const Symbol *Holder = File.symbolAt(Site);
          Holder && Holder->Address == File.withoutThumbBit(Each.Start))
        Checked.insert(Site);
    // So a routine that asks for a seal key is held to the key's own rule.
    for (const auto &[Site, Asks] : Sites.KeyCalls) {
      Checked.insert(Site.Address);
      SourcesOfOpeners.emplace(Asks.Opener, Asks.Source);
    }
  }
  if (Guarded.empty() || !File.isLinked())
    return;

  Isa &Target = isaFor(File.Arch);
  auto Uses = findUses(*In.File, Target, Guarded);
  for (const auto &[Opener, Source] : SourcesOfOpeners)
    if (Guarded.count(Source))
      for (const auto &[Start, Use] : findUses(*In.File, Target, {Opener}))
        Uses.emplace(Source, Use);
  Describer Words(In.Home->Subject, Target);
  for (auto [Each, Report] : zip_equal(Tasks, Reports))
    for (const auto &[Start, Use] : make_range(Uses.equal_range(Each.Start))) {
      const Symbol *Holder = File.symbolAt(Use.From);
      const bool IsOwn =
          Holder && Holder->Address == File.withoutThumbBit(Start);
      if (Use.IsCall && (IsOwn || Checked.count(Use.From)))
        continue;
      const DecodeMode Mode = File.withThumbBit(Use.From) != Use.From;
      Report.Unknowns.push_back(
          {Words.describe({Use.From, Mode}),
           Use.IsCall ? "it needs interrupts off, and is called by a function "
                        "that is not checked"
                      : "it needs interrupts off, and its address is taken or "
                        "exported"});
    }
}

std::vector<FunctionReport> audit(ArrayRef<Task> Tasks,
                                  const AuditOptions &Options,
                                  ThreadPoolInterface &Threads) {
  std::map<const LinkedProgram *, ProgramFacts> Programs;
  for (const Task &Each : Tasks)
    Programs.try_emplace(Each.In->Home, Each.In->Home->Subject);

  std::vector<std::promise<Outcome>> Results(Tasks.size());
  Progress Checking("checking function", Tasks.size());
  for (size_t I = 0; I < Tasks.size(); ++I)
    Threads.async([&, I] {
      const Task &Each = Tasks[I];
      AnalysisOptions Analysis = Options.Analysis;
      LinkedProgram &Home = *Each.In->Home;
      Analysis.Kernel |= Programs.at(&Home).KernelCode.count(Each.In->File);
      Analysis.IsEntry = Options.FromEntries;
      Analysis.AllowsWipedStores =
          isWaived(Rule::WipedStore, Each.Declared.Name, "", Options.Waivers);
      Results[I].set_value(analyse(Home.Code, Home.Finder,
                                   isaFor(Home.Subject.arch()), Each.Start,
                                   Each.Declared, Analysis));
      Checking.finishOne();
    });

  // On one thread, so that each file's debug information is parsed once.
  std::vector<FunctionReport> Reports;
  std::vector<SeenCalls> CallSites;
  for (auto [Each, Promised] : zip_equal(Tasks, Results)) {
    Outcome Result = Promised.get_future().get();
    Reports.push_back(judge(Each, Result, Programs.at(Each.In->Home), Options));
    CallSites.push_back(std::move(Result.CallSites));
  }
  Threads.wait();
  if (Options.FromEntries)
    return Reports;

  for (size_t First = 0, Count = 0; First < Tasks.size(); First += Count) {
    Count = Tasks.drop_front(First)
                .take_while([&](const Task &Each) {
                  return Each.In == Tasks[First].In;
                })
                .size();
    checkCallers(Tasks.slice(First, Count),
                 ArrayRef(CallSites).slice(First, Count),
                 MutableArrayRef(Reports).slice(First, Count));
  }
  return Reports;
}

} // namespace onsoc::verifier
