// With stores allowed, a secret in memory is still one, whoever reads it and by whatever name.
// RUN: clang %aarch64 -O2 -c %s -o %t.o
// RUN: sed -n 's/^CASE(\([a-z_]*\)).*/\1(public*, secret*, public*)/p' %s > %t.policy
// RUN: not onsoc-verify %t.o --policy %t.policy --allow=store,scratch,residue,call | FileCheck %s

typedef volatile unsigned char byte;
struct context {
  byte *volatile pointer;
};
byte variable[8];
__thread byte in_thread[8];
// With these, no pointer to the key is left in an argument register.
#define ZEROS 0, 0, 0, 0, 0, 0, 0
byte *outside(byte *, ...);

#define CASE(name) int name(struct context *context, const byte *key, byte *table)

// CHECK-DAG: : directly: leaks
CASE(directly) {
  variable[0] = key[0];
  return table[variable[0]];
}

// CHECK-DAG: : elsewhere: proved
CASE(elsewhere) {
  variable[0] = key[0];
  return table[table[0]];
}

// CHECK-DAG: : read_by_alias: unknown
CASE(read_by_alias) {
  context->pointer = variable;
  variable[0] = key[0];
  return table[context->pointer[0]];
}

// CHECK-DAG: : written_by_alias: unknown
CASE(written_by_alias) {
  context->pointer = variable;
  context->pointer[0] = key[0];
  return table[variable[0]];
}

// CHECK-DAG: : alias_of_argument: unknown
CASE(alias_of_argument) {
  context->pointer = table;
  context->pointer[0] = key[0];
  return table[table[0]];
}

// CHECK-DAG: : alias_in_thread: unknown
CASE(alias_in_thread) {
  context->pointer = in_thread;
  in_thread[0] = key[0];
  return table[context->pointer[0]];
}

// CHECK-DAG: : alias_from_callee: unknown
CASE(alias_from_callee) {
  byte *same = outside(table, ZEROS);
  table[0] = key[0];
  return variable[same[0] % 8];
}

// CHECK-DAG: : callee_reads_argument: unknown
CASE(callee_reads_argument) {
  table[0] = key[0];
  return !outside(table, ZEROS);
}

// CHECK-DAG: : callee_reads_variable: unknown
CASE(callee_reads_variable) {
  variable[0] = key[0];
  return !outside(variable, ZEROS);
}

// CHECK-DAG: : callee_reads_local: unknown
CASE(callee_reads_local) {
  byte local[4] = {key[0]};
  return !outside(local, ZEROS);
}

// CHECK-DAG: : stack_argument: unknown
CASE(stack_argument) { return !outside(0, ZEROS, key[0]); }

// CHECK-DAG: : stored_after_the_call: proved
CASE(stored_after_the_call) {
  outside(0, ZEROS);
  return table[0] = key[0];
}

extern const unsigned char constants[256];
const unsigned char constants[256] = {1, 2, 3};

// CHECK-DAG: : within_constants: proved
CASE(within_constants) {
  variable[0] = key[0];
  return table[constants[table[0]]];
}

// Such an index can reach the variable from there.
// CHECK-DAG: : beyond_constants: unknown
CASE(beyond_constants) {
  variable[0] = key[0];
  return table[constants[*(volatile long *)table]];
}

// CHECK-DAG: : beyond_constants_anywhere: unknown
CASE(beyond_constants_anywhere) {
  variable[*(volatile long *)table] = key[0];
  return table[constants[*(volatile long *)table]];
}
