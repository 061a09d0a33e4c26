//===- Baseline.cpp - What an earlier report already had ------------------===//

#include "verifier/report/Baseline.h"
#include "abi/Names.h"
#include "verifier/Support.h"
#include "verifier/report/Wording.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include <map>
#include <set>

using namespace llvm;

namespace onsoc::verifier {

/// Without the numbers of a compiler's clones, or the hash of a Rust symbol.
static std::string stableName(StringRef Symbol) {
  if (Symbol.starts_with("_R") || Symbol.contains("17h"))
    if (const auto Names = namesOf(Symbol); Names.size() > 1)
      return Names[1];
  return Symbol.split('.').first.str();
}

static std::string withoutAddresses(StringRef Text) {
  std::string Result;
  while (!Text.empty()) {
    const auto [Before, After] = Text.split("0x");
    Result += Before;
    Text = After.drop_while(isHexDigit);
  }
  return Result;
}

/// What is a rule's name, or the reason for an unknown.
static std::string fingerprint(StringRef What, StringRef Function,
                               StringRef Instruction) {
  return withoutAddresses(asInJson(What)) + '\n' +
         stableName(asInJson(Function)) + '\n' +
         asInJson(Instruction.split(' ').first);
}

std::string fingerprintOf(const Finding &Found) {
  return fingerprint(nameOf(Found.Broken), Found.At->Function,
                     Found.At->Instruction);
}

std::string fingerprintOf(const Unknown &Gap) {
  return fingerprint(Gap.Reason, Gap.At->Function, Gap.At->Instruction);
}

/// LLVM's parser recurses without a limit.
static bool isNestedTooDeeply(StringRef Json) {
  constexpr int MaxDepth = 64;
  int Depth = 0;
  bool IsInString = false;
  for (size_t At = 0; At < Json.size() && Depth <= MaxDepth; ++At)
    if (Json[At] == '"')
      IsInString = !IsInString;
    else if (IsInString)
      At += Json[At] == '\\';
    else
      Depth +=
          StringRef("[{").count(Json[At]) - StringRef("]}").count(Json[At]);
  return Depth > MaxDepth;
}

Expected<Baseline> Baseline::parse(StringRef Json) {
  if (isNestedTooDeeply(Json))
    return failure("nested too deeply to be a report");
  Expected<json::Value> Report = json::parse(Json);
  if (!Report)
    return failure("not a JSON report", Report.takeError());
  const json::Object *Top = Report->getAsObject();
  const json::Array *Functions = Top ? Top->getArray("functions") : nullptr;
  if (!Functions || Top->getInteger("version") != 1)
    return failure("not a report of onsoc-verify --format=json");

  Baseline Result;
  for (const json::Value &Each : *Functions) {
    const json::Object *Old = Each.getAsObject();
    if (!Old || !Old->getString("name") || !Old->getArray("findings") ||
        !Old->getArray("unknown"))
      return failure("a function lacks its name, findings or unknown");
    auto Text = [](const json::Object &Of, StringRef Key) {
      return Of.getString(Key).value_or("");
    };
    Function &Read =
        Result.Functions.emplace_back(Function{stableName(Text(*Old, "name")),
                                               Text(*Old, "label").str(),
                                               Text(*Old, "file").str(),
                                               {}});
    for (const auto &[List, What] :
         {std::pair("findings", "rule"), std::pair("unknown", "reason")})
      for (const json::Value &Listed : *Old->getArray(List))
        if (const json::Object *At = Listed.getAsObject())
          Read.Items.push_back(
              {fingerprint(Text(*At, What), Text(*At, "function"),
                           Text(*At, "instruction")),
               Text(*At, "instruction").str()});
  }
  return Result;
}

void Baseline::apply(const Function &Old, FunctionReport &Report) {
  std::map<StringRef, std::multiset<StringRef>> Left;
  for (const Item &Each : Old.Items)
    Left[Each.Fingerprint].insert(Each.Instruction);
  // Equal instructions go first, so that the one which is left is the new one.
  for (const bool MustBeEqual : {true, false}) {
    auto Match = [&](auto &Each) {
      const auto Alike = Left.find(fingerprintOf(Each));
      if (Each.IsKnown || Alike == Left.end())
        return;
      const auto Same = MustBeEqual ? Alike->second.find(Each.At->Instruction)
                                    : Alike->second.begin();
      Each.IsKnown = Same != Alike->second.end();
      if (Each.IsKnown)
        Alike->second.erase(Same);
    };
    for_each(Report.Findings, Match);
    for_each(Report.Unknowns, Match);
  }
}

void Baseline::apply(RunReport &Run) const {
  Run.HasBaseline = true;
  std::multimap<StringRef, const Function *> Unused;
  for (const Function &Each : Functions)
    Unused.emplace(Each.Name, &Each);
  std::vector<FunctionReport *> Left =
      std::vector<FunctionReport *>(pointer_iterator(Run.Functions.begin()),
                                    pointer_iterator(Run.Functions.end()));
  // A file may have been moved or renamed. It only tells namesakes apart.
  using Namer = StringRef (*)(StringRef);
  for (const Namer PartOf : std::initializer_list<Namer>{
           [](StringRef Path) { return Path; },
           [](StringRef Path) { return sys::path::filename(Path); },
           [](StringRef) { return StringRef(); }})
    erase_if(Left, [&](FunctionReport *Report) {
      const auto [First, Last] =
          Unused.equal_range(stableName(asInJson(Report->Name)));
      const auto Found = std::find_if(First, Last, [&](const auto &Each) {
        return withoutAddresses(Each.second->Label) ==
                   withoutAddresses(asInJson(Report->Label)) &&
               PartOf(Each.second->File) == PartOf(asInJson(Report->File));
      });
      if (Found == Last)
        return false;
      apply(*Found->second, *Report);
      Unused.erase(Found);
      return true;
    });
}

} // namespace onsoc::verifier
