// A loop over an iterator is unrolled, so the counter stays public beside the
// key, and decides a branch.
// TARGETS: all
// RUN: onsoc-c++ %target -O2 -fno-exceptions -c %s -o %t.o
// RUN: onsoc-verify %t.o | FileCheck %s
// RUN: onsoc-cc %target %link %t.o -o %t
// RUN: %run %t
// CHECK: mix: proved

#include <onsoc.h>

namespace {

/// Pairs two ranges. As in Rust's, the end is a null pointer.
struct Zip {
  unsigned *Words;
  const unsigned *Keys;
  unsigned long Index, Size;

  unsigned *next(const unsigned *&Key) {
    unsigned *Word = nullptr;
    if (Index < Size) {
      Word = Words + Index;
      Key = Keys + Index++;
    }
    return Word;
  }
};

} // namespace

extern "C" [[gnu::noinline]] void
mix(ONSOC_OUTPUT unsigned *Out, ONSOC_SECRET const unsigned *Key, unsigned N) {
  unsigned State[6] = {1, 2, 3, 4, 5, N};
  Zip Pairs = {State + 1, Key, 0, 4};
  const unsigned *Part = nullptr;
  while (unsigned *Word = Pairs.next(Part))
    *Word ^= *Part;
  for (unsigned I = 0; I < State[5]; ++I)
    Out[I] = State[0] + State[1] + State[2] * State[3] + State[4] + I;
}

int main() {
  const unsigned Key[4] = {16, 32, 64, 128};
  unsigned Out[3] = {};
  mix(Out, Key, 2);
  const unsigned Sum = 1 + 18 + 35 * 68 + 133;
  return Out[0] != Sum || Out[1] != Sum + 1 || Out[2] != 0;
}
