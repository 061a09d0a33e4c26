//===- Relocations.h - RISC-V's relocations ---------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ISA_RISCV_RELOCATIONS_H
#define ONSOC_VERIFIER_ISA_RISCV_RELOCATIONS_H

#include "verifier/isa/Relocation.h"

namespace onsoc::verifier::riscv {

extern const RelocationTable Relocations;

} // namespace onsoc::verifier::riscv

#endif // ONSOC_VERIFIER_ISA_RISCV_RELOCATIONS_H
