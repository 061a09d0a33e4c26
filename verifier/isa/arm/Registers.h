//===- Registers.h - The 32-bit Arm register file ---------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ISA_ARM_REGISTERS_H
#define ONSOC_VERIFIER_ISA_ARM_REGISTERS_H

#include "verifier/isa/RegisterFile.h"

namespace onsoc::verifier::arm {

/// The program counter is no register here: reading it gives a constant, and
/// writing it is a jump.
inline constexpr Bank General = {0, 4, 15};
inline constexpr Slice Sp = General[13], Lr = General[14];

inline constexpr Bank Flags = {64, 1, 16};
inline constexpr Slice Nzcv = Flags.all().part(0, 4), Carry = Flags[3];
/// The sticky saturation flag, the four GE flags, and the rest of CPSR.
inline constexpr Slice Q = Flags[4], Ge = Flags[5], CpsrControl = Flags[6];
/// FPSCR's sticky bits, its modes, and the outcome of `vcmp`.
inline constexpr Slice FloatStatus = Flags[8], FloatControl = Flags[9],
                       FloatFlags = Flags[10];
inline constexpr Slice Fpscr = Flags.all().part(8, 3);

inline constexpr Bank ThreadPointers = {Flags.end(), 4, 4};
inline constexpr Bank Breakpoints = {ThreadPointers.end(), 4, 16};
inline constexpr Bank Watchpoints = {Breakpoints.end(), 4, 16};
inline constexpr Bank Vectors = {Watchpoints.end(), 16, 16};

const RegisterFile &registers();

} // namespace onsoc::verifier::arm

#endif // ONSOC_VERIFIER_ISA_ARM_REGISTERS_H
