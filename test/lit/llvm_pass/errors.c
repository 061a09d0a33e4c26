// An error gives the line, the variable and where the secret came from, with or
// without -g, and leaves no file.
// RUN: rm -f %t.o
// RUN: not onsoc-cc -O2 -c %s -o %t.o -fno-caret-diagnostics 2>&1 | FileCheck %s
// RUN: not onsoc-cc -O0 -g -c %s -o %t.o -fno-caret-diagnostics 2>&1 | FileCheck %s
// RUN: not test -e %t.o

#include <onsoc.h>

extern const unsigned char sbox[256];
void consume(const unsigned *words);
int print(const char *format, ...);

static void put(unsigned *to, unsigned word) { *to = word; }

// CHECK: errors.c:[[#@LINE-2]]:52: error: a secret derived from 'key' is stored through 'cache', which is neither ONSOC_OUTPUT nor ONSOC_ONCHIP [store]
// CHECK: errors.c:[[#@LINE+4]]:3: note: in the call to 'put' here
// CHECK: errors.c:[[#@LINE+2]]:25: note: the secret is read from 'key' here
void store(unsigned *cache, ONSOC_SECRET const unsigned *key) {
  const unsigned word = key[1];
  put(cache, word * 3);
}

// CHECK: errors.c:[[#@LINE+3]]:10: error: a secret derived from 'byte' decides an address in 'sbox', which shows on the memory bus [address]
// CHECK: errors.c:[[#@LINE+1]]:1: note: the secret comes from the parameter 'byte' of 'address'
ONSOC_SECRET unsigned address(ONSOC_SECRET unsigned char byte) {
  return sbox[byte];
}

// CHECK: errors.c:[[#@LINE+2]]:11: error: a secret derived from 'key' decides a branch [branch]
void branch(volatile int *port, ONSOC_SECRET unsigned key) {
  if (key & 1)
    *port = 1;
}

// CHECK: errors.c:[[#@LINE+3]]:3: error: 'copy' holds a secret derived from 'key', but must be in memory because its address is passed to 'consume' [store]
void escape(ONSOC_SECRET unsigned key) {
  const unsigned copy[2] = {key, ~key};
  consume(copy);
}

// CHECK: errors.c:[[#@LINE+1]]:{{[0-9]+}}: error: a secret derived from 'key' is passed to 'print', {{.*}} [call]
void passed(ONSOC_SECRET unsigned key) { print("%x", key); }

// CHECK: errors.c:[[#@LINE+1]]:{{[0-9]+}}: error: the address of the secret 'key' is passed to 'consume', {{.*}} [call]
void by_address(ONSOC_SECRET const unsigned *key) { consume(key); }

// CHECK: errors.c:[[#@LINE+2]]:3: error: a secret derived from 'key' is still needed after the call to 'print', {{.*}} [call]
ONSOC_OUTPUT unsigned across(ONSOC_SECRET unsigned key) {
  print("working");
  return key * key;
}

// CHECK: errors.c:[[#@LINE+1]]:{{[0-9]+}}: error: a secret derived from 'key' is returned, but 'residue' is declared neither {{.*}} [residue]
unsigned residue(ONSOC_SECRET unsigned key) { return key + 1; }

// CHECK: errors.c:[[#@LINE+1]]:1: error: the secret parameter 'key' of 'seventh' would be passed on the stack
void seventh(int a, int b, int c, int d, int e, int f, ONSOC_SECRET int key) {}

// CHECK: error: 'pool' holds a secret derived from 'key', but does not fit in registers: 8192 bytes are live, and 376 are available
ONSOC_SECRET unsigned huge(ONSOC_SECRET unsigned key, unsigned index) {
  unsigned pool[2048];
  for (int i = 0; i < 2048; i++)
    pool[i] = key *= 69069;
  return pool[index];
}
