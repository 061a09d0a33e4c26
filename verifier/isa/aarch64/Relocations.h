//===- Relocations.h - AArch64's relocations --------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ISA_AARCH64_RELOCATIONS_H
#define ONSOC_VERIFIER_ISA_AARCH64_RELOCATIONS_H

#include "verifier/isa/Relocation.h"

namespace onsoc::verifier::aarch64 {

extern const RelocationTable Relocations;

} // namespace onsoc::verifier::aarch64

#endif // ONSOC_VERIFIER_ISA_AARCH64_RELOCATIONS_H
