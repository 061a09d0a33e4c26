//===- Analysis.cpp - Checks one function ---------------------------------===//

#include "verifier/analysis/Analysis.h"
#include "abi/Seal.h"
#include "verifier/analysis/check/Checker.h"
#include "verifier/analysis/solver/Solver.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace onsoc::verifier {

namespace {

enum class Strategy : uint8_t {
  /// Widens every loop at once, and stops at the first problem. Most code that
  /// can be proved at all is proved so.
  Quick,
  /// Unrolls short loops and guesses, to find all that is wrong and no more.
  Guessing,
  /// Unrolls, and does not guess.
  Thorough,
  /// The same, but for loops of unknown length that write an output. Each of
  /// their rounds would add a path to tell the stores apart on.
  KeepingOutputLoops,
};

class Attempt {
public:
  Attempt(FileCode &Code, Isa &Target, MachineOptions Options, Strategy How)
      : How(How), Events([this](const Event &Next) { Judge.check(Next); },
                         /*IsHasty=*/How == Strategy::Quick),
        M(Code, Target, Options, Events), Judge(M) {}

  Outcome run(uint64_t Start, const Signature &Declared,
              const AnalysisOptions &Options);

private:
  Strategy How;
  Trace Events;
  Machine M;
  Checker Judge;
};

} // namespace

Outcome Attempt::run(uint64_t Start, const Signature &Declared,
                     const AnalysisOptions &Options) {
  using Snapshots = SolverOptions::Snapshots;
  auto IsSettled = [&] {
    return How == Strategy::Quick && Judge.Result.hasProblems();
  };
  Solver Fixpoint(M,
                  {Options.Effort, How != Strategy::Quick,
                   Options.States    ? Snapshots::States
                   : Options.Listing ? Snapshots::Secrets
                                     : Snapshots::None,
                   How == Strategy::KeepingOutputLoops},
                  IsSettled);
  Fixpoint.solve(Start, Declared);
  if (const std::optional<Event> &Limit = Fixpoint.exhaustion())
    Judge.check(*Limit);
  if (!IsSettled())
    Judge.finish(Options.Effort);
  if (!M.Options.IsCompiled)
    Judge.checkSecretsAreUsed();
  Judge.Result.StoresInUndeclared = M.HasStoredInUndeclared;
  return std::move(Judge.Result);
}

/// Whether the file's own record of a function has all that an entry declares.
static bool isRecorded(const Signature &Entry, const Annotations &Notes,
                       uint64_t Start) {
  const auto Record = Notes.Functions.find(Start);
  auto IsSame = [](const PlacedParameter &A, const PlacedParameter &B) {
    auto Place = [](const PlacedParameter &Of) {
      return Of.Registers.empty() ? ~Of.Stack.front().Begin
                                  : int64_t(Of.Registers.front().Offset);
    };
    return A.Declared.Is == B.Declared.Is && Place(A) == Place(B);
  };
  auto Annotated = [](const Signature &Of) {
    return make_filter_range(Of.Arguments, [](const PlacedParameter &Each) {
      return Each.Declared.Is != Kind::Public &&
             !(Each.Registers.empty() && Each.Stack.empty());
    });
  };
  return Record != Notes.Functions.end() &&
         llvm::equal(Annotated(Entry), Annotated(Record->second), IsSame);
}

/// A vaguer analysis may have only a doubt where another had a finding.
static void addOtherRules(const Outcome &From, Outcome &To) {
  const auto Known =
      map_to_vector(To.Violations, std::mem_fn(&Violation::Broken));
  copy_if(From.Violations, std::back_inserter(To.Violations),
          [&](const Violation &Each) {
            return Each.Broken != Rule::WipedStore &&
                   !is_contained(Known, Each.Broken);
          });
}

static Outcome tryStrategies(FileCode &Code, TargetFinder &Finder, Isa &Target,
                             uint64_t Start, const Signature &Declared,
                             const AnalysisOptions &Options,
                             bool GivesSealKey) {
  const Annotations &Notes = Code.Subject.notesAt(Start);
  MachineOptions Setting;
  Setting.Finder = &Finder;
  Setting.ChecksTiming = Options.ChecksTiming;
  Setting.Kernel = Options.Kernel;
  Setting.GivesSealKey = GivesSealKey;
  Setting.AllowsWipedStores = Options.AllowsWipedStores;
  Setting.IsWipedWrapper =
      any_of(make_range(Notes.RecordedWaivers.equal_range(Start)),
             [](const auto &Each) { return Each.second == Rule::WipedStore; });
  Setting.WatchesRegisters =
      Options.Kernel || Options.Listing || Options.States;
  Setting.IsCompiled = !Options.IsEntry || isRecorded(Declared, Notes, Start);
  auto Try = [&](Strategy How) {
    Setting.MayGuess = How == Strategy::Guessing;
    return Attempt(Code, Target, Setting, How).run(Start, Declared, Options);
  };

  Outcome Found = Try(Strategy::Quick);
  if (!Found.hasProblems())
    return Found;
  Found = Try(Strategy::Guessing);
  // If that store is waived, the memory's address matters as a secret's does.
  if (Found.StoresInUndeclared && !Setting.IsCompiled && Found.Gaps.empty() &&
      Found.Doubts.empty()) {
    Setting.WatchesUndeclared = true;
    const Outcome Unwatched = std::exchange(Found, Try(Strategy::Guessing));
    addOtherRules(Unwatched, Found);
  }
  auto IsAboutOutputs = [](const Violation &Each) {
    return Each.Broken == Rule::Scratch || Each.Broken == Rule::WipedStore;
  };
  if (Found.hasProblems() && all_of(Found.Violations, IsAboutOutputs))
    if (Outcome Sound = Try(Found.breaksARule() ? Strategy::KeepingOutputLoops
                                                : Strategy::Thorough);
        !Sound.hasProblems())
      return Sound;
  return Found;
}

/// Why the function at Start must not give a seal key, if there is a reason.
static std::optional<std::string> faultOfKeySource(FileCode &Code,
                                                   TargetFinder &Finder,
                                                   Isa &Target, uint64_t Start,
                                                   AnalysisOptions Options) {
  const auto &Records = Code.Subject.notesAt(Start).Functions;
  const auto Record = Records.find(Start);
  if (Record == Records.end())
    return "it is not annotated";
  Options.IsEntry = Options.AllowsWipedStores = false;
  const Outcome Found =
      tryStrategies(Code, Finder, Target, Start, Record->second, Options,
                    /*GivesSealKey=*/true);
  if (!Found.hasProblems())
    return std::nullopt;
  return Found.Gaps.empty() ? "it is not proved" : Found.Gaps.front().Reason;
}

Outcome analyse(FileCode &Code, TargetFinder &Finder, Isa &Target,
                uint64_t Start, const Signature &Declared,
                const AnalysisOptions &Options) {
  Outcome Found = tryStrategies(Code, Finder, Target, Start, Declared, Options,
                                /*GivesSealKey=*/false);
  for (const auto &[Site, Asks] : Found.CallSites.KeyCalls) {
    const Import *Imported = Code.Subject.importAt(Asks.Source);
    const ArrayRef<uint64_t> Definitions =
        Imported ? Code.Subject.definitionsOf(*Imported) : Asks.Source;
    if (Definitions.empty())
      Found.Assumptions.insert(
          ("'" + abi::SealKeyFunction + "' does nothing else").str());
    for (const uint64_t Source : Definitions)
      if (const auto Fault =
              faultOfKeySource(Code, Finder, Target, Source, Options))
        Found.Gaps.push_back({Site, ("'" + abi::SealKeyFunction +
                                     "' cannot give a seal key: " + *Fault)
                                        .str()});
  }
  return Found;
}

} // namespace onsoc::verifier
