// With stores allowed, a secret is read back at a distance that only branches have copied.
// RUN: clang %aarch64 -O2 -c %s -o %t.o
// RUN: sed -n 's/^CASE(\([a-z_]*\)).*/\1(public*, secret*, public*, public)/p' %s > %t.policy
// RUN: not onsoc-verify %t.o --policy %t.policy --allow=store,residue | FileCheck %s

typedef volatile unsigned char byte;
typedef unsigned long word;
byte variable[8];

static inline byte *reach(byte *target, byte *from) {
  word distance = (word)target - (word)from, copy = 0;
  for (word bit = 1UL << 63; bit; bit >>= 1)
    if (copy + bit <= distance) {
      __asm__ volatile("");
      copy += bit;
    }
  return from + copy;
}

#define CASE(name) int name(byte *buffer, const byte *key, byte *table, word size)

// CHECK-DAG: : variable_read: unknown
CASE(variable_read) {
  byte *alias = reach(variable, table);
  *variable = *key;
  return table[*alias];
}

// CHECK-DAG: : variable_written: unknown
CASE(variable_written) {
  *reach(variable, buffer) = *key;
  return table[*variable];
}

// CHECK-DAG: : argument_read: unknown
CASE(argument_read) {
  byte *alias = reach(buffer, table);
  *buffer = *key;
  return variable[*alias & 7];
}

// CHECK-DAG: : argument_from_variable: unknown
CASE(argument_from_variable) {
  byte *alias = reach(buffer, variable);
  *buffer = *key;
  return table[*alias];
}

// CHECK-DAG: : ordinary_loop: proved
CASE(ordinary_loop) {
  for (byte *end = table + size; table != end; table++)
    *buffer++ = *key ^ variable[*table & 7];
  return 0;
}
