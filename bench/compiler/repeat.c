// Usage: repeat EXAMPLE SIZE
// Prints the nanoseconds that one call of an example takes on SIZE bytes.

#include "examples/examples.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCHES = 30, BYTES_PER_BATCH = 1 << 17 };

static _Alignas(64) uint8_t in[1 << 16], out[1 << 16], key[32], iv[16];

static void chacha20(size_t size) { chacha20_xor(out, in, size, key, iv, 1); }
static void poly(size_t size) { poly1305(out, in, size, key); }
static void hmac(size_t size) { hmac_sha256(out, in, size, key, sizeof key); }
static void aes(size_t size) { aes128_ctr(out, in, size, key, iv); }

static const struct {
  const char *name;
  void (*call)(size_t size);
} examples[] = {{"chacha20", chacha20},
                {"poly1305", poly},
                {"hmac_sha256", hmac},
                {"aes128_ctr", aes}};

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

// Noise only ever adds time, so the fastest batch is the truest.
static double fastest_call(void (*call)(size_t), size_t size) {
  const size_t calls = BYTES_PER_BATCH / size;
  double fastest = __builtin_inf();
  for (int batch = 0; batch < BATCHES; batch++) {
    const double start = nanoseconds();
    for (size_t i = 0; i < calls; i++)
      call(size);
    const double each = (nanoseconds() - start) / calls;
    fastest = each < fastest ? each : fastest;
  }
  return fastest;
}

int main(int argc, char **argv) {
  const size_t size = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
  for (size_t i = 0; i < sizeof examples / sizeof *examples; i++) {
    if (size > 0 && size <= sizeof in && !strcmp(argv[1], examples[i].name)) {
      printf("%.1f\n", fastest_call(examples[i].call, size));
      return 0;
    }
  }
  fprintf(stderr, "usage: repeat EXAMPLE SIZE\n");
  return 2;
}
