//===- Rule.cpp - The rules that a function can break ---------------------===//

#include "verifier/policy/Rule.h"
#include "verifier/Support.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace onsoc::verifier {

static constexpr struct {
  StringLiteral Name, Meaning;
} RuleTexts[] = {
    {"store", "a secret is written to DRAM"},
    {"address", "a secret decides an address"},
    {"branch", "a secret decides control flow, or whether an access happens"},
    {"interrupts", "a secret is in a register while interrupts may be on"},
    {"call", "a secret is in a register when other code takes over"},
    {"scratch", "output memory is used as working space"},
    {"residue", "a secret is left in a register on return"},
    {"wiped-store", "a secret is written to the stack, and later overwritten"},
};
static_assert(std::size(RuleTexts) == std::size(AllRules));

StringRef nameOf(Rule Broken) { return RuleTexts[to_underlying(Broken)].Name; }

StringRef meaningOf(Rule Broken) {
  return RuleTexts[to_underlying(Broken)].Meaning;
}

Expected<std::vector<Waiver>> parseWaivers(StringRef Text) {
  std::vector<Waiver> Waivers;
  for (StringRef Item : split(Text, ',')) {
    const StringRef Name = Item.split(':').first.trim();
    const StringRef Function = Item.split(':').second.trim();
    const Rule *Found =
        find_if(AllRules, [&](Rule Each) { return nameOf(Each) == Name; });
    if (Found == std::end(AllRules))
      return failure("'" + Name + "' is not a rule; the rules are " +
                     join(map_range(AllRules, nameOf), ", "));
    if (Function.empty() && Item.contains(':'))
      return failure("expected a function after '" + Name + ":'");
    Waivers.push_back({*Found, Function.str()});
  }
  return Waivers;
}

} // namespace onsoc::verifier
