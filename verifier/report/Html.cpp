//===- Html.cpp - The report as one page ----------------------------------===//
//
// It has no script and loads nothing, and its policy forbids both. All text
// goes through Text, which escapes it.
//
//===----------------------------------------------------------------------===//

#include "verifier/Support.h"
#include "verifier/report/Wording.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace onsoc::verifier {

/// How much a folded report shows: of each rule, of a listing before it is cut
/// to the places that are named, and around each of those.
static constexpr size_t MaxGroups = 24, MaxListing = 1000, Context = 4;

static constexpr StringLiteral Head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>onsoc-verify</title>
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; margin: 1.5em auto; max-width: 78em; padding: 0 1em; }
h1 { font-size: 1.4em; }
h2 { border-top: 1px solid #8886; font-size: 1.15em; margin-top: 1.5em; padding-top: .8em; }
h3 { font-size: 1em; margin-bottom: .3em; }
h2, td, li, summary { overflow-wrap: anywhere; }
table { border-collapse: collapse; }
th, td { padding: 0 1.2em 0 0; text-align: left; vertical-align: top; }
summary { cursor: pointer; }
ol, ul { margin: .2em 0; }
a { color: inherit; }
code, .listing { font: 13px/1.45 ui-monospace, monospace; }
.listing { width: 100%; }
.listing th { padding-top: .8em; }
.listing td:first-child { text-align: right; white-space: nowrap; width: 7em; }
.leaks { color: light-dark(#b3261e, #ff8a80); }
.unknown { color: light-dark(#8a5a00, #ffd54f); }
.proved { color: light-dark(#1b6e2d, #81c995); }
.secret { color: light-dark(#7b1fa2, #e1a6f5); }
.quiet { color: light-dark(#5f6368, #a8adb3); font-weight: normal; }
.broken { background: #ff00001c; }
tr:target { outline: 2px solid Highlight; }
</style>
)";

namespace {

struct Text {
  explicit Text(const Twine &Raw) : Shown(printable(Raw.str())) {}

  std::string Shown;
};

raw_ostream &operator<<(raw_ostream &Out, const Text &Of) {
  printHTMLEscaped(Of.Shown, Out);
  return Out;
}

/// Writes the part about one function.
class Chapter {
public:
  Chapter(raw_ostream &Out, const FunctionReport &Report, size_t Number,
          bool Verbose)
      : Out(Out), Report(Report), Number(Number), Verbose(Verbose) {
    for (auto [Index, Line] : enumerate(Report.Listing))
      Lines[Line.At.get()] = Index;
  }

  void write();

private:
  void writeSite(const Site &At);
  void writeGroup(const Group &Alike, bool IsOpen);
  void writeRule(const RuleGroups &Of, StringRef Prefix);
  void writeLine(size_t Index, const Site *Previous);
  void writeListing();

  raw_ostream &Out;
  const FunctionReport &Report;
  const size_t Number;
  const bool Verbose;
  DenseMap<const Site *, size_t> Lines;
  /// The lines near a place that is linked to.
  DenseSet<size_t> Wanted;
};

} // namespace

void Chapter::writeSite(const Site &At) {
  const Text Place(placeOf(At, Report.File));
  Out << "<code>";
  if (const auto Line = Lines.find(&At); Line != Lines.end()) {
    const size_t Index = Line->second;
    Wanted.insert_range(
        seq(Index - std::min(Index, Context), Index + Context + 1));
    Out << "<a href=\"#f" << Number << '-' << Index << "\">" << Place << "</a>";
  } else {
    Out << Place;
  }
  Out << ": " << Text(At.Instruction) << "</code>";
}

void Chapter::writeGroup(const Group &Alike, bool IsOpen) {
  const Finding &First = *Alike.front();
  Out << (IsOpen ? "<details open>" : "<details>") << "<summary>";
  writeSite(*First.At);
  Out << " <code class=\"secret\">" << Text(join(First.Registers, " "))
      << "</code>";
  if (Alike.size() > 1)
    Out << " <span class=\"quiet\">and " << Alike.size() - 1
        << " more like it</span>";
  Out << "</summary><ul>";
  if (!First.Origin.empty())
    Out << "<li>from " << Text(First.Origin);
  for (auto [Index, Through] : enumerate(First.Path)) {
    Out << "<li>through ";
    writeSite(*Through);
    if (Index == 0 && First.Omitted)
      Out << "<li class=\"quiet\">" << counted(First.Omitted, "more step");
  }
  for (const SiteRef &Caller : First.Callers) {
    Out << "<li>called at ";
    writeSite(*Caller);
  }
  Out << "</ul></details>\n";
}

void Chapter::writeRule(const RuleGroups &Of, StringRef Prefix) {
  Out << "<h3><span class=\"" << (Prefix.empty() ? "leaks" : "quiet") << "\">"
      << Prefix << nameOf(Of.Broken) << "</span>: " << meaningOf(Of.Broken)
      << " (" << counted(Of.Count, "instruction") << ")</h3>\n";
  if (!Prefix.empty() && !Verbose)
    return;
  size_t Left = Of.Count;
  for (const Group &Alike :
       ArrayRef(Of.Groups).take_front(Verbose ? Of.Groups.size() : MaxGroups)) {
    writeGroup(Alike, /*IsOpen=*/Left == Of.Count);
    Left -= Alike.size();
  }
  if (Left)
    Out << "<p class=\"quiet\">and " << Left
        << " more elsewhere; --verbose shows them all</p>\n";
}

void Chapter::writeLine(size_t Index, const Site *Previous) {
  const ListingLine &Line = Report.Listing[Index];
  const Site &At = *Line.At;
  if (!Previous || Previous->Function != At.Function ||
      Previous->File != At.File)
    Out << "<tr><th colspan=\"4\">" << Text(placeOf(At, Report.File)) << '\n';
  else if (At.Source && Previous->Source.Line != At.Source.Line)
    Out << "<tr class=\"quiet\"><td><td colspan=\"3\">"
        << Text(At.Source.File + ":" + Twine(At.Source.Line)) << '\n';
  Out << "<tr id=\"f" << Number << '-' << Index
      << (Line.Breaks.empty() ? "\">" : "\" class=\"broken\">")
      << "<td class=\"quiet\">" << hex(At.Address) << "<td>"
      << Text(At.Instruction) << "<td class=\"secret\">"
      << Text(join(Line.Secrets, " ")) << "<td class=\"leaks\">"
      << join(map_range(Line.Breaks, [](Rule Each) { return nameOf(Each); }),
              " ")
      << '\n';
}

void Chapter::writeListing() {
  const bool IsWhole = Verbose || Report.Listing.size() <= MaxListing;
  if (Report.Listing.empty() || (!IsWhole && Wanted.empty()))
    return;
  const bool IsOpen = Report.verdict() != Verdict::Proved && IsWhole;
  Out << (IsOpen ? "<details open>" : "<details>") << "<summary>"
      << (IsWhole ? "The code" : "The code around those places")
      << ", with the registers that may be secret before each "
         "instruction</summary><table class=\"listing\">\n";
  const Site *Previous = nullptr;
  for (auto [Index, Line] : enumerate(Report.Listing)) {
    const bool IsShown = IsWhole || Wanted.contains(Index);
    if (IsShown)
      writeLine(Index, Previous);
    Previous = IsShown ? Line.At.get() : nullptr;
  }
  Out << "</table></details>\n";
}

void Chapter::write() {
  const StringRef Verdict = nameOf(Report.verdict());
  Out << "<section id=\"f" << Number << "\"><h2>" << Text(titleOf(Report))
      << ": <span class=\"" << Verdict << "\">" << Verdict
      << "</span> <span class=\"quiet\">in " << Text(Report.File)
      << "</span></h2>\n";
  for (const RuleGroups &Each : group(Report.Findings, Verbose))
    writeRule(Each, Each.IsKnown ? "known: " : "");
  for (const RuleGroups &Each : group(Report.Waived, Verbose))
    writeRule(Each, "waived: ");
  const size_t Shown = Verbose ? Report.Unknowns.size() : MaxGroups;
  for (const Unknown &Each : ArrayRef(Report.Unknowns).take_front(Shown)) {
    Out << "<h3><span class=\"unknown\">unknown</span>: " << Text(Each.Reason)
        << "</h3>";
    writeSite(*Each.At);
  }
  if (Report.Unknowns.size() > Shown)
    Out << "<p class=\"quiet\">and " << Report.Unknowns.size() - Shown
        << " more unknown; --verbose shows them all</p>\n";
  if (!Report.Assumptions.empty()) {
    Out << "<h3>It assumes that</h3><ul>";
    for (const std::string &Each : Report.Assumptions)
      Out << "<li>" << Text(Each);
    Out << "</ul>\n";
  }
  writeListing();
  Out << "</section>\n";
}

void writeHtml(raw_ostream &Out, const RunReport &Run, bool Verbose) {
  Out << Head << "<h1>" << totalsOf(Run) << "</h1>\n"
      << "<table id=\"summary\"><tr><th>Verdict<th>Function<th>Instructions, "
         "by rule\n";
  for (auto [Number, Each] : enumerate(Run.Functions))
    Out << "<tr><td class=\"" << nameOf(Each.verdict()) << "\">"
        << nameOf(Each.verdict()) << "<td><a href=\"#f" << Number << "\">"
        << Text(titleOf(Each)) << "</a><td>" << countsOf(Each) << '\n';
  Out << "</table>\n";
  for (auto [Number, Each] : enumerate(Run.Functions))
    Chapter(Out, Each, Number, Verbose).write();
  Out << "</html>\n";
}

} // namespace onsoc::verifier
