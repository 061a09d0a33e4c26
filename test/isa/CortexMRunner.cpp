//===- CortexMRunner.cpp - Runs single instructions in Unicorn ------------===//
//
// Stands in for Runner.cpp on a Cortex-M33, which qemu-user cannot start.
//
//===----------------------------------------------------------------------===//

#include "test/isa/Machine.h"
#include <stdio.h>
#include <string.h>
#include <unicorn/unicorn.h>

using namespace onsoc::isatest;

namespace {

Machine M;
uint8_t Memory[RegionSize];
uc_engine *Engine;

uint8_t *at(uint64_t Address) { return Memory + (Address - RegionStart); }

void transfer(bool ToEngine) {
  auto Move = [&](int Register, void *Ours) {
    ToEngine ? uc_reg_write(Engine, Register, Ours)
             : uc_reg_read(Engine, Register, Ours);
  };
  for (int I = 0; I < 13; ++I)
    Move(UC_ARM_REG_R0 + I, &M.General[I]);
  Move(UC_ARM_REG_SP, &M.General[13]);
  Move(UC_ARM_REG_LR, &M.General[14]);
  Move(ToEngine ? UC_ARM_REG_XPSR_NZCVQG : UC_ARM_REG_XPSR, &M.Status[0]);
  Move(UC_ARM_REG_FPSCR, &M.Status[1]);
  for (int I = 0; I < 16; ++I)
    Move(UC_ARM_REG_D0 + I, M.Vectors[I / 2] + I % 2 * 8);
}

/// The instruction follows an `it` or a `nop`, and is followed by `udf`.
void placeCode() {
  const uint8_t ItState = (M.Status[0] >> 25 & 3) | (M.Status[0] >> 10 & 0x3f)
                                                        << 2;
  uint8_t Code[8] = {ItState, 0xbf, 0, 0xde, 0, 0xde, 0, 0xde};
  memcpy(Code + 2, M.Code, M.CodeSize);
  if (memcmp(at(CodeAddress - 2), Code, sizeof Code) != 0) {
    memcpy(at(CodeAddress - 2), Code, sizeof Code);
    uc_ctl_remove_cache(Engine, CodePage, CodePage + PageSize);
  }
}

void run() {
  memcpy(at(M.WindowAddress), M.Window, WindowSize);
  placeCode();
  transfer(/*ToEngine=*/true);
  const uc_err Error = uc_emu_start(Engine, CodeAddress - 1, 0, 0, 0);
  transfer(/*ToEngine=*/false);
  M.Pc = 0;
  uc_reg_read(Engine, UC_ARM_REG_PC, &M.Pc);
  using Outcome = Machine::Outcome;
  M.Ended = Error == UC_ERR_READ_UNMAPPED || Error == UC_ERR_WRITE_UNMAPPED
                ? Outcome::PageFault
            : M.Pc != CodeAddress          ? Outcome::Ran
            : Error == UC_ERR_INSN_INVALID ? Outcome::Illegal
                                           : Outcome::OtherFault;
  M.Pc |= 1;
  M.VectorCount = 8;
  M.VectorSize = 16;
  memcpy(M.Window, at(M.WindowAddress), WindowSize);
}

} // namespace

int main() {
  // Without a floating-point context, the first use of the FPU resets FPSCR.
  const uint32_t HasFloatContext = 0xc;
  uc_context *Reset = nullptr;
  if (uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &Engine) ||
      uc_ctl_set_cpu_model(Engine, UC_CPU_ARM_CORTEX_M33) ||
      uc_mem_map_ptr(Engine, RegionStart, RegionSize,
                     UC_PROT_READ | UC_PROT_WRITE, Memory) ||
      uc_mem_protect(Engine, CodePage, PageSize, UC_PROT_ALL) ||
      uc_reg_write(Engine, UC_ARM_REG_CONTROL, &HasFloatContext) ||
      uc_context_alloc(Engine, &Reset) || uc_context_save(Engine, Reset))
    return 1;
  while (fread(&M, sizeof M, 1, stdin)) {
    uc_context_restore(Engine, Reset);
    run();
    if (!fwrite(&M, sizeof M, 1, stdout) || fflush(stdout))
      return 1;
  }
  return 0;
}
