//===- Json.cpp - The report for programs ---------------------------------===//

#include "llvm/Support/JSON.h"
#include "verifier/Support.h"
#include "verifier/report/Wording.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace onsoc::verifier {

static void writeText(json::OStream &Json, StringRef Key, StringRef Text) {
  Json.attribute(Key, asInJson(Text));
}

static void writeSite(json::OStream &Json, const Site &At) {
  Json.attribute("address", At.Address);
  writeText(Json, "instruction", At.Instruction);
  writeText(Json, "file", At.File);
  writeText(Json, "section", At.Section);
  if (!At.Function.empty())
    writeText(Json, "function", At.Function);
  if (At.Source)
    writeText(Json, "source", At.Source.str());
  else
    Json.attribute("source", nullptr);
}

static void writeSites(json::OStream &Json, StringRef Key,
                       ArrayRef<SiteRef> Sites) {
  Json.attributeArray(Key, [&] {
    for (const SiteRef &Each : Sites)
      Json.object([&] { writeSite(Json, *Each); });
  });
}

static void writeFindings(json::OStream &Json, StringRef Key,
                          ArrayRef<Finding> Findings) {
  Json.attributeArray(Key, [&] {
    for (const Finding &Each : Findings)
      Json.object([&] {
        Json.attribute("rule", nameOf(Each.Broken));
        writeSite(Json, *Each.At);
        Json.attribute("registers", json::Array(Each.Registers));
        writeText(Json, "origin", Each.Origin);
        writeSites(Json, "path", Each.Path);
        writeSites(Json, "callers", Each.Callers);
        if (Each.IsKnown)
          Json.attribute("known", true);
      });
  });
}

static void writeListing(json::OStream &Json, ArrayRef<ListingLine> Listing) {
  Json.attributeArray("listing", [&] {
    for (const ListingLine &Line : Listing)
      Json.object([&] {
        writeSite(Json, *Line.At);
        Json.attribute("secrets", json::Array(Line.Secrets));
        if (Line.States.empty())
          return;
        Json.attributeArray("states", [&] {
          for (const StringRef State : Line.States)
            Json.value(json::Array(
                map_to_vector(split(State.rtrim(), '\n'), printable)));
        });
      });
  });
}

static void writeFunction(json::OStream &Json, const FunctionReport &Report) {
  writeText(Json, "name", Report.Name);
  if (!Report.Label.empty())
    writeText(Json, "label", Report.Label);
  writeText(Json, "file", Report.File);
  Json.attribute("verdict", nameOf(Report.verdict()));
  writeFindings(Json, "findings", Report.Findings);
  // Version 1 of the format has this list, though no rule only warns.
  Json.attributeArray("warnings", [] {});
  writeFindings(Json, "waived", Report.Waived);
  Json.attributeArray("unknown", [&] {
    for (const Unknown &Each : Report.Unknowns)
      Json.object([&] {
        writeText(Json, "reason", Each.Reason);
        writeSite(Json, *Each.At);
        if (Each.IsKnown)
          Json.attribute("known", true);
      });
  });
  Json.attributeArray("assumptions", [&] {
    for (const std::string &Each : Report.Assumptions)
      Json.value(printable(Each));
  });
  if (!Report.Listing.empty())
    writeListing(Json, Report.Listing);
}

void writeJson(raw_ostream &Out, const RunReport &Run) {
  json::OStream Json(Out);
  Json.object([&] {
    Json.attribute("version", 1);
    Json.attributeArray("functions", [&] {
      for (const FunctionReport &Each : Run.Functions)
        Json.object([&] { writeFunction(Json, Each); });
    });
    Json.attribute("unchecked",
                   json::Array(map_range(Run.Unchecked, printable)));
    if (!Run.Absent.empty())
      Json.attribute("absent", json::Array(map_range(Run.Absent, printable)));
  });
  Out << '\n';
}

} // namespace onsoc::verifier
