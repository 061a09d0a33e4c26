// Asks for its key, as kernel code does, and is given the same one each time.

#include <onsoc.h>
#include <stdint.h>

enum { Words = 200 };

ONSOC_SECRET unsigned __int128 Master = 0x0123456789abcdef;

ONSOC_IRQS_OFF ONSOC_SECRET unsigned __int128 onsoc_seal_key(void) {
  return Master;
}

ONSOC_IRQS_OFF void work(ONSOC_OUTPUT uint64_t *Out,
                         ONSOC_SECRET const uint64_t *Key) {
  volatile uint64_t Table[Words];
  for (int I = 0; I < Words; ++I)
    Table[I] = Key[0];
  *Out = Table[Words - 1];
}
