//===- Sarif.cpp - The report as SARIF 2.1.0 ------------------------------===//

#include "verifier/Support.h"
#include "verifier/report/Baseline.h"
#include "verifier/report/Wording.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include <map>

using namespace llvm;

namespace onsoc::verifier {

using json::Array;
using json::Object;

/// What could not be analysed is reported as if it broke one more rule.
static constexpr StringLiteral UnknownRule = "unknown";
/// GitHub rejects a run that has more.
static constexpr size_t MaxResults = 25'000;

/// In a message, brackets make a link and braces a placeholder.
static Object message(const Twine &Text) {
  std::string Escaped;
  for (const char Character : printable(Text.str())) {
    if (StringRef("[]\\").contains(Character))
      Escaped += '\\';
    if (StringRef("{}").contains(Character))
      Escaped += Character;
    Escaped += Character;
  }
  return Object{{"text", std::move(Escaped)}};
}

/// From the working directory, which in CI is the repository's root, if the
/// file lies under it.
static std::optional<std::string> withinRepository(StringRef Path) {
  static const std::string Root = [] {
    SmallString<128> Here, Real;
    std::ignore = sys::fs::current_path(Here);
    std::ignore = sys::fs::real_path(Here, Real);
    return Real.str().rtrim('/').str() + "/";
  }();
  SmallString<128> Real;
  if (sys::fs::real_path(Path, Real)) {
    Real = Path;
    sys::path::remove_dots(Real, /*remove_dot_dot=*/true);
  }
  StringRef Rest = Real;
  return Rest.consume_front(Root) ? std::optional(Rest.str()) : std::nullopt;
}

static Object artifact(StringRef Path) {
  std::string Uri = Path.starts_with("/") ? "file://" : "";
  for (const char Character : Path)
    if (isAlnum(Character) || StringRef("/-._~").contains(Character))
      Uri += Character;
    else
      Uri += "%" + toHex(StringRef(&Character, 1));
  return Object{{"uri", std::move(Uri)}};
}

static Array logicalLocations(StringRef Function) {
  return Array{Object{{"name", printable(Function)}, {"kind", "function"}}};
}

namespace {

/// A finding or an unknown.
struct Result {
  /// The most serious is the least.
  auto rank() const {
    return std::tuple(Found ? Found->IsKnown : Gap->IsKnown, !Found,
                      Found ? Found->Broken : Rule(), Of, Found, Gap);
  }

  const FunctionReport *Of;
  const Finding *Found;
  const Unknown *Gap;
};

class ResultWriter {
public:
  explicit ResultWriter(bool HasBaseline) : HasBaseline(HasBaseline) {}

  Object describe(const Result &Next);

private:
  Object location(const FunctionReport &Report, const Site &At);
  Object describe(const FunctionReport &Report, const Finding &Found);

  const bool HasBaseline;
  std::map<std::string, std::string> Paths;
  /// How often each fingerprint has been used.
  std::map<std::string, unsigned> Uses;
};

} // namespace

Object ResultWriter::location(const FunctionReport &Report, const Site &At) {
  const auto [Path, IsNew] =
      Paths.try_emplace(At.Source ? At.Source.Path : At.File.str());
  if (IsNew)
    Path->second = withinRepository(Path->first)
                       .value_or(At.Source ? At.Source.File : At.File.str());
  // GitHub wants a whole region, even in a binary.
  const unsigned Line = std::max(At.Source.Line, 1U),
                 Column = std::max(At.Source.Column, 1U);
  return Object{
      {"physicalLocation",
       Object{{"artifactLocation", artifact(Path->second)},
              {"address", Object{{"absoluteAddress", At.Address}}},
              {"region", Object{{"startLine", Line},
                                {"startColumn", Column},
                                {"endLine", Line},
                                {"endColumn", Column + 1}}}}},
      {"logicalLocations",
       logicalLocations(At.Function.empty() ? Report.Name : At.Function)},
      {"message", message(At.Instruction)}};
}

Object ResultWriter::describe(const FunctionReport &Report,
                              const Finding &Found) {
  std::string Text = "In " + titleOf(Report) + ", " +
                     meaningOf(Found.Broken).str() + ": " +
                     Found.At->Instruction + ".";
  if (!Found.Origin.empty())
    Text += " It comes from " + Found.Origin + ".";
  Array Flow;
  for (const SiteRef &Each : Found.Path)
    Flow.push_back(Object{{"location", location(Report, *Each)}});
  Flow.push_back(Object{{"location", location(Report, *Found.At)}});
  return Object{
      {"ruleId", nameOf(Found.Broken)},
      {"message", message(Text)},
      {"analysisTarget", artifact(Report.File)},
      {"locations", Array{location(Report, *Found.At)}},
      {"codeFlows",
       Array{Object{
           {"threadFlows", Array{Object{{"locations", std::move(Flow)}}}}}}},
      {"properties", Object{{"registers", Array(Found.Registers)}}}};
}

Object ResultWriter::describe(const Result &Next) {
  const FunctionReport &Report = *Next.Of;
  Object Described =
      Next.Found
          ? describe(Report, *Next.Found)
          : Object{{"ruleId", UnknownRule},
                   {"message", message("In " + titleOf(Report) + ", " +
                                       Next.Gap->Reason + ".")},
                   {"locations", Array{location(Report, *Next.Gap->At)}}};
  const bool IsKnown = std::get<0>(Next.rank());
  Described["level"] = IsKnown ? "note" : "error";
  if (HasBaseline)
    Described["baselineState"] = IsKnown ? "unchanged" : "new";
  const std::string Fingerprint =
      titleOf(Report) + '\n' +
      (Next.Found ? fingerprintOf(*Next.Found) : fingerprintOf(*Next.Gap));
  Described["partialFingerprints"] =
      Object{{"onsoc/v1", utohexstr(xxh3_64bits(Fingerprint), true, 16) + ":" +
                              utostr(++Uses[Fingerprint])}};
  return Described;
}

/// What is waived is left out, since GitHub ignores suppressions.
static std::vector<Result> resultsOf(const RunReport &Run) {
  std::vector<Result> Results;
  for (const FunctionReport &Report : Run.Functions) {
    for (const Finding &Each : Report.Findings)
      Results.push_back({&Report, &Each, nullptr});
    for (const Unknown &Each : Report.Unknowns)
      Results.push_back({&Report, nullptr, &Each});
  }
  if (Results.size() > MaxResults)
    sort(Results,
         [](const Result &A, const Result &B) { return A.rank() < B.rank(); });
  return Results;
}

static Object invocation(size_t Results) {
  Array Notes;
  if (Results > MaxResults)
    Notes.push_back(
        Object{{"level", "warning"},
               {"message",
                message("Only the " + Twine(MaxResults) + " most serious of " +
                        Twine(Results) + " results are listed.")}});
  return Object{{"executionSuccessful", true},
                {"toolExecutionNotifications", std::move(Notes)}};
}

/// A proof is no result, or a gate that counts results would never open.
static Object verdictOf(const FunctionReport &Report) {
  return Object{
      {"name", printable(Report.Name)},
      {"file", printable(Report.File)},
      {"verdict", nameOf(Report.verdict())},
      {"waived", Report.Waived.size()},
      {"assumptions", Array(map_range(Report.Assumptions, printable))}};
}

static Object tool() {
  Array Rules;
  auto Add = [&](StringRef Id, StringRef Meaning, StringRef Advice) {
    const std::string Sentence =
        Meaning.take_front().upper() + Meaning.drop_front().str() + ".";
    Rules.push_back(
        Object{{"id", Id},
               {"shortDescription", message(Sentence)},
               {"fullDescription", message(Sentence + " " + Advice)},
               {"help", message(Advice)},
               {"defaultConfiguration", Object{{"level", "error"}}},
               {"properties", Object{{"tags", Array{"security"}}}}});
  };
  for (const Rule Each : AllRules)
    Add(nameOf(Each), meaningOf(Each), adviceOn(Each));
  Add(UnknownRule, "something could not be analysed",
      "The function is not proved, and may leak beyond this place. Give the "
      "verifier the missing file, or say where the pointer leads.");
  return Object{{"driver", Object{{"name", "onsoc-verify"},
                                  {"version", ONSOC_VERSION},
                                  {"rules", std::move(Rules)}}}};
}

void writeSarif(raw_ostream &Out, const RunReport &Run) {
  json::OStream Json(Out);
  auto WriteRun = [&] {
    Json.attribute("tool", tool());
    const std::vector<Result> Results = resultsOf(Run);
    Json.attribute("invocations", Array{invocation(Results.size())});
    Json.attributeArray("results", [&] {
      ResultWriter Writer(Run.HasBaseline);
      for (const Result &Each : ArrayRef(Results).take_front(MaxResults))
        Json.value(Writer.describe(Each));
    });
    Array Verdicts;
    for (const FunctionReport &Each : Run.Functions)
      Verdicts.push_back(verdictOf(Each));
    Json.attribute(
        "properties",
        Object{{"functions", std::move(Verdicts)},
               {"unchecked", Array(map_range(Run.Unchecked, printable))}});
  };
  Json.object([&] {
    Json.attribute("$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/"
                              "errata01/os/schemas/sarif-schema-2.1.0.json");
    Json.attribute("version", "2.1.0");
    Json.attributeArray("runs", [&] { Json.object(WriteRun); });
  });
  Out << '\n';
}

} // namespace onsoc::verifier
