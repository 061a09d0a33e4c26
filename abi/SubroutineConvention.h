//===- SubroutineConvention.h - Calls with secrets --------------*- C++ -*-===//
//
// A subroutine is a private copy of a helper, which only confined functions of
// the same object call.
//
// - Arguments and results travel in registers, never on the stack. Public
//   values and pointers come first, one to a general register. Secret words
//   fill the other general registers, and then the vector registers.
// - A subroutine preserves only the frame pointer and its return address. It
//   may change any other register, and clears none.
// - A call clobbers exactly the registers that the subroutine, or one that it
//   calls, writes. The caller may keep secrets in all the others, and treats
//   the clobbered ones as secret.
// - A subroutine calls nothing but subroutines.
//
// The verifier takes none of this on trust: it follows each call.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_ABI_SUBROUTINECONVENTION_H
#define ONSOC_ABI_SUBROUTINECONVENTION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace onsoc::abi {

struct SubroutineConvention {
  llvm::ArrayRef<llvm::StringLiteral> Arguments, Results;
  /// How many vector registers, from the first, may carry 16 bytes each.
  unsigned VectorArguments, VectorResults;
  /// Those that it may push: the return address and the frame pointer.
  llvm::ArrayRef<llvm::StringLiteral> Saved;
  /// Vector registers for further arguments, beyond LLVM's convention.
  llvm::ArrayRef<llvm::StringLiteral> ExtraArguments = {};
};

namespace registers {
inline constexpr llvm::StringLiteral
    X86[] = {"rax", "rcx", "rdx", "rdi", "rsi", "r8",
             "r9",  "r12", "r13", "r14", "r15"},
    X86Saved[] = {"rbp"},
    AArch64Arguments[] = {"x20", "x21", "x22", "x23", "x24", "x25",
                          "x26", "x27", "x28", "x0",  "x1",  "x2",
                          "x3",  "x4",  "x5",  "x6",  "x7",  "x10",
                          "x11", "x12", "x13", "x14", "x9"},
    AArch64Results[] = {"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7"},
    AArch64Saved[] = {"lr", "fp"}, Arm[] = {"r0", "r1", "r2", "r3"},
    ArmSaved[] = {"lr", "r11"}, ThumbSaved[] = {"lr", "r7"},
    ArmExtra[] = {"q8", "q9", "q10", "q11"},
    RiscVArguments[] = {"x10", "x11", "x12", "x13", "x14", "x15", "x16", "x17"},
    RiscVResults[] = {"x10", "x11"}, RiscVSaved[] = {"x1", "x8"};
} // namespace registers

/// The orders are those of LLVM's regcall, preserve_none, AAPCS-VFP and lp64.
inline constexpr SubroutineConvention X86Subroutines{
    registers::X86, registers::X86, 16, 16, registers::X86Saved},
    AArch64Subroutines{registers::AArch64Arguments, registers::AArch64Results,
                       8, 8, registers::AArch64Saved},
    ArmSubroutines{registers::Arm,      registers::Arm,     4, 4,
                   registers::ArmSaved, registers::ArmExtra},
    ThumbSubroutines{registers::Arm,        registers::Arm,     4, 4,
                     registers::ThumbSaved, registers::ArmExtra},
    RiscVSubroutines{registers::RiscVArguments, registers::RiscVResults, 0, 0,
                     registers::RiscVSaved};

} // namespace onsoc::abi

#endif // ONSOC_ABI_SUBROUTINECONVENTION_H
