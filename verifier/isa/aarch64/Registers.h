//===- Registers.h - The AArch64 register file ------------------*- C++ -*-===//
//
// SVE and SME are not modelled, so their instructions are unsupported.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ISA_AARCH64_REGISTERS_H
#define ONSOC_VERIFIER_ISA_AARCH64_REGISTERS_H

#include "verifier/isa/RegisterFile.h"

namespace onsoc::verifier::aarch64 {

inline constexpr Bank General = {0, 8, 32};
inline constexpr Slice Lr = General[30], Sp = General[31];

inline constexpr Bank Flags = {General.end(), 1, 8};
inline constexpr Slice Nzcv = Flags.all().part(0, 4), Carry = Flags[3];
/// Sticky exception and saturation bits, the modes, and the interrupt masks.
inline constexpr Slice Fpsr = Flags[4], Fpcr = Flags[5], Daif = Flags[6];

inline constexpr Bank System = {Flags.end(), 8, 5};
inline constexpr Bank Breakpoints = {System.end(), 8, 16};
inline constexpr Bank Watchpoints = {Breakpoints.end(), 8, 16};
inline constexpr Bank Vectors = {Watchpoints.end(), 16, 32};

const RegisterFile &registers();

} // namespace onsoc::verifier::aarch64

#endif // ONSOC_VERIFIER_ISA_AARCH64_REGISTERS_H
