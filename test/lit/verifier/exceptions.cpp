// Code that only an exception or a second return can reach is checked too.
// TARGETS: all riscv64
// RUN: clang++ %target -O2 -fPIC -c %s -o %t.o
// RUN: ld.lld -shared -znow %t.o -o %t.so
// DEFINE: %{verify} = not onsoc-verify --entry 'in_catch(public*, 0, 0, secret*)' \
// DEFINE:   --entry 'harmless_catch(public*, 0, 0, secret*) -> secret' \
// DEFINE:   --entry 'second_return()'
// RUN: %{verify} %t.o | FileCheck %s
// RUN: %{verify} %t.so | FileCheck %s
// RUN: not onsoc-verify %t.o --entry 'reads_in_cleanup(secret, public*, public)' \
// RUN:   --allow=store,call,residue | FileCheck %s --check-prefix=STORED

extern "C" {
void may_throw(long, long, long, long);
int setjmp(void *);

// CHECK: in_catch: leaks
// CHECK-NEXT: store:
void in_catch(long *Public, long, long, const long *Key) {
  try {
    may_throw(0, 0, 0, 0);
  } catch (...) {
    *Public = *Key;
  }
}

// CHECK: harmless_catch: proved
long harmless_catch(long *Public, long, long, const long *Key) {
  try {
    may_throw(0, 0, 0, 0);
  } catch (...) {
    *Public = 1;
  }
  return *Key;
}

// CHECK: second_return: unknown
// CHECK-NEXT: 'setjmp' may return twice
int second_return(void *Buffer) { return setjmp(Buffer) + 1; }

static volatile unsigned char Stored;
[[gnu::noinline]] static void store_and_throw(char Key, int Throws) {
  if (Throws) {
    Stored = Key;
    throw;
  }
}

// STORED: reads_in_cleanup: unknown
// STORED: a secret that was stored may be read by an exception's handler
void reads_in_cleanup(char Key, volatile char *Table, int Throws) {
  struct Cleanup {
    ~Cleanup() { Table[Stored] = 0; }
    volatile char *Table;
  } Guard{Table};
  store_and_throw(Key, Throws);
}
}
