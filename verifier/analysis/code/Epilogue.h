//===- Epilogue.h - Tells a restore from any other load ---------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CODE_EPILOGUE_H
#define ONSOC_VERIFIER_ANALYSIS_CODE_EPILOGUE_H

#include "verifier/analysis/code/FileCode.h"

namespace onsoc::verifier {

/// Whether what the effect Load of Here reads goes only into the return
/// address, or into callee-saved registers that stay unread until the function
/// that begins at Start is left.
bool isRestore(FileCode &Code, Isa &Target, uint64_t Start, const Step &Here,
               const Effect &Load);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CODE_EPILOGUE_H
