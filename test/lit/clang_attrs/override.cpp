// An override has the annotations of what it overrides, and so have its thunks.
// TARGETS: x86_64 thumb
// RUN: onsoc-c++ %target -O0 -c %s -o %t.o
// RUN: onsoc-verify %t.o | llvm-cxxfilt | FileCheck %s
// RUN: onsoc-c++ %target -DLEAK -O2 -c %s -o %t.o -Xclang -verify -Xclang -verify-ignore-unexpected=note

#include <onsoc.h>

struct Named {
  virtual const char *name();
};
struct Mac {
  virtual void sign(ONSOC_OUTPUT long *tag, ONSOC_SECRET long key) = 0;
};

// CHECK-DAG: {{ }}Square::sign(long*, long): proved
// CHECK-DAG: thunk to Square::sign(long*, long): proved
struct Square : Named, Mac {
  void sign(long *tag, long key) override;
};
void Square::sign(long *tag, long key) { *tag = key * key; }

#ifdef LEAK
long last;

struct Grandchild : Square {
  void sign(long *, long key) override;
};
void Grandchild::sign(long *, long key) {
  last = key; // expected-error 1+ {{[store]}}
}

template <typename Base> struct Traced : Base {
  void sign(long *, long key) override {
    last = key + 1; // expected-error 1+ {{[store]}}
  }
};
template struct Traced<Mac>;

namespace {
struct Local : Mac {
  void sign(long *, long key) override {
    last = key + 2; // expected-error {{[store]}}
  }
};
} // namespace
Mac *make() { return new Local; }
#endif
