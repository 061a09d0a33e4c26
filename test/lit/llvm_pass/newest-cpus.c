// Plain C for today's CPUs is confined, with no instruction that the verifier lacks.
// DEFINE: %{each} = for mode in refuse wiped; do onsoc-cc -O2 -fonsoc-overflow=$mode -c %s -o %t.o
// RUN: %{each} %x86_64 -march=x86-64-v4 || exit; done
// RUN: %{each} %x86_64 -march=bdver4 || exit; done
// RUN: %{each} %x86_64 -march=sapphirerapids || exit; done
// RUN: %{each} %x86_64 -march=diamondrapids || exit; done
// RUN: %{each} %x86_64 -march=arrowlake-s || exit; done
// RUN: llvm-objdump -d %t.o | grep '{vex}.*vpmadd52luq'
// RUN: %{each} %aarch64 -mcpu=neoverse-v2 || exit; done
// RUN: %{each} %aarch64 -march=armv9.6-a+sve2+sme2 || exit; done

// An audit quotes what it does not know.
// RUN: %stock-cc %aarch64 -O2 -mcpu=neoverse-v2 -c %s -o %t.o
// RUN: not onsoc-verify --entry 'lanes(output*, secret*)' %t.o | FileCheck %s
// CHECK: unknown: the instruction is not supported
// CHECK-NEXT: mul z{{[0-9]+}}.d

#include <onsoc.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t two __attribute__((vector_size(16)));
typedef uint64_t eight __attribute__((vector_size(64)));

void loop(ONSOC_OUTPUT uint32_t *restrict out, ONSOC_SECRET const uint32_t *key, size_t size) {
  for (size_t i = 0; i < size; i++)
    out[i] = key[i] * key[i + 1];
}

void lanes(ONSOC_OUTPUT two *out, ONSOC_SECRET const two *key) {
  const two mixed = key[0] * key[1] ^ key[2];
  *out = mixed >> 7 | mixed << 57;
}

void products(ONSOC_OUTPUT eight *out, ONSOC_SECRET const eight *key) {
  *out = (key[0] & 0xfffffff) * (key[1] & 0xfffff) + key[2];
}

void dot(ONSOC_OUTPUT int *out, ONSOC_SECRET const signed char *key, const signed char *in) {
  int sum = 0;
  for (int i = 0; i < 64; i++)
    sum += key[i] * in[i];
  *out = sum;
}

typedef uint16_t shorts __attribute__((vector_size(16)));
void moves_shorts(ONSOC_OUTPUT uint16_t *out, ONSOC_SECRET const uint16_t *key, const shorts *in) {
  const shorts product = (shorts){*key} * in[0];
  *out = __builtin_reduce_add((product + (product >> 3)) * in[1]);
}

void copy(ONSOC_OUTPUT char *out, ONSOC_SECRET const char *key, size_t size) {
  __builtin_memcpy(out, key, size);
}

ONSOC_OUTPUT long counts(ONSOC_SECRET long key, long least) {
  return (key > least ? key : least) + __builtin_popcountl(key) + (key < 0 ? -key : key);
}

#ifdef __aarch64__
void with_dit(ONSOC_OUTPUT uint64_t *out, ONSOC_SECRET const uint64_t *key) {
  uint64_t before;
  __asm__ volatile("mrs %0, dit; msr dit, %1" : "=&r"(before) : "r"(1UL << 24) : "memory");
  *out = key[0] * key[1];
  __asm__ volatile("msr dit, %0" : : "r"(before) : "memory");
}
#endif
