//===- Relocations.h - 32-bit Arm's relocations -----------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ISA_ARM_RELOCATIONS_H
#define ONSOC_VERIFIER_ISA_ARM_RELOCATIONS_H

#include "verifier/isa/Relocation.h"

namespace onsoc::verifier::arm {

extern const RelocationTable Relocations;

} // namespace onsoc::verifier::arm

#endif // ONSOC_VERIFIER_ISA_ARM_RELOCATIONS_H
