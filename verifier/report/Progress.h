//===- Progress.h - A sign of life during a long run ------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_REPORT_PROGRESS_H
#define ONSOC_VERIFIER_REPORT_PROGRESS_H

#include <condition_variable>
#include <mutex>

namespace onsoc::verifier {

/// Counts the jobs that other threads finish.
class Progress {
public:
  Progress(const char *Doing, size_t Count) : Doing(Doing), Count(Count) {}

  void finishOne();
  /// If standard error is a terminal, waits for the jobs, and once a second
  /// rewrites a line there: "Doing 3 of 40, 2 s".
  void show();

private:
  const char *Doing;
  size_t Count, Done = 0;
  std::mutex Lock;
  std::condition_variable AllDone;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_REPORT_PROGRESS_H
