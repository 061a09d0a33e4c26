// The address of a secret, or of a function that returns one, may go only where it stays known.
// DEFINE: %{verify} = -c %s -o %t.o -ferror-limit=0 -Xclang -verify-ignore-unexpected=note -Xclang -verify
// RUN: onsoc-cc -O0 -DLOST %{verify}
// RUN: onsoc-cc -O2 -DLOST %{verify}
// RUN: onsoc-cc -DGLOBAL %{verify}=global
// RUN: onsoc-cc -DFIELD %{verify}=field
// RUN: onsoc-cc -DTABLE %{verify}=table
// RUN: onsoc-cc -DINDIRECT %{verify}=indirect
// RUN: onsoc-cc -O2 -c %s -o %t.o

#include <onsoc.h>

struct job {
  const unsigned *input;
  ONSOC_SECRET const unsigned *key;
};
ONSOC_SECRET unsigned master[4];
ONSOC_SECRET const unsigned *current = master;
struct job first = {.key = master + 1};
void submit(struct job *job);

void kept(struct job *job, ONSOC_SECRET const unsigned *key, int which) {
  if (which)
    job->key = key;
  else
    job->key = master;
  current = key;
  job->input = onsoc_declassify(key);
  submit(job);
}

void kept_whole(struct job *job, ONSOC_SECRET const unsigned *key) {
  *job = (struct job){.key = key};
}

ONSOC_SECRET const unsigned *key_of(const struct job *job) { return job->key; }
long distance(const struct job *job) { return job->key - master; }

static ONSOC_SECRET unsigned twice(ONSOC_SECRET unsigned key) { return 2 * key; }
static unsigned apply(unsigned (*f)(unsigned), unsigned x) { return f(x); }
ONSOC_OUTPUT unsigned known_once_inlined(ONSOC_SECRET unsigned key) {
  return apply(twice, key);
}

#if defined(LOST)
const unsigned *ordinary;
void lost(struct job *job, ONSOC_SECRET const unsigned *key, ONSOC_ONCHIP unsigned *sram) {
  job->input = key + 1; // expected-error {{address of the secret 'key' is stored in memory that is not declared}}
  ordinary = master;    // expected-error {{address of the secret 'master' is stored}}
  job[1].input = sram;  // expected-error {{address of the secret 'sram' is stored}}
}

void in_disguise(unsigned long *word, ONSOC_OUTPUT const unsigned **out, ONSOC_SECRET ONSOC_OUTPUT unsigned *state) {
  *word = (unsigned long)master;                              // expected-error {{'master' is stored}}
  __atomic_exchange_n(&ordinary, master, __ATOMIC_SEQ_CST); // expected-error {{'master' is stored}}
  *out = master;                                              // expected-error {{'master' is stored}}
  ordinary = state;                                           // expected-error {{'state' is stored}}
}

void through_a_local(ONSOC_SECRET const unsigned *key) {
  const struct job job = {.key = key};
  ordinary = job.key; // expected-error {{'key' is stored}}
}

const unsigned *returned(const struct job *job) {
  return job->key; // expected-error {{address of the secret 'key' is returned, but 'returned' is not declared}}
}

#elif defined(GLOBAL)
const unsigned *alias = &master[1]; // global-error {{'master' is stored in 'alias'}}

#elif defined(FIELD)
struct job jobs[2] = {{0}, {.input = master}}; // field-error {{'master' is stored in 'input'}}

#elif defined(TABLE)
unsigned pick(int i) {
  const unsigned *keys[] = {0, master}; // table-error {{'master' is stored in 'keys'}}
  return *keys[i];
}

#elif defined(INDIRECT)
// indirect-error@+1 {{the address of 'in_a_table' is taken}}
ONSOC_SECRET unsigned in_a_table(void) { return master[0]; }
unsigned (*const table[])(void) = {in_a_table};

ONSOC_SECRET const unsigned *locate(void);
void enrol(const unsigned *(*callback)(void));
void as_an_argument(void) {
  enrol(locate); // indirect-error {{does not know that its result is secret [residue]}}
}

__attribute__((used)) static ONSOC_SECRET unsigned only_kept(void) { return master[1]; }
#endif
