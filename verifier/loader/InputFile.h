//===- InputFile.h - Files and archives of them -----------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_LOADER_INPUTFILE_H
#define ONSOC_VERIFIER_LOADER_INPUTFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include <vector>

namespace onsoc::verifier {

/// The ELF files that a path stands for: itself, or an archive's members. Each
/// buffer's identifier is the name to report, such as `libc.a(memcpy.o)`.
using Members = std::vector<std::unique_ptr<llvm::MemoryBuffer>>;

llvm::Expected<Members> readInput(llvm::StringRef Path);
llvm::Expected<Members> unpack(std::unique_ptr<llvm::MemoryBuffer> File);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_LOADER_INPUTFILE_H
