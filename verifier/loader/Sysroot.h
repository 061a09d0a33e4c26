//===- Sysroot.h - Finds the files that go with one -------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_LOADER_SYSROOT_H
#define ONSOC_VERIFIER_LOADER_SYSROOT_H

#include "verifier/loader/Image.h"
#include "llvm/Support/MemoryBuffer.h"

namespace onsoc::verifier {

/// Where the dynamic linker of the system under Root finds a library that User
/// needs. Links are followed as that system would, and never out of it.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
findLibrary(llvm::StringRef Name, const Image &User, llvm::StringRef Root);

/// A linked file's separate debug file, by its build ID under Root or by its
/// debug link; null if there is none that matches.
std::unique_ptr<llvm::MemoryBuffer> findDebugFile(llvm::MemoryBufferRef File,
                                                  llvm::StringRef Root);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_LOADER_SYSROOT_H
