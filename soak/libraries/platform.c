// What the libraries import, beyond tools/execution/support.c, for the
// emulator.

#include <stddef.h>

// The leak test compares the registers on entry to this section.
#define UNANALYSED __attribute__((aligned(4), section("unanalysed")))

void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);

UNANALYSED void between_calls(void) {}

UNANALYSED void *malloc(size_t size) {
  static _Alignas(16) char heap[1 << 14];
  static size_t used;
  size = (size + 15) & -16;
  if (size > sizeof heap - used)
    return NULL;
  used += size;
  return heap + used - size;
}

// No memory is used twice, so it is all zeros.
void *calloc(size_t count, size_t size) { return malloc(count * size); }

UNANALYSED void free(void *memory) {}

void explicit_bzero(void *bytes, size_t size) { memset(bytes, 0, size); }

void __explicit_bzero_chk(void *bytes, size_t size, size_t room) {
  memset(bytes, 0, size);
}

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room) {
  return memcpy(to, from, size);
}

void *__memset_chk(void *to, int byte, size_t size, size_t room) {
  return memset(to, byte, size);
}
