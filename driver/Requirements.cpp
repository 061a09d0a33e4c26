//===- Requirements.cpp - -fonsoc-require ---------------------------------===//
//
// With one source file the plugin decides alone. With several, each run of it
// notes in a ledger the names that it has confined. A link asks the verifier.
//
//===----------------------------------------------------------------------===//

#include "driver/Requirements.h"
#include "driver/PluginFlags.h"
#include "llvm_pass/MemoryFile.h"
#include "llvm_pass/Prepare/Require.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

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

/// The symbols of the functions in \p File that the verifier proves.
static Expected<Words> provedIn(const std::string &File,
                                const CommandLine &Line,
                                const Toolchain &Tools) {
  Words Command = {Tools.verifier(), "--format=json"};
  for (const std::string &Rule : Line.Allowed)
    Command.push_back("--allow=" + Rule);
  if (Line.Overflow == "wiped")
    Command.emplace_back("--allow=wiped-store");
  append_values(Command, "--", File);
  Expected<std::string> Text = capture(Command);
  if (!Text)
    return Text.takeError();
  // With nothing to check there is no report, and no symbol.
  const std::optional<json::Value> Report =
      expectedToOptional(json::parse(*Text));
  const json::Object *Top = Report ? Report->getAsObject() : nullptr;
  Words Symbols;
  if (const json::Array *Functions = Top ? Top->getArray("functions") : nullptr)
    for (const json::Value &Item : *Functions)
      if (const json::Object *F = Item.getAsObject();
          F && F->getString("verdict") == "proved")
        Symbols.emplace_back(F->getString("name").value_or(""));
  return Symbols;
}

/// The required names that are neither in \p Ledger nor in the linked file.
static Expected<Words> missingNames(const MemoryFile &Ledger, const Plan &P,
                                    const CommandLine &Line,
                                    const Toolchain &Tools) {
  Expected<std::string> Confined = Ledger.read();
  if (!Confined)
    return Confined.takeError();
  Words Missing = Line.Required;
  for (StringRef Name : split(*Confined, '\n'))
    erase(Missing, Name);
  if (Missing.empty() || !P.Links)
    return Missing;

  Expected<Words> Proved = provedIn(P.Outputs.back(), Line, Tools);
  if (!Proved)
    return Proved.takeError();
  for (const std::string &Symbol : *Proved)
    erase_if(Missing, [&](StringRef Name) { return goesBy(Symbol, Name); });
  return Missing;
}

Expected<int> onsoc::runRequiring(Words Command, const CommandLine &Line,
                                  const Toolchain &Tools) {
  Expected<Plan> P = planOf(Command);
  if (!P)
    return P.takeError();
  auto TellPlugin = [&](const std::string &Option) {
    const Words Flags = quietly(pluginOption(Option));
    Command.insert(Command.begin() + 1, Flags.begin(), Flags.end());
  };
  TellPlugin("-onsoc-require=" + join(Line.Required, ","));
  if (P->Compilations <= 1 && !P->Links)
    return execute(Command);

  Expected<MemoryFile> Ledger = MemoryFile::create();
  if (!Ledger)
    return Ledger.takeError();
  TellPlugin("-onsoc-ledger=" + Ledger->path());
  if (Expected<int> Status = execute(Command); !Status || *Status)
    return Status;

  Expected<Words> Missing = missingNames(*Ledger, *P, Line, Tools);
  if (Missing && Missing->empty())
    return 0;
  for (const std::string &Output : P->Outputs)
    if (sys::fs::is_regular_file(Output))
      std::ignore = sys::fs::remove(Output);
  if (!Missing)
    return Missing.takeError();
  return createStringError(
      "'" + Missing->front() +
      "' is required to be confined, but none of the inputs confines it");
}
