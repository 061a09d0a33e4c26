//===- Registers.h - The x86-64 register file -------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ISA_X86_REGISTERS_H
#define ONSOC_VERIFIER_ISA_X86_REGISTERS_H

#include "verifier/isa/RegisterFile.h"

namespace onsoc::verifier::x86 {

inline constexpr Bank General = {0, 8, 16};
inline constexpr Slice Rax = General[0], Rcx = General[1], Rdx = General[2],
                       Rbx = General[3], Rsp = General[4], Rbp = General[5],
                       Rsi = General[6], Rdi = General[7], R11 = General[11];

inline constexpr Bank Flags = {General.end(), 1, 16};
inline constexpr Slice SF = Flags[0], ZF = Flags[1], OF = Flags[2],
                       CF = Flags[3], PF = Flags[4], AF = Flags[5];
inline constexpr Slice StatusFlags = Flags.all().part(0, 6);
inline constexpr Slice ParityAndAdjust = Flags.all().part(4, 2);
/// The rest of RFLAGS, which only `popf` can give a value.
inline constexpr Slice SystemFlags = Flags[6];
/// MXCSR's sticky exception bits, and its modes.
inline constexpr Slice SseStatus = Flags[8], SseControl = Flags[9];
/// The x87 status, tag and control words.
inline constexpr Slice X87Status = Flags[10], X87Control = Flags[11];

inline constexpr Bank System = {Flags.end(), 8, 4};
inline constexpr Slice FsBase = System[0], GsBase = System[1];
inline constexpr Bank Debug = {System.end(), 8, 4};
/// These are also the x87 registers.
inline constexpr Bank Mmx = {Debug.end(), 8, 8};
inline constexpr Bank Masks = {Mmx.end(), 8, 8};
inline constexpr Bank Vectors = {Masks.end(), 64, 32};

const RegisterFile &registers();

} // namespace onsoc::verifier::x86

#endif // ONSOC_VERIFIER_ISA_X86_REGISTERS_H
