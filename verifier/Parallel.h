//===- Parallel.h - Runs jobs on several threads ----------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_PARALLEL_H
#define ONSOC_VERIFIER_PARALLEL_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include <cstddef>

namespace onsoc::verifier {

/// Calls Job with each index below Count, on at most Threads threads (0 for one
/// to a core) that have deep stacks. If it takes long and standard error is a
/// terminal, a line there counts the jobs, as "Doing 3 of 40".
void runJobs(size_t Count, unsigned Threads, const char *Doing,
             llvm::function_ref<void(size_t)> Job);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_PARALLEL_H
