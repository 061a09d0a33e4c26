//===- Epilogue.h - Tells a restore from any other load ---------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CODE_EPILOGUE_H
#define ONSOC_VERIFIER_ANALYSIS_CODE_EPILOGUE_H

#include "verifier/analysis/code/FileCode.h"

namespace onsoc::verifier {

/// Whether what the effect Load of Here reads goes only into Home, the register
/// that it was saved from, and stays unread there until the function that
/// begins at Start is left. A return may read it.
bool isRestore(FileCode &Code, Isa &Target, uint64_t Start, const Step &Here,
               const Effect &Load, Slice Home);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CODE_EPILOGUE_H
