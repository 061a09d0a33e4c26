//===- Text.cpp - The report for people -----------------------------------===//

#include "verifier/Support.h"
#include "verifier/report/Report.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Format.h"
#include <map>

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
  /// Findings that differ only in their instruction.
  using Group = SmallVector<const Finding *, 1>;

  void paint(Colour In, const Twine &Text);
  void writeSite(unsigned Indent, const Site &At);
  void writePath(const Finding &Found);
  void writeGroup(const Group &Alike, bool WithPath);
  void writeRule(ArrayRef<Finding> Findings, StringRef Prefix, Colour In);
  void writeFindings(ArrayRef<Finding> Findings, StringRef Prefix, Colour In);
  void writeListing(ArrayRef<ListingLine> Listing);

  raw_ostream &Out;
  bool Verbose;
};

} // namespace

static std::string counted(size_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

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
  Out.indent(Indent);
  if (At.Source)
    Out << printable(At.Source.str()) << ": ";
  Out << hex(At.Address);
  if (!At.Function.empty())
    Out << " <" << printable(At.Function)
        << (At.Offset ? "+" + hex(At.Offset) : "") << '>';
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

void TextWriter::writeRule(ArrayRef<Finding> Findings, StringRef Prefix,
                           Colour In) {
  const Rule Broken = Findings.front().Broken;
  Out << "  ";
  paint(In, Prefix + nameOf(Broken));
  Out << ": " << meaningOf(Broken) << " ("
      << counted(Findings.size(), "instruction") << ")\n";

  // Group findings by source line, or by function if there are no lines.
  using Key = std::tuple<StringRef, uint64_t, uint64_t>;
  MapVector<Key, Group, std::map<Key, unsigned>> Groups;
  for (const Finding &Each : Findings) {
    const Site &At = *Each.At;
    const bool ByCaller =
        !At.Source && At.Function.empty() && !Each.Callers.empty();
    Groups[{At.Source ? At.Source.File : At.Function,
            ByCaller ? Each.Callers.front()->Address : At.Source.Line,
            Verbose ? &Each - Findings.data() : 0}]
        .push_back(&Each);
  }
  size_t Shown = 0, Left = Findings.size();
  for (const Group &Alike : make_second_range(Groups)) {
    if (!Verbose && Shown == MaxGroups)
      break;
    writeGroup(Alike, Verbose || Shown < MaxPaths);
    Left -= Alike.size();
    ++Shown;
  }
  if (Left)
    Out << "    and " << Left << " more elsewhere; --verbose shows them all\n";
}

void TextWriter::writeFindings(ArrayRef<Finding> Findings, StringRef Prefix,
                               Colour In) {
  while (!Findings.empty()) {
    const ArrayRef<Finding> OfRule =
        Findings.take_while([&](const Finding &Each) {
          return Each.Broken == Findings.front().Broken;
        });
    writeRule(OfRule, Prefix, In);
    Findings = Findings.drop_front(OfRule.size());
  }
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
  Out << printable(Report.File) << ": " << printable(demangle(Report.Name))
      << ": ";
  paint(colourOf(Report.verdict()), nameOf(Report.verdict()));
  Out << '\n';
  writeFindings(Report.Findings, "", Colour::RED);
  writeFindings(Report.Waived, "waived: ", Colour::CYAN);
  for (const Rule Recorded : Report.UnusedWaivers)
    Out << "  note: the file waives '" << nameOf(Recorded)
        << "', which counts only with --allow=" << nameOf(Recorded) << ':'
        << printable(Report.Name) << '\n';

  const size_t Shown = Verbose ? Report.Unknowns.size() : MaxGroups;
  for (const Unknown &Each : ArrayRef(Report.Unknowns).take_front(Shown)) {
    Out << "  ";
    paint(Colour::YELLOW, "unknown");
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

void TextWriter::writeSummary(const RunReport &Run) {
  if (Verbose)
    for (const std::string &Name : Run.Unchecked)
      Out << printable(Name) << ": nothing to check\n";
  auto CountOf = [&](Verdict Is) {
    return count_if(Run.Functions, [&](const FunctionReport &Each) {
      return Each.verdict() == Is;
    });
  };
  Out << counted(Run.Functions.size(), "function") << ": "
      << CountOf(Verdict::Proved) << " proved, " << CountOf(Verdict::Leaks)
      << " leaking, " << CountOf(Verdict::Unknown) << " unknown";
  if (!Run.Unchecked.empty())
    Out << "; " << counted(Run.Unchecked.size(), "object")
        << " had nothing to check";
  Out << '\n';
}

void writeText(raw_ostream &Out, const RunReport &Run, bool Verbose) {
  TextWriter Writer(Out, Verbose);
  for (const FunctionReport &Each : Run.Functions)
    Writer.write(Each);
  Writer.writeSummary(Run);
}

} // namespace onsoc::verifier
