//===- Wording.cpp - What the formats of a report have in common ----------===//

#include "verifier/report/Wording.h"
#include "verifier/Support.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include <map>

using namespace llvm;

namespace onsoc::verifier {

std::string asInJson(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : printable(Text);
}

std::string counted(size_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

std::string titleOf(const FunctionReport &Report) {
  return printable(demangle(Report.Name) +
                   (Report.Label.empty() ? "" : " (" + Report.Label + ")"));
}

std::string placeOf(const Site &At, StringRef Home) {
  std::string Text;
  if (At.Source)
    Text += At.Source.str() + ": ";
  if (At.File != Home)
    Text += sys::path::filename(At.File).str() + ": ";
  Text += hex(At.Address);
  if (!At.Function.empty())
    Text += " <" + At.Function + (At.Offset ? "+" + hex(At.Offset) : "") + ">";
  return printable(Text);
}

std::string totalsOf(const RunReport &Run) {
  auto CountOf = [&](Verdict Is) {
    return utostr(count_if(Run.Functions, [&](const FunctionReport &Each) {
      return Each.verdict() == Is;
    }));
  };
  std::string Text = counted(Run.Functions.size(), "function") + ": " +
                     CountOf(Verdict::Proved) + " proved, " +
                     CountOf(Verdict::Leaks) + " leaking, " +
                     CountOf(Verdict::Unknown) + " unknown";
  if (!Run.Unchecked.empty())
    Text += "; " + counted(Run.Unchecked.size(), "object") +
            " had nothing to check";
  if (!Run.Absent.empty())
    Text += "; " + counted(Run.Absent.size(), "optional line") +
            " of the policy did not apply";
  if (Run.HasBaseline)
    Text += "; " +
            utostr(count_if(Run.Functions,
                            [](const auto &Each) {
                              return Each.news() != Verdict::Proved;
                            })) +
            " worse than the baseline";
  return Text;
}

std::string countsOf(const FunctionReport &Report) {
  std::vector<std::string> Counts;
  for (const Rule Broken : AllRules)
    if (const size_t Count =
            count_if(Report.Findings, [&](const Finding &Each) {
              return Each.Broken == Broken;
            }))
      Counts.push_back(nameOf(Broken).str() + " " + utostr(Count));
  if (!Report.Unknowns.empty())
    Counts.push_back("unknown " + utostr(Report.Unknowns.size()));
  return join(Counts, ", ");
}

std::vector<RuleGroups> group(ArrayRef<Finding> Findings, bool Verbose) {
  using Line = std::tuple<StringRef, uint64_t, size_t>;
  std::map<std::pair<bool, Rule>, std::pair<RuleGroups, std::map<Line, size_t>>>
      Rules;
  for (auto [Index, Each] : enumerate(Findings)) {
    auto &[Into, Indices] =
        Rules
            .try_emplace({Each.IsKnown, Each.Broken},
                         RuleGroups{Each.Broken, Each.IsKnown},
                         std::map<Line, size_t>())
            .first->second;
    const Site &At = *Each.At;
    const bool ByCaller =
        !At.Source && At.Function.empty() && !Each.Callers.empty();
    const auto [Known, IsNew] = Indices.try_emplace(
        {At.Source ? At.Source.File : At.Function,
         ByCaller ? Each.Callers.front()->Address : At.Source.Line,
         Verbose ? Index : 0},
        Into.Groups.size());
    if (IsNew)
      Into.Groups.emplace_back();
    Into.Groups[Known->second].push_back(&Each);
    ++Into.Count;
  }
  std::vector<RuleGroups> Result;
  for (auto &Each : make_second_range(Rules))
    Result.push_back(std::move(Each.first));
  return Result;
}

} // namespace onsoc::verifier
