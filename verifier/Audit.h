//===- Audit.h - Checks functions, and judges what is found -----*- C++ -*-===//

#ifndef ONSOC_VERIFIER_AUDIT_H
#define ONSOC_VERIFIER_AUDIT_H

#include "verifier/Selection.h"
#include "verifier/analysis/Analysis.h"
#include "verifier/report/Report.h"
#include "llvm/Support/ThreadPool.h"

namespace onsoc::verifier {

struct AuditOptions {
  AnalysisOptions Analysis;
  std::vector<Waiver> Waivers;
  /// Whether the tasks come from entries, and not from the files' annotations.
  bool FromEntries = false;
};

/// One report for each task, in the same order.
std::vector<FunctionReport> audit(llvm::ArrayRef<Task> Tasks,
                                  const AuditOptions &Options,
                                  llvm::ThreadPoolInterface &Threads);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_AUDIT_H
