// Lets tests of -fonsoc-overflow=onchip run on a machine that has no SRAM.
// This array is DRAM, so it protects nothing: never link it into a product.

#include <onsoc/onchip.h>
#include <stdlib.h>

__attribute__((constructor)) static void stand_in_for_sram(void) {
  static _Alignas(ONSOC_ONCHIP_ALIGNMENT) char memory[256 << 10];
  if (onsoc_onchip_use_memory(memory, sizeof memory))
    abort();
}
