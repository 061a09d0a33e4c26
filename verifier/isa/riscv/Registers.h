//===- Registers.h - The RV64 register file ---------------------*- C++ -*-===//
//
// The vector extension is not modelled, so its instructions are unsupported.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ISA_RISCV_REGISTERS_H
#define ONSOC_VERIFIER_ISA_RISCV_REGISTERS_H

#include "verifier/isa/RegisterFile.h"

namespace onsoc::verifier::riscv {

/// The first is never used: x0 reads as a constant.
inline constexpr Bank General = {0, 8, 32};
inline constexpr Slice Ra = General[1], Sp = General[2], A0 = General[10];

inline constexpr Bank Status = {General.end(), 1, 8};
/// The sticky exception bits, the rounding mode, and the interrupt enables.
inline constexpr Slice Fflags = Status[0], Frm = Status[1], Sstatus = Status[2];

inline constexpr Bank Floats = {Status.end(), 8, 32};

const RegisterFile &registers();

} // namespace onsoc::verifier::riscv

#endif // ONSOC_VERIFIER_ISA_RISCV_REGISTERS_H
