// Subroutines in C++, and under the flags that change calls and frames.
// RUN: %stock-cc %link -O2 -fno-exceptions %s -o %t.stock && %t.stock > %t.expected
// RUN: for flags in '' -mcmodel=large '-ffunction-sections -fcf-protection -fPIE -pie' \
// RUN:     '-fzero-call-used-regs=used-gpr -mno-red-zone -mno-sse' -fonsoc-overflow=wiped -flto; do \
// RUN:   onsoc-c++ %link -O2 $flags %s -o %t && %t | diff - %t.expected || exit; \
// RUN: done
// RUN: onsoc-c++ -O2 -c -emit-llvm %s -o %t.bc
// RUN: onsoc-c++ -O2 -S %t.bc -o - | FileCheck %s
// RUN: onsoc-c++ --target=aarch64-linux-gnu -mbranch-protection=standard -O2 -S %s -o - \
// RUN:   | FileCheck %s

// CHECK: {{call|bl}}{{.*}}stir{{.*}}.confined

#include <onsoc.h>

extern "C" int printf(const char *, ...);

#define FOUR(x) x x x x

template <typename Word> struct State {
  Word words[10];
  ~State() { words[0] = 0; }
  void stir() {
    FOUR(FOUR(FOUR(for (int i = 0; i < 10; i++) words[i] += words[(i + 1) % 10] ^ 5;)))
  }
};

// An annotated helper may be a subroutine too, as `kept` outlives the call.
static ONSOC_SECRET unsigned square(ONSOC_SECRET unsigned x) {
  FOUR(FOUR(FOUR(FOUR(x = x * x + (x >> 3);))))
  return x;
}

void mix(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key) {
  State<unsigned> state = {{key[0], key[1]}};
  FOUR(state.stir();)
  const unsigned kept = state.words[3];
  *out = square(square(square(kept))) + kept;
}

// Its frame is both realigned and of variable size, so it needs a base pointer.
void framed(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key, unsigned size) {
  alignas(64) volatile unsigned aligned[2] = {size, 7};
  volatile unsigned *variable = static_cast<unsigned *>(__builtin_alloca(4 * size));
  variable[0] = 3;
  State<unsigned> state = {{key[0], key[1]}};
  FOUR(state.stir();)
  *out = state.words[0] + aligned[1] + variable[0];
}

int main() {
  static const unsigned key[2] = {1, 2};
  static unsigned out[2];
  mix(out, key);
  framed(out + 1, key, 5);
  printf("%x %x\n", out[0], out[1]);
}
