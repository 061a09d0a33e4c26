//===- Installation.h - What is installed with the verifier -----*- C++ -*-===//

#ifndef ONSOC_VERIFIER_INSTALLATION_H
#define ONSOC_VERIFIER_INSTALLATION_H

#include "verifier/isa/Platform.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace onsoc::verifier {

/// Reads a file, or where there is none, the ready policy of that name.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
openPolicy(llvm::StringRef Name);

/// The policy that an annotated header stands for, from onsoc-cc's front end.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
translateHeader(llvm::StringRef Header, Architecture Arch,
                llvm::ArrayRef<std::string> Flags);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_INSTALLATION_H
