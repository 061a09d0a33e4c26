//===- Relocations.h - x86-64's relocations ---------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ISA_X86_RELOCATIONS_H
#define ONSOC_VERIFIER_ISA_X86_RELOCATIONS_H

#include "verifier/isa/Relocation.h"

namespace onsoc::verifier::x86 {

extern const RelocationTable Relocations;

} // namespace onsoc::verifier::x86

#endif // ONSOC_VERIFIER_ISA_X86_RELOCATIONS_H
