// The platform's half of -fonsoc-overflow=onchip. overflow.py takes this array
// for SRAM.

#include <stddef.h>

_Alignas(4096) char sram[1 << 16];

// The registers are compared on entry to this section.
#define UNANALYSED __attribute__((aligned(4), section("unanalysed")))

UNANALYSED void *onsoc_onchip_acquire(size_t size) {
  return size <= sizeof sram ? sram : NULL;
}

UNANALYSED void onsoc_onchip_release(void *memory, size_t size) {}
