/* An on-chip stack that checks how it is used. Its guard zone lies below it. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD = 4096, FILL = 0xa5 };
static _Alignas(64) unsigned char memory[1 << 17];
static size_t held;

static void require(int holds, const char *what) {
  if (!holds) {
    fprintf(stderr, "the on-chip stack %s\n", what);
    exit(1);
  }
}

void *onsoc_onchip_acquire(size_t size) {
  require(!held && size <= sizeof memory - 2 * GUARD, "is taken, or too small");
  if (getenv("NO_ONCHIP_MEMORY"))
    return NULL;
  held = size;
  memset(memory, FILL, size + 2 * GUARD);
  return memory + GUARD;
}

void onsoc_onchip_release(void *start, size_t size) {
  require(start == memory + GUARD && size == held, "is not the one that was acquired");
  for (size_t i = 0; i < GUARD; i++)
    require(memory[i] == FILL && memory[GUARD + size + i] == FILL, "was overrun");
  for (size_t i = 0; i < size; i++)
    require(!memory[GUARD + i], "was not wiped");
  held = 0;
}
