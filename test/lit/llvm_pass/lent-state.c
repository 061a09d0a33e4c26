// Only memory that its owner declares as state may be given to another function as its state.
// DEFINE: %{verify} = -c %s -o %t.o -ferror-limit=0 -Xclang -verify-ignore-unexpected=note -Xclang -verify
// RUN: onsoc-cc -O2 -DUNDECLARED %{verify}
// RUN: onsoc-cc %x86_64 -O2 -S %s -o - | FileCheck %s

// With an overflow stack, the verifier alone refuses it.
// RUN: not onsoc-cc -O2 -DGIVE=local -fonsoc-overflow=wiped -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=STORE
// RUN: not onsoc-cc -O2 -DGIVE=buffer -fonsoc-overflow=wiped -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=STORE
// RUN: not onsoc-cc -O2 -DGIVE=variable -fonsoc-overflow=wiped -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=STORE
// RUN: not onsoc-cc -O2 -DGIVE='(unsigned *)0x10000' -fonsoc-overflow=wiped -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=STORE
// STORE: error: the code for this stores a secret to memory

// State may hold working values, which an output may not.
// RUN: not onsoc-cc -O2 -DGIVE=out -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=SCRATCH
// SCRATCH: error: {{.*}}[scratch]

// Where stores are allowed, the state is followed as any stored secret is.
// DEFINE: %{allowed} = onsoc-cc -O2 -fonsoc-allow=store -c %s -o %t.o
// RUN: %{allowed} -DGIVE=buffer
// RUN: %{allowed} -DGIVE=local
// RUN: not %{allowed} -DGIVE=local -DTHEN='table[local[1] & 7]' 2>&1 | FileCheck %s --check-prefix=ADDRESS
// RUN: not %{allowed} -DGIVE=buffer -DTHEN='table[buffer[1] & 7]' 2>&1 | FileCheck %s --check-prefix=ADDRESS
// RUN: not %{allowed} -DGIVE=variable -DTHEN='table[variable[1] & 7]' 2>&1 | FileCheck %s --check-prefix=ADDRESS
// ADDRESS: error: {{.*}} decides an address
// RUN: not %{allowed} -DGIVE='*copy = buffer' -DTHEN='table[(*copy)[1] & 7]' 2>&1 | FileCheck %s --check-prefix=UNPROVED
// RUN: not %{allowed} -DGIVE=buffer -DTHEN='(send(buffer), 0)' 2>&1 | FileCheck %s --check-prefix=UNPROVED
// RUN: not %{allowed} -DGIVE=local -DTHEN='(send(local), 0)' 2>&1 | FileCheck %s --check-prefix=UNPROVED
// UNPROVED: error: {{.*(cannot be proved|decides an address)}}

#include <onsoc.h>

struct context {
  unsigned count;
  ONSOC_SECRET ONSOC_OUTPUT unsigned state[8];
};

void derive(ONSOC_SECRET ONSOC_OUTPUT unsigned *state, ONSOC_SECRET const unsigned *key);
void send(const unsigned *);
void explicit_bzero(void *, onsoc_size_t);
unsigned variable[8];

#if defined(UNDECLARED)
void to_local(ONSOC_SECRET const unsigned *key) {
  unsigned local[8];
  derive(local, key); // expected-error {{'local' holds a secret, but must be in memory}}
}

void to_argument(ONSOC_SECRET const unsigned *key, unsigned *buffer) {
  derive(buffer, key); // expected-error {{'derive' keeps secret state in 'buffer', which is not declared as state}}
}

void to_global(ONSOC_SECRET const unsigned *key) {
  derive(variable, key); // expected-error {{state in 'variable'}}
}

void to_key(ONSOC_SECRET unsigned *key) {
  derive(key, key); // expected-error {{state in 'key'}}
}

void to_neighbour(ONSOC_SECRET const unsigned *key, struct context *context) {
  derive(&context->count, key); // expected-error {{is not declared as state}}
}

void to_either(ONSOC_SECRET const unsigned *key, struct context *context, unsigned **other) {
  derive(*other ? *other : context->state, key); // expected-error {{is not declared as state}}
}

__attribute__((noinline)) void derive_here(ONSOC_SECRET ONSOC_OUTPUT unsigned *state, ONSOC_SECRET const unsigned *key) {
  *state = *key;
}
void in_this_file(ONSOC_SECRET const unsigned *key, unsigned *buffer) {
  derive_here(buffer, key); // expected-error {{state in 'buffer'}}
}

#elif defined(GIVE)
#ifndef THEN
#define THEN 0
#endif
int gives(ONSOC_SECRET const unsigned *key, const int *table, unsigned *buffer, unsigned *volatile *copy,
          ONSOC_OUTPUT unsigned *out) {
  unsigned local[8];
  derive(GIVE, key);
  return onsoc_declassify(THEN);
}

#else
struct context global;
void declared(ONSOC_SECRET const unsigned *key, ONSOC_SECRET ONSOC_OUTPUT unsigned *state, struct context *context,
              ONSOC_ONCHIP unsigned *on_chip) {
  struct context local;
  derive(state, key);
  derive(context->state + 1, key);
  derive(global.state, key);
  derive(local.state, key);
  derive(on_chip, key);
  derive(0, key);
  send(variable);
}

// A helper is judged by what its caller gives it.
static void relay(unsigned *to, ONSOC_SECRET const unsigned *key) { derive(to, key); }
void relays(ONSOC_SECRET const unsigned *key, ONSOC_SECRET ONSOC_OUTPUT unsigned *state) { relay(state, key); }

// A function with no secrets of its own is not confined.
void ordinary(const unsigned *key) { derive(variable, key); }

// What is an output may be given to any code.
__attribute__((noinline)) void mask(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key) {
  *out = *key ^ 1;
}
void sends(ONSOC_SECRET const unsigned *key) {
  mask(variable, key);
  send(variable);
}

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

// A local with state fields stays in memory once it is lent, so its wipe must stay too.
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
