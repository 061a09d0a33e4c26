//===- Requirements.cpp - Names that must be found ------------------------===//
//
// With one source file the plugin decides alone. With several, each run of it
// notes in a ledger the names that it has confined. A link asks the verifier.
//
//===----------------------------------------------------------------------===//

#include "driver/Requirements.h"
#include "abi/Names.h"
#include "driver/LinkedFile.h"
#include "driver/PluginFlags.h"
#include "llvm_pass/Link/PolicyFile.h"
#include "llvm_pass/MemoryFile.h"
#include "llvm_pass/Prepare/Require.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace onsoc;

namespace {

/// What Clang's driver is going to do.
struct Plan {
  unsigned Compilations = 0;
  bool Links = false;
  /// The last is the linked file, if there is one.
  Words Outputs;
};

} // namespace

static Expected<Plan> planOf(Words Command) {
  Command.insert(Command.begin() + 1, "-ccc-print-bindings");
  Expected<std::string> Bindings = capture(Command);
  if (!Bindings)
    return Bindings.takeError();
  // # "x86_64-linux-gnu" - "clang", inputs: ["a.c"], output: "a.o"
  Plan P;
  for (StringRef Line : split(*Bindings, '\n')) {
    StringRef Output = Line.rsplit("], output: ").second;
    if (!Output.consume_front("\"") || !Output.consume_back("\""))
      continue;
    P.Compilations += Line.contains("- \"clang\",");
    P.Links |= Line.contains("::Linker\",");
    P.Outputs.push_back(Output.str());
  }
  return P;
}

static Words requireFlags(const CommandLine &Line) {
  if (Line.Required.empty())
    return {};
  return quietly(pluginOption("-onsoc-require=" + join(Line.Required, ",")));
}

Words onsoc::ledgerFlags(const CommandLine &Line, const MemoryFile &Ledger) {
  Words Flags = requireFlags(Line);
  append_range(Flags, quietly(pluginOption("-onsoc-ledger=" + Ledger.path())));
  return Flags;
}

Expected<LedgerEntries> onsoc::readLedger(const MemoryFile &Ledger) {
  Expected<std::string> Text = Ledger.read();
  if (!Text)
    return Text.takeError();
  LedgerEntries Entries;
  for (StringRef Entry : split(*Text, '\n'))
    if (Entry.consume_front(ConfinedEntry))
      Entries.Confined.emplace_back(Entry);
    else if (Entry.consume_front(WaiverEntry))
      Entries.Waivers.emplace_back(Entry);
  return Entries;
}

Error onsoc::checkRequirements(const CommandLine &Line, const Words &Confined,
                               const Words &Proved) {
  for (const std::string &Name : Line.Required)
    if (!is_contained(Confined, Name) &&
        none_of(Proved, [&](StringRef Symbol) { return goesBy(Symbol, Name); }))
      return createStringError(
          "'" + Name +
          "' is required to be confined, but none of the inputs confines it");
  return Error::success();
}

static Error checkConfined(const MemoryFile &Ledger, const Plan &P,
                           const CommandLine &Line, const Toolchain &Tools) {
  Expected<LedgerEntries> Noted = readLedger(Ledger);
  if (!Noted)
    return Noted.takeError();
  Error Missing = checkRequirements(Line, Noted->Confined, {});
  if (!Missing || !P.Links)
    return Missing;
  consumeError(std::move(Missing));
  Expected<Verdicts> Linked = verifyFile(P.Outputs.back(), Line, Tools);
  if (!Linked)
    return Linked.takeError();
  return checkRequirements(Line, Noted->Confined, Linked->Proved);
}

/// A program takes from a library only what it calls, so its link cannot tell
/// that a name matches nothing.
static Error checkPolicy(const std::string &File, const CommandLine &Line) {
  if (Line.Policy.empty() || !Line.LinksWhole ||
      !sys::fs::is_regular_file(File))
    return Error::success();
  Expected<std::vector<PolicyEntry>> Entries = readPolicy(Line.Policy);
  if (!Entries)
    return Entries.takeError();
  const std::string Section = sectionOf(File, ".comment").value_or("");
  const auto Comments = to_vector(split(Section, '\0'));
  const size_t Count = Entries->size();
  erase_if(*Entries, [&](const PolicyEntry &E) {
    return is_contained(Comments, (MatchedComment + E.Name).str());
  });
  if (Entries->empty())
    return Error::success();
  const std::string Problem = Entries->front().Origin + ": '" +
                              Entries->front().Name +
                              "' matches no function that is compiled with "
                              "this policy and linked into '" +
                              File + "'";
  if (Entries->size() < Count)
    return createStringError(Problem);
  // A configure script links probes that have nothing to do with the policy.
  WithColor::warning(errs(), "onsoc-cc")
      << Problem << ", and nor does any other name\n";
  return Error::success();
}

Expected<int> onsoc::runRequiring(Words Command, const CommandLine &Line,
                                  const Toolchain &Tools) {
  Expected<Plan> P = planOf(Command);
  if (!P)
    return P.takeError();
  Expected<MemoryFile> Ledger = MemoryFile::create();
  if (!Ledger)
    return Ledger.takeError();
  // Under LTO nothing is confined before the link, which checks for itself.
  const bool Requires = !Line.Required.empty() && !Line.UsesLto;
  const bool NeedsLedger = Requires && (P->Compilations > 1 || P->Links);
  if (Requires) {
    const Words Flags =
        NeedsLedger ? ledgerFlags(Line, *Ledger) : requireFlags(Line);
    Command.insert(Command.begin() + 1, Flags.begin(), Flags.end());
  }
  if (Expected<int> Status = execute(Command); !Status || *Status)
    return Status;

  Error Missing =
      NeedsLedger ? checkConfined(*Ledger, *P, Line, Tools) : Error::success();
  if (!Missing && P->Links)
    Missing = checkPolicy(P->Outputs.back(), Line);
  if (!Missing)
    return 0;
  for_each(P->Outputs, removeOutput);
  return Missing;
}
