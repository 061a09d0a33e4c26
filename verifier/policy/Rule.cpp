//===- Rule.cpp - The rules that a function can break ---------------------===//

#include "verifier/policy/Rule.h"
#include "verifier/Support.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace onsoc::verifier {

static constexpr struct {
  StringLiteral Name, Meaning, Advice;
} RuleTexts[] = {
    {"store", "a secret is written to DRAM",
     "Whoever reads DRAM finds it there. Keep it in registers, as onsoc-cc "
     "does; "
     "or, if it is a result, declare that pointer as an output."},
    {"address", "a secret decides an address",
     "The memory bus and the caches show the address. Compute the entry, or "
     "read "
     "every entry and select one with a mask."},
    {"branch", "a secret decides control flow, or whether an access happens",
     "The fetches and the time taken show which way it went. Compute both "
     "sides, "
     "and select one with a mask."},
    {"timing", "a secret is divided, or its square root is taken",
     "On many CPUs the time of that instruction depends on its operands. "
     "Multiply by a reciprocal, or divide bit by bit."},
    {"interrupts", "a secret is in a register while interrupts may be on",
     "An interrupt saves the registers to DRAM. Mask interrupts before the "
     "secret "
     "is loaded, and until its registers are cleared."},
    {"call", "a secret is in a register when other code takes over",
     "That code may save the register to its stack. Clear it first, or give "
     "the "
     "verifier the file that holds the callee."},
    {"scratch", "output memory is used as working space",
     "A secret that is overwritten in an output was never meant to be "
     "published. "
     "Keep it in a local, and store only the result."},
    {"residue", "a secret is left in a register on return",
     "Later code may save the register to DRAM. Clear it before the return; "
     "or, "
     "if it is the result, declare that as an output."},
    {"wiped-store", "a secret is written to the stack, and later overwritten",
     "It is in DRAM for as long as the call lasts. Only an on-chip stack, or "
     "registers, avoid that."},
};
static_assert(std::size(RuleTexts) == std::size(AllRules));

StringRef nameOf(Rule Broken) { return RuleTexts[to_underlying(Broken)].Name; }

StringRef meaningOf(Rule Broken) {
  return RuleTexts[to_underlying(Broken)].Meaning;
}

StringRef adviceOn(Rule Broken) {
  return RuleTexts[to_underlying(Broken)].Advice;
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
