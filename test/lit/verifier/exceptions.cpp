// Code that only an exception or a second return can reach is checked too.
// TARGETS: all riscv64
// RUN: clang++ %target -O2 -fPIC -c %s -o %t.o
// RUN: ld.lld -shared -znow %t.o -o %t.so
// DEFINE: %{verify} = not onsoc-verify --entry 'in_catch(public*, 0, 0, secret*)' \
// DEFINE:   --entry 'harmless_catch(public*, 0, 0, secret*) -> secret' \
// DEFINE:   --entry 'second_return()'
// RUN: %{verify} %t.o | FileCheck %s
// RUN: %{verify} %t.so | FileCheck %s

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
}
