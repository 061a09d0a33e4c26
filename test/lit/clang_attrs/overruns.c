// A read that starts in a public member may not run over a secret one.
// TARGETS: x86_64 arm
// DEFINE: %{verify} = %target -c %s -o %t.o -ferror-limit=0 -DOVERRUN -Xclang -verify
// RUN: onsoc-cc -O0 %{verify}
// RUN: onsoc-cc -Oz -ffreestanding %{verify}

// What stays within its member is ordinary code, and is compiled as Clang does.
// RUN: onsoc-cc %target -O2 -c %s -o %t.o
// RUN: %stock-cc %target -O2 -c %s -o %t.stock.o
// RUN: diff <(llvm-objdump -d - <%t.o) <(llvm-objdump -d - <%t.stock.o)

#include <onsoc.h>
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
long write(int, const void *, size_t);
void log_bytes(const void *, size_t);

struct context {
  uint32_t count;
  uint8_t nonce[12];
  ONSOC_SECRET uint8_t key[16];
  uint32_t rounds;
};

static void copy(uint8_t *to, const void *from, size_t size) {
  for (const uint8_t *next = from; size--;)
    *to++ = *next++;
}

void within(uint8_t *to, struct context *c, size_t size) {
  memcpy(to, &c->count, 16);
  memcpy(to, c->nonce, size);
  if (size <= sizeof c->count)
    memcpy(to, &c->count, size);
  copy(to, &c->count, sizeof c->count);
  copy(to, c->nonce, sizeof c->nonce);
  to[1] = c->nonce[to[0]];
  log_bytes(&c->rounds, sizeof c->rounds);
  memset(&c->count, 0, sizeof *c);
}

#ifdef OVERRUN
struct context global;
static const uint32_t *first(const struct context *c) { return &c->count; }

void past(uint8_t *to, const struct context *c, size_t size) {
  memcpy(to, &c->count, 17);            // expected-error {{reads from the public member 'count', and may run over a secret one}}
  memcpy(to, c->nonce, 28);             // expected-error {{'nonce'}}
  memcpy(to, &c->count, size);          // expected-error {{'count'}}
  memcpy(to, &global.count, sizeof *c); // expected-error {{'count'}}
  memcpy(to, first(c), sizeof *c);      // expected-error {{'count'}}
  copy(to, c->nonce, 13);               // expected-error {{'nonce'}}
  write(1, &c->count, 20);              // expected-error {{'count'}}
  log_bytes(&c->count, sizeof *c);      // expected-error {{'count'}}
  to[0] = (&c->count)[4];               // expected-error {{'count'}}
  to[1] = (&c->rounds)[-1];             // expected-error {{'rounds'}}
  *(uint64_t *)to = *(const uint64_t *)(c->nonce + 8); // expected-error {{'nonce'}}
  const uint8_t *bytes = (const uint8_t *)&c->count;
  for (size_t i = 0; i < size; i++)
    to[i] = bytes[i]; // expected-error {{'count'}}
}
#endif
