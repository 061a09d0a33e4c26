//===- Parallel.cpp - Runs jobs on several threads ------------------------===//

#include "verifier/Parallel.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/thread.h"
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

using namespace llvm;

namespace onsoc::verifier {

/// Ordering a function's blocks recurses once for each. Only what is used of it
/// takes memory.
static constexpr unsigned StackSize = 512 << 20;
static constexpr std::chrono::seconds ProgressInterval(1);
static constexpr const char *ClearLine = "\r\033[K";

void runJobs(size_t Count, unsigned Threads, const char *Doing,
             function_ref<void(size_t)> Job) {
  std::atomic<size_t> Next = 0;
  size_t Done = 0;
  std::mutex Lock;
  std::condition_variable AllDone;
  auto Work = [&] {
    for (size_t Index = Next++; Index < Count; Index = Next++) {
      Job(Index);
      const std::lock_guard Guard(Lock);
      if (++Done == Count)
        AllDone.notify_one();
    }
  };
  std::vector<llvm::thread> Workers;
  while (Workers.size() <
         std::min<size_t>(Count,
                          hardware_concurrency(Threads).compute_thread_count()))
    Workers.emplace_back(std::optional(StackSize), Work);

  if (errs().is_displayed()) {
    std::unique_lock Guard(Lock);
    unsigned Seconds = 0;
    while (!AllDone.wait_for(Guard, ProgressInterval,
                             [&] { return Done == Count; }))
      errs() << ClearLine << Doing << ' ' << Done + 1 << " of " << Count << ", "
             << ++Seconds << " s";
    if (Seconds)
      errs() << ClearLine;
  }
  for (llvm::thread &Each : Workers)
    Each.join();
}

} // namespace onsoc::verifier
