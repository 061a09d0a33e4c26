// Cortex-M and RV64, with each floating-point ABI and with what their newest CPUs add.
// RUN: for flags in thumbv7em-none-eabi{,hf} thumbv8m.main-none-eabi{,hf} thumbv7m-none-eabi \
// RUN:     'thumbv8.1m.main-none-eabihf -mcpu=cortex-m85' 'riscv64-none-elf -march=rv64imac -mabi=lp64' \
// RUN:     'riscv64-linux-gnu -march='{rv64gc,rv64gc_zk_zks,rva23u64} 'riscv64-linux-gnu -msave-restore'; do \
// RUN:   for mode in refuse onchip; do \
// RUN:     onsoc-cc --target=$flags -O2 -fonsoc-overflow=$mode -DMODE_$mode -c %s -o %t.o && \
// RUN:     onsoc-verify %t.o | FileCheck %s || exit; \
// RUN:   done; \
// RUN: done
// CHECK: mix: proved

// RUN: for flags in thumbv6m-none-eabi thumbv8m.base-none-eabi riscv32-none-elf \
// RUN:     'riscv64-none-elf -march='{rv64imac_zcmp,rv64imac_zfinx,'rv64imafc -mabi=lp64f'}; do \
// RUN:   not onsoc-cc --target=$flags -O2 -c %s -o %t.o 2>&1 | grep 'cannot be confined for' || exit; \
// RUN: done

#include <onsoc.h>

#ifdef MODE_onchip
#define WORDS 100
#else
#define WORDS 6
#endif

void mix(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key, unsigned rounds) {
  unsigned state[WORDS];
  for (int i = 0; i < WORDS; i++)
    state[i] = key[i];
  while (rounds--)
    for (int i = 0; i < WORDS; i++) {
      const unsigned next = state[(i + 1) % WORDS];
      state[i] += (next < state[i] ? next >> 3 : next) ^ __builtin_clz(next | 1);
    }
  for (int i = 0; i < WORDS; i++)
    out[i] = state[i];
}
