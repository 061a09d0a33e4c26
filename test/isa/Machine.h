//===- Machine.h - What the checker and the runner exchange -----*- C++ -*-===//
//
// The checker writes a Machine to the runner, which runs its one instruction
// and writes the Machine back. The layout is the same on every target.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_TEST_ISA_MACHINE_H
#define ONSOC_TEST_ISA_MACHINE_H

#include <stdint.h>

namespace onsoc::isatest {

/// The runner maps these addresses, and makes only the code's page executable.
constexpr uint64_t RegionStart = 0x20000000, RegionSize = 0x400000;
constexpr uint64_t PageSize = 0x1000;
constexpr uint64_t CodePage = RegionStart + RegionSize / 2;
constexpr uint64_t CodeAddress = CodePage + PageSize - 32;
constexpr unsigned WindowSize = 768;

struct Machine {
  enum class Outcome : uint32_t {
    Ran,
    /// The processor does not have the instruction, or not in user mode.
    Illegal,
    /// It accessed memory outside the region.
    PageFault,
    /// Misaligned, privileged, or a division that overflows.
    OtherFault,
  };

  /// Bit 0 is set in Thumb code.
  uint64_t Pc;
  uint64_t WindowAddress;
  uint64_t General[32];
  uint64_t Mmx[8], Masks[8];
  /// RFLAGS, PSTATE or CPSR; MXCSR, FPSR or FPSCR; FPCR or the x87 control
  /// word; the x87 status word.
  uint32_t Status[4];
  uint32_t CodeSize;
  Outcome Ended;
  /// How many registers the runner has in Vectors, and how large they are.
  uint32_t VectorCount, VectorSize;
  uint8_t Code[16];
  uint8_t Vectors[32][64];
  uint8_t Window[WindowSize];
};

} // namespace onsoc::isatest

#endif // ONSOC_TEST_ISA_MACHINE_H
