//===- Trace.cpp - What the passes decide ---------------------------------===//

#include "llvm_pass/Trace.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

static cl::list<std::string>
    Topics("onsoc-trace", cl::CommaSeparated,
           cl::desc("Trace these passes of onsoc, or 'all'"));

bool onsoc::isTraced(StringRef Topic) {
  return is_contained(Topics, Topic) || is_contained(Topics, "all");
}

raw_ostream &onsoc::trace(StringRef Topic) {
  return isTraced(Topic) ? errs() << "onsoc-" << Topic << ": " : nulls();
}
