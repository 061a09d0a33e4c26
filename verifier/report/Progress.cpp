//===- Progress.cpp - A sign of life during a long run --------------------===//

#include "verifier/report/Progress.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace onsoc::verifier {

static constexpr const char *ClearLine = "\r\033[K";

Progress::Progress(const char *Doing, size_t Count) {
  if (!errs().is_displayed())
    return;
  Ticker = std::thread([this, Doing, Count, End = Ended.get_future()] {
    unsigned Seconds = 0;
    while (End.wait_for(std::chrono::seconds(1)) == std::future_status::timeout)
      errs() << ClearLine << Doing << ' ' << std::min(Done + 1, Count) << " of "
             << Count << ", " << ++Seconds << " s";
    if (Seconds)
      errs() << ClearLine;
  });
}

Progress::~Progress() {
  Ended.set_value();
  if (Ticker.joinable())
    Ticker.join();
}

} // namespace onsoc::verifier
