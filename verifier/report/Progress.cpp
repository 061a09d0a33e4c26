//===- Progress.cpp - A sign of life during a long run --------------------===//

#include "verifier/report/Progress.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace onsoc::verifier {

static constexpr const char *ClearLine = "\r\033[K";

void Progress::finishOne() {
  const std::lock_guard Guard(Lock);
  if (++Done == Count)
    AllDone.notify_one();
}

void Progress::show() {
  if (!errs().is_displayed())
    return;
  std::unique_lock Guard(Lock);
  unsigned Seconds = 0;
  while (!AllDone.wait_for(Guard, std::chrono::seconds(1),
                           [&] { return Done == Count; }))
    errs() << ClearLine << Doing << ' ' << Done + 1 << " of " << Count << ", "
           << ++Seconds << " s";
  if (Seconds)
    errs() << ClearLine;
}

} // namespace onsoc::verifier
