//===- Countdown.cpp - Estimates when a loop will end ---------------------===//

#include "verifier/analysis/solver/Countdown.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace onsoc::verifier {

void Countdown::addRound(Gaps Latest) {
  Oldest = std::exchange(Middle, std::exchange(Newest, std::move(Latest)));
}

uint32_t Countdown::roundsLeft() const {
  if (!all_equal({Oldest.size(), Middle.size(), Newest.size()}))
    return 0;
  std::optional<uint64_t> Soonest;
  for (auto [First, Second, Third] : zip_equal(Oldest, Middle, Newest)) {
    if (!First || !Second || !Third || *Third - *Second != *Second - *First)
      return 0;
    // A gap that moves away from 0 gets there by wrapping around.
    if (const uint64_t Step = *Third - *Second)
      Soonest = std::min(Soonest.value_or(UINT32_MAX),
                         int64_t(Step) < 0 ? *Third / -Step : -*Third / Step);
  }
  return Soonest.value_or(Newest.empty() ? 0 : UINT32_MAX);
}

} // namespace onsoc::verifier
