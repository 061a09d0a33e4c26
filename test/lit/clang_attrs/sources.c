// Wherever a secret is declared, what is read from there is secret.
// RUN: onsoc-cc -O0 -c %s -o %t.o -ferror-limit=0 -Xclang -verify -Xclang -verify-ignore-unexpected=note
// RUN: onsoc-cc -O2 -c %s -o %t.o -ferror-limit=0 -Xclang -verify -Xclang -verify-ignore-unexpected=note

#include <onsoc.h>
#include <string.h>

struct context {
  unsigned id;
  ONSOC_SECRET unsigned key[4];
  ONSOC_SECRET const unsigned *shared;
  unsigned name[4];
};
struct session {
  struct context *context;
};
struct foreign {
  unsigned id, key;
};
static inline unsigned key_of(const struct foreign *f) { return f->key; }
ONSOC_SECRET_FIELD(struct foreign, key);

ONSOC_SECRET unsigned defined_here[4];
extern ONSOC_SECRET unsigned defined_elsewhere[];
extern ONSOC_SECRET const unsigned *global_pointer;
static ONSOC_SECRET _Thread_local unsigned per_thread;
ONSOC_SECRET unsigned fetch(void);
ONSOC_SECRET const unsigned *locate(void);

void neighbours_are_public(unsigned *log, const struct context *c, int i) {
  const struct context copy = *c;
  log[0] = c->id + c->name[i] + c[1].id + copy.id;
}

void each_is_caught(unsigned *log, struct session *s, struct foreign *f) {
  static ONSOC_SECRET unsigned kept;
  ONSOC_SECRET const unsigned *local = log;
  log[0] = *locate();              // expected-error {{[store]}}
  log[1] = fetch();                // expected-error {{[store]}}
  log[2] = s->context->key[1];     // expected-error {{from 'key'}}
  log[3] = s->context[2].key[0];   // expected-error {{from 'key'}}
  log[4] = *s->context->shared;    // expected-error {{from 'shared'}}
  log[5] = key_of(f);              // expected-error {{from 'key'}}
  log[6] = defined_here[1];        // expected-error {{from 'defined_here'}}
  log[7] = defined_elsewhere[1];   // expected-error {{from 'defined_elsewhere'}}
  log[8] = *global_pointer;        // expected-error {{from 'global_pointer'}}
  log[9] = per_thread;             // expected-error {{from 'per_thread'}}
  log[10] = kept;                  // expected-error {{[store]}}
  log[11] = local[20];             // expected-error {{from 'local'}}
}

void copied_whole(struct context *to, const struct session *s) {
  *to = *s->context; // expected-error {{[store]}}
}

void copied_by_memcpy(void *to, const struct context *from) {
  memcpy(to, from, sizeof *from); // expected-error {{[store]}}
}

void read_through_a_cast(unsigned *log, const struct context *c) {
  log[0] = ((const unsigned *)c)[0];
  log[1] = ((const unsigned *)c)[1]; // expected-error {{[store]}}
}

void local_array(unsigned *log, const unsigned *device) {
  ONSOC_SECRET unsigned key[4];
  memcpy(key, device, sizeof key);
  *log = key[2]; // expected-error {{from 'key'}}
}

void fill(unsigned *words);

ONSOC_OUTPUT unsigned filled_by_another(void) {
  ONSOC_SECRET unsigned key[4];
  fill(key); // expected-error {{'key' is secret, but must be in memory}}
  return key[0];
}

static void set(unsigned *word, unsigned value) { *word = value; }

void locals_are_sources(unsigned *log, unsigned seed) {
  ONSOC_SECRET unsigned direct = seed, by_helper;
  struct context whole;
  set(&by_helper, seed);
  whole.key[0] = seed;
  log[0] = direct;       // expected-error {{from 'direct'}}
  log[1] = by_helper;    // expected-error {{from 'by_helper'}}
  log[2] = whole.key[0]; // expected-error {{from 'key'}}
  log[3] = seed;
}
