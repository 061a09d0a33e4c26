//===- Targets.h - The implementations of Isa -------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ISA_TARGETS_H
#define ONSOC_VERIFIER_ISA_TARGETS_H

#include "verifier/isa/Isa.h"

namespace onsoc::verifier {

std::unique_ptr<Isa> createX86();
std::unique_ptr<Isa> createAArch64();
std::unique_ptr<Isa> createArm();

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ISA_TARGETS_H
