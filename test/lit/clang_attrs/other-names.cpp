// A secret stays one when it is read by another name than its own.
// RUN: onsoc-c++ -O2 -c %s -o %t.o -Xclang -verify -Xclang -verify-ignore-unexpected=note
// RUN: onsoc-c++ -DVIRTUAL -fsyntax-only %s -Xclang -verify=virtual
// RUN: not onsoc-c++ -DALIAS -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: 'other' is an alias of the secret 'key', and would be read as public

#include <onsoc.h>

struct Context {
  unsigned id;
  union {
    ONSOC_SECRET unsigned words[2];
    unsigned char bytes[12];
  };
};

void by_a_union(unsigned *log, const Context &c) {
  log[0] = c.bytes[7]; // expected-error {{[store]}}
  log[1] = c.bytes[8] + c.id;
}

struct Pair {
  unsigned id;
  ONSOC_SECRET unsigned key;
};

void by_a_member_pointer(unsigned *log, const Pair *pair, unsigned Pair::*which) {
  *log = pair->*which; // expected-error {{[store]}}
}

void by_a_capture(unsigned *log, const unsigned *device) {
  ONSOC_SECRET const unsigned *cursor = device;
  auto next = [&] { return *cursor++; };
  *log = next(); // expected-error {{from 'cursor'}}
}

struct Large {
  unsigned words[8];
};

Large as_the_result(unsigned seed) {
  ONSOC_SECRET Large key = {{seed}};
  return key; // expected-error {{[store]}}
}

extern ONSOC_SECRET const unsigned *cursor;
static unsigned next(const unsigned **from) {
  return *(*from)++; // expected-error {{[address]}} expected-error {{[store]}}
}
void by_its_address(ONSOC_OUTPUT unsigned *out) { *out = next(&cursor); }

void after_an_assignment(unsigned *log, ONSOC_SECRET const unsigned *key, const unsigned *spare) {
  key = spare;
  *log = *key; // expected-error {{from 'key'}}
}

#if defined(VIRTUAL)
struct Store {
  virtual ONSOC_SECRET unsigned key() = 0; // virtual-error {{no effect on the result of a virtual function}}
};
#elif defined(ALIAS)
ONSOC_SECRET unsigned key;
extern unsigned other __attribute__((alias("key")));
#endif
