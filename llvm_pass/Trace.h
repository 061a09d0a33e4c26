//===- Trace.h - What the passes decide -------------------------*- C++ -*-===//
//
// Stands in for LLVM_DEBUG, which a release build of LLVM leaves out.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_TRACE_H
#define ONSOC_LLVM_PASS_TRACE_H

#include "llvm/Support/raw_ostream.h"

namespace onsoc {

/// Standard error if -onsoc-trace lists \p Topic; otherwise a null stream.
llvm::raw_ostream &trace(llvm::StringRef Topic);
bool isTraced(llvm::StringRef Topic);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_TRACE_H
