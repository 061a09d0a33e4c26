//===- Identify.h - Which target a file is for ------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_LOADER_IDENTIFY_H
#define ONSOC_VERIFIER_LOADER_IDENTIFY_H

#include "verifier/isa/Platform.h"
#include "llvm/Object/ELF.h"

namespace onsoc::verifier {

/// Fails for code that no lifter would decode rightly.
template <typename ELFT>
llvm::Expected<Architecture>
identifyTarget(const llvm::object::ELFFile<ELFT> &Elf);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_LOADER_IDENTIFY_H
