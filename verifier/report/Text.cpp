//===- Text.cpp - The report for people -----------------------------------===//

#include "verifier/Support.h"
#include "verifier/report/Wording.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace onsoc::verifier {

using Colour = raw_ostream::Colors;

/// How much of each rule a folded report shows.
static constexpr size_t MaxGroups = 8, MaxPaths = 2, MaxRepeats = 6;

namespace {

class TextWriter {
public:
  TextWriter(raw_ostream &Out, bool Verbose) : Out(Out), Verbose(Verbose) {}

  void write(const FunctionReport &Report);
  void writeSummary(const RunReport &Run);

private:
  void paint(Colour In, const Twine &Text);
  void writeSite(unsigned Indent, const Site &At);
  void writePath(const Finding &Found);
  void writeGroup(const Group &Alike, bool WithPath);
  void writeRule(const RuleGroups &Of, StringRef Prefix);
  void writeListing(ArrayRef<ListingLine> Listing);

  raw_ostream &Out;
  bool Verbose;
  /// The file of the function that is being written.
  StringRef Home;
};

} // namespace

static Colour colourOf(Verdict Is) {
  return Is == Verdict::Proved    ? Colour::GREEN
         : Is == Verdict::Unknown ? Colour::YELLOW
                                  : Colour::RED;
}

void TextWriter::paint(Colour In, const Twine &Text) {
  Out.changeColor(In, /*Bold=*/true) << Text;
  Out.resetColor();
}

void TextWriter::writeSite(unsigned Indent, const Site &At) {
  Out.indent(Indent) << placeOf(At, Home);
  if (!At.Instruction.empty())
    Out << ": " << printable(At.Instruction);
}

void TextWriter::writePath(const Finding &Found) {
  if (!Found.Origin.empty())
    Out << "      from " << printable(Found.Origin) << '\n';
  for (auto [Index, Through] : enumerate(Found.Path)) {
    writeSite(8, *Through);
    Out << '\n';
    if (Index == 0 && Found.Omitted)
      Out << "        ... " << counted(Found.Omitted, "more step") << '\n';
  }
  for (const SiteRef &Caller : Found.Callers) {
    Out << "      called at ";
    writeSite(0, *Caller);
    Out << '\n';
  }
}

void TextWriter::writeGroup(const Group &Alike, bool WithPath) {
  const Finding &First = *Alike.front();
  writeSite(4, *First.At);
  if (!First.Registers.empty()) {
    Out << "  ";
    paint(Colour::MAGENTA, "[" + join(First.Registers, " ") + "]");
  }
  Out << '\n';
  if (WithPath)
    writePath(First);
  if (Alike.size() == 1)
    return;
  Out << "      and " << Alike.size() - 1 << " more like it:";
  for (const Finding *Repeat :
       ArrayRef(Alike).drop_front().take_front(MaxRepeats))
    Out << ' ' << hex(Repeat->At->Address);
  Out << (Alike.size() - 1 > MaxRepeats ? " ...\n" : "\n");
}

/// Prefix says why the findings do not count.
void TextWriter::writeRule(const RuleGroups &Of, StringRef Prefix) {
  Out << "  ";
  paint(Prefix.empty() ? Colour::RED : Colour::CYAN,
        Prefix + nameOf(Of.Broken));
  Out << ": " << meaningOf(Of.Broken) << " ("
      << counted(Of.Count, "instruction") << ")\n";
  if (!Prefix.empty() && !Verbose)
    return;
  size_t Shown = 0, Left = Of.Count;
  for (const Group &Alike : Of.Groups) {
    if (!Verbose && Shown == MaxGroups)
      break;
    writeGroup(Alike, Verbose || Shown < MaxPaths);
    Left -= Alike.size();
    ++Shown;
  }
  if (Left)
    Out << "    and " << Left << " more elsewhere; --verbose shows them all\n";
}

void TextWriter::writeListing(ArrayRef<ListingLine> Listing) {
  constexpr unsigned InstructionWidth = 44;
  const Site *Previous = nullptr;
  for (const ListingLine &Line : Listing) {
    const Site &At = *Line.At;
    if (!Previous || Previous->Function != At.Function)
      Out << "\n  " << printable(At.Function.empty() ? At.Section : At.Function)
          << ":\n";
    if (At.Source && (!Previous || Previous->Source.Line != At.Source.Line))
      Out << "  ; " << printable(At.Source.File) << ':' << At.Source.Line
          << '\n';
    Previous = &At;

    for (const StringRef State : Line.States) {
      Out.indent(12) << "state:\n";
      for (const StringRef Fact : split(State.rtrim(), '\n'))
        Out.indent(14) << printable(Fact) << '\n';
    }
    const std::string Text = printable(At.Instruction);
    Out << right_justify(hex(At.Address), 10) << "  "
        << left_justify(Text, Line.Secrets.empty() && Line.Breaks.empty()
                                  ? 0
                                  : InstructionWidth);
    if (!Line.Secrets.empty())
      paint(Colour::MAGENTA, " [" + join(Line.Secrets, " ") + "]");
    for (const Rule Broken : Line.Breaks)
      paint(Colour::RED, " <- " + nameOf(Broken));
    Out << '\n';
  }
}

void TextWriter::write(const FunctionReport &Report) {
  Home = Report.File;
  Out << printable(Report.File) << ": " << titleOf(Report) << ": ";
  paint(colourOf(Report.verdict()), nameOf(Report.verdict()));
  Out << '\n';
  for (const RuleGroups &Each : group(Report.Findings, Verbose))
    writeRule(Each, Each.IsKnown ? "known: " : "");
  for (const RuleGroups &Each : group(Report.Waived, Verbose))
    writeRule(Each, "waived: ");
  for (const Rule Recorded : Report.UnusedWaivers)
    Out << "  note: the file waives '" << nameOf(Recorded)
        << "', which counts only with --allow=" << nameOf(Recorded) << ':'
        << printable(Report.Name) << '\n';

  std::vector<Unknown> NewFirst;
  for (const bool IsKnown : {false, true})
    copy_if(Report.Unknowns, std::back_inserter(NewFirst),
            [&](const Unknown &Each) { return Each.IsKnown == IsKnown; });
  const size_t Shown = Verbose ? NewFirst.size() : MaxGroups;
  for (const Unknown &Each : ArrayRef(NewFirst).take_front(Shown)) {
    Out << "  ";
    paint(Each.IsKnown ? Colour::CYAN : Colour::YELLOW,
          Each.IsKnown ? "known: unknown" : "unknown");
    Out << ": " << printable(Each.Reason) << '\n';
    writeSite(4, *Each.At);
    Out << '\n';
  }
  if (Report.Unknowns.size() > Shown)
    Out << "  and " << Report.Unknowns.size() - Shown
        << " more unknown; --verbose shows them all\n";
  for (const std::string &Each : Report.Assumptions)
    Out << "  assumes: " << printable(Each) << '\n';
  writeListing(Report.Listing);
}

/// A line for each function that needs attention.
void TextWriter::writeSummary(const RunReport &Run) {
  constexpr size_t VerdictWidth = 9, WidestName = 56;
  auto Listed =
      make_filter_range(Run.Functions, [](const FunctionReport &Each) {
        return Each.news() != Verdict::Proved;
      });
  size_t Width = 0;
  for (const FunctionReport &Each : Listed)
    Width = std::max(Width, std::min(titleOf(Each).size(), WidestName));
  Out << totalsOf(Run) << '\n';
  for (const FunctionReport &Each : Listed) {
    const StringRef Is = nameOf(Each.news());
    Out << "  ";
    paint(colourOf(Each.news()), Is);
    Out.indent(VerdictWidth - Is.size())
        << left_justify(titleOf(Each), Width) << "  " << countsOf(Each) << '\n';
  }
  Out << '\n';
}

void writeText(raw_ostream &Out, const RunReport &Run, bool Verbose) {
  TextWriter Writer(Out, Verbose);
  if (Run.Functions.size() > 1)
    Writer.writeSummary(Run);
  for (const FunctionReport &Each : Run.Functions)
    Writer.write(Each);
  if (Verbose) {
    for (const std::string &Name : Run.Unchecked)
      Out << printable(Name) << ": nothing to check\n";
    for (const std::string &Name : Run.Absent)
      Out << printable(Name) << ": not in these files\n";
  }
  Out << totalsOf(Run) << '\n';
}

} // namespace onsoc::verifier
