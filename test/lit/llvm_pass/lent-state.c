// Memory that is given to another function as its state is secret, though it has no annotation.
// DEFINE: %{verify} = -c %s -o %t.o -ferror-limit=0 -Xclang -verify-ignore-unexpected=note -Xclang -verify
// RUN: onsoc-cc -O2 -DLOCAL %{verify}=local
// RUN: not onsoc-cc -O2 -DREAD=buffer -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=ADDRESS
// RUN: not onsoc-cc -O2 -DREAD=variable -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=ADDRESS
// ADDRESS: error: in the code for this, a secret decides an address
// RUN: not onsoc-cc -O2 -DLOCAL -fonsoc-overflow=wiped -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=WIPED
// WIPED: a local on a wiped stack is given to 'derive'
// RUN: onsoc-cc %x86_64 -O2 -S %s -o - | FileCheck %s

#include <onsoc.h>

void derive(ONSOC_SECRET ONSOC_OUTPUT unsigned *state, ONSOC_SECRET const unsigned *key);
void encrypt(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *state);
void explicit_bzero(void *, onsoc_size_t);
unsigned variable[8], count;

#if defined(LOCAL)
int looks_up(ONSOC_SECRET const unsigned *key, const int *table) {
  unsigned local[8];
  derive(local, key);
  return onsoc_declassify(table[local[0] & 7]); // local-error {{decides an address}}
}

void publishes(ONSOC_SECRET const unsigned *key, unsigned *to) {
  unsigned local[8];
  derive(local, key);
  *to = local[1]; // local-error {{is stored through 'to'}}
}

#elif defined(READ)
int looks_up(ONSOC_SECRET const unsigned *key, const int *table, unsigned *buffer) {
  derive(READ, key);
  return table[READ[1] & 7];
}

#else
int beside_it(ONSOC_SECRET const unsigned *key, const int *table) {
  derive(variable, key);
  return table[++count];
}

// Such a local stays in memory, so its wipe must stay too.
// CHECK-LABEL: wipes:
// CHECK: call{{.*}}encrypt
// CHECK: {{xmm[0-9]+|\$0}}, {{[0-9]*}}(%rsp)
// CHECK: ret
void wipes(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key) {
  unsigned local[8];
  derive(local, key);
  encrypt(out, local);
  __builtin_memset(local, 0, sizeof local);
  __asm__ volatile("" : : "r"(local) : "memory");
}

// What is an output may be given to any code.
void send(const unsigned *);
__attribute__((noinline)) void mask(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key) {
  *out = *key ^ 1;
}
void sends(ONSOC_SECRET const unsigned *key) {
  mask(variable, key);
  send(variable);
}

struct context {
  unsigned count;
  ONSOC_SECRET ONSOC_OUTPUT unsigned state[8];
};
void update(struct context *);

// A struct says itself which fields are state.
void start(struct context *, ONSOC_SECRET const unsigned *key);
int counts(struct context *own, struct context **other, ONSOC_SECRET const unsigned *key, const int *table) {
  start(own, key);
  start(*other, key);
  return table[own->count + (*other)->count];
}

static void pass_on(struct context *context) { update(context); }
struct context *current;
void update_current(void);
void *memset(void *, int, onsoc_size_t);
static void *(*const volatile fill)(void *, int, onsoc_size_t) = memset;

// Likewise one with state fields, however it is lent and however it is wiped.
#define CASE(name, lend, wipe)              \
  void name(ONSOC_SECRET const unsigned *key) { \
    struct context local = {0};             \
    local.state[0] = key[0];                \
    lend;                                   \
    wipe;                                   \
  }

// CHECK-LABEL: by_name:
// CHECK: call{{.*}}update
// CHECK: {{(xmm[0-9]+|\$0), [0-9]*\(%rsp}}
// CHECK: ret
CASE(by_name, update(&local), explicit_bzero(&local, sizeof local))

// CHECK-LABEL: by_loop:
// CHECK: call{{.*}}update
// CHECK: {{(xmm[0-9]+|\$0), [0-9]*\(%rsp}}
// CHECK: ret
CASE(by_loop, pass_on(&local), for (unsigned i = 0; i < sizeof local; i++) ((volatile char *)&local)[i] = 0)

// CHECK-LABEL: by_barrier:
// CHECK: call{{.*}}update
// CHECK: {{(xmm[0-9]+|\$0), [0-9]*\(%rsp}}
// CHECK: ret
CASE(by_barrier, update(&local), memset(&local, 0, sizeof local); __asm__ volatile("" : : "r"(&local) : "memory"))

// CHECK-LABEL: by_pointer:
// CHECK: call{{.*}}update
// CHECK: {{(xmm[0-9]+|\$0), [0-9]*\(%rsp}}
// CHECK: ret
CASE(by_pointer, current = &local; update_current(); current = 0, fill(&local, 0, sizeof local))

static void (*const volatile updater)(struct context *) = update;
// CHECK-LABEL: to_a_pointer:
// CHECK: call
// CHECK: {{(xmm[0-9]+|\$0), [0-9]*\(%rsp}}
// CHECK: retq
CASE(to_a_pointer, updater(&local), explicit_bzero(&local, sizeof local))

__attribute__((weak)) void hook(struct context *context) {}
// CHECK-LABEL: to_a_weak_function:
// CHECK: call{{.*}}hook
// CHECK: {{(xmm[0-9]+|\$0), [0-9]*\(%rsp}}
// CHECK: retq
CASE(to_a_weak_function, hook(&local), explicit_bzero(&local, sizeof local))

// CHECK-LABEL: to_assembly:
// CHECK: pause
// CHECK: {{(xmm[0-9]+|\$0), -?[0-9]*\(%rsp}}
// CHECK: retq
CASE(to_assembly, __asm__ volatile("pause" : : "r"(&local) : "memory"), explicit_bzero(&local, sizeof local))
#endif
