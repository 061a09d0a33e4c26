//===- Progress.h - A sign of life during a long run ------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_REPORT_PROGRESS_H
#define ONSOC_VERIFIER_REPORT_PROGRESS_H

#include <atomic>
#include <future>
#include <thread>

namespace onsoc::verifier {

/// While it lives, and if standard error is a terminal, rewrites a line there
/// once a second: "Doing 3 of 40, 2 s".
class Progress {
public:
  Progress(const char *Doing, size_t Count);
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress();

  void finishOne() { ++Done; }

private:
  std::atomic<size_t> Done = 0;
  std::promise<void> Ended;
  std::thread Ticker;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_REPORT_PROGRESS_H
