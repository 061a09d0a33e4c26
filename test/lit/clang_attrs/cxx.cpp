// The annotations in C++: both spellings, references, methods and templates.
// TARGETS: x86_64 thumb
// RUN: onsoc-c++ %target -O1 -c %s -o %t.o
// RUN: onsoc-verify %t.o | llvm-cxxfilt | FileCheck %s
// RUN: onsoc-c++ %target -O0 -c %s -o %t.o
// RUN: onsoc-c++ %target -DLEAK -c %s -o %t.o -Xclang -verify -Xclang -verify-ignore-unexpected=note

#include <onsoc.h>

namespace crypto {

struct Cipher {
  // CHECK-DAG: crypto::Cipher::encrypt({{.*}}: proved
  void encrypt([[onsoc::output]] unsigned &Out, unsigned In) const;
  unsigned mix(unsigned Value) const { return Value * Key[0] ^ Key[1]; }

  unsigned Rounds;
  [[onsoc::secret]] unsigned Key[2];
};

void Cipher::encrypt(unsigned &Out, unsigned In) const {
  const auto Round = [&](unsigned Value) { return mix(Value) + 1; };
  for (unsigned R = 0; R < Rounds; ++R)
    In = Round(In);
  Out = In;
}

// CHECK-DAG: crypto::fold<unsigned int>({{.*}}: proved
// CHECK-DAG: crypto::fold<unsigned long long>({{.*}}: proved
template <typename Word> ONSOC_OUTPUT Word fold(ONSOC_SECRET const Word *Key) {
  ONSOC_SECRET Word Sum = Key[0];
  return Sum ^ Key[1];
}
template unsigned fold(const unsigned *);
template unsigned long long fold(const unsigned long long *);

struct Pair {
  unsigned Low, High;
};

// CHECK-DAG: crypto::publish({{.*}}: proved
void publish(Pair *To, ONSOC_SECRET const unsigned &Key) {
  *To = onsoc_declassify(Pair{Key * 3, Key >> 1});
}

#ifdef LEAK
unsigned Last;

void inferred(const Cipher &C) {
  Last = C.mix(1); // expected-error {{[store]}}
}

void assigned(Cipher &To, const Cipher &From) {
  To = From; // expected-error {{[store]}}
}

void (*const Lambda)(unsigned) = [](ONSOC_SECRET unsigned Key) {
  Last = Key; // expected-error {{[store]}}
};
void call() { Lambda(1); }

struct Cache {
  explicit Cache(ONSOC_SECRET unsigned Key);
  unsigned Word;
};
Cache::Cache(unsigned Key) : Word(Key) {} // expected-error {{[store]}}

template <typename Word> void keep(ONSOC_SECRET Word Key) {
  Last = Key; // expected-error {{[store]}}
}
template void keep(unsigned);
#endif

} // namespace crypto
