//===- Sarif.cpp - The report as SARIF 2.1.0 ------------------------------===//

#include "verifier/Support.h"
#include "verifier/report/Report.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace onsoc::verifier {

using json::Array;
using json::Object;

/// What could not be analysed is reported as if it broke one more rule.
static constexpr StringLiteral UnknownRule = "unknown";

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

static Object location(const FunctionReport &Report, const Site &At) {
  Object Physical{
      {"artifactLocation", artifact(At.Source ? At.Source.File : Report.File)},
      {"address", Object{{"absoluteAddress", At.Address}}}};
  if (At.Source) {
    Object Region{{"startLine", At.Source.Line}};
    if (At.Source.Column)
      Region["startColumn"] = At.Source.Column;
    Physical["region"] = std::move(Region);
  }
  return Object{
      {"physicalLocation", std::move(Physical)},
      {"logicalLocations",
       logicalLocations(At.Function.empty() ? Report.Name : At.Function)},
      {"message", message(At.Instruction)}};
}

static Object result(const FunctionReport &Report, const Finding &Found) {
  std::string Text = "In " + Report.Name + ", " +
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
      {"level", "error"},
      {"message", message(Text)},
      {"analysisTarget", artifact(Report.File)},
      {"locations", Array{location(Report, *Found.At)}},
      {"codeFlows",
       Array{Object{
           {"threadFlows", Array{Object{{"locations", std::move(Flow)}}}}}}},
      {"properties", Object{{"registers", Array(Found.Registers)}}}};
}

static void writeResults(json::OStream &Json, const FunctionReport &Report) {
  for (const Finding &Each : Report.Findings)
    Json.value(result(Report, Each));
  for (const Finding &Each : Report.Waived) {
    Object Waived = result(Report, Each);
    Waived["suppressions"] =
        Array{Object{{"kind", "external"}, {"justification", "--allow"}}};
    Json.value(std::move(Waived));
  }
  for (const Unknown &Each : Report.Unknowns)
    Json.value(Object{
        {"ruleId", UnknownRule},
        {"level", "error"},
        {"message", message("In " + Report.Name + ", " + Each.Reason + ".")},
        {"locations", Array{location(Report, *Each.At)}}});
}

/// A proof is no result, or a gate that counts results would never open.
static Object verdictOf(const FunctionReport &Report) {
  return Object{
      {"name", printable(Report.Name)},
      {"file", printable(Report.File)},
      {"verdict", nameOf(Report.verdict())},
      {"assumptions", Array(map_range(Report.Assumptions, printable))}};
}

static Object tool() {
  Array Rules;
  auto Add = [&](StringRef Id, StringRef Meaning) {
    Rules.push_back(Object{{"id", Id}, {"shortDescription", message(Meaning)}});
  };
  for (const Rule Each : AllRules)
    Add(nameOf(Each), meaningOf(Each));
  Add(UnknownRule, "something could not be analysed");
  return Object{{"driver", Object{{"name", "onsoc-verify"},
                                  {"version", ONSOC_VERSION},
                                  {"rules", std::move(Rules)}}}};
}

void writeSarif(raw_ostream &Out, const RunReport &Run) {
  json::OStream Json(Out);
  auto WriteRun = [&] {
    Json.attribute("tool", tool());
    Json.attributeArray("results", [&] {
      for (const FunctionReport &Each : Run.Functions)
        writeResults(Json, Each);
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
