// An on-chip pointer gets only what was declared on-chip too.
// DEFINE: %{verify} = -fsyntax-only %s -ferror-limit=0 -DDRAM -Xclang -verify-ignore-unexpected=note -Xclang -verify
// RUN: onsoc-cc %{verify}
// RUN: onsoc-cc -xc++ %{verify}=expected,cxx
// RUN: onsoc-cc -Wall -Wextra -Werror -O2 -c %s -o %t.o
// RUN: onsoc-cc -xc++ -O2 -c %s -o %t.o

#include <onsoc.h>
#include <stdint.h>

typedef uint8_t u8;
struct job {
  u8 *plain;
  ONSOC_ONCHIP u8 *sram;
};
struct layout {
  int count;
  ONSOC_ONCHIP u8 table[256];
};
extern ONSOC_ONCHIP u8 bank[512];
extern ONSOC_ONCHIP struct layout placed;
extern u8 dram[512];
void use(ONSOC_ONCHIP const u8 *table);
ONSOC_ONCHIP u8 *reserve(void);
u8 *allocate(void);
void *onsoc_memory_pin(__SIZE_TYPE__ size);

static u8 *second_half(u8 *whole) { return whole + 256; }
static void forward(const u8 *table) { use(table); }

u8 *declared(struct job *job, int which) {
  u8 *local = which ? bank : reserve();
  local += 16;
  use(local);
  use(0);
  use((u8 *)onsoc_memory_pin(4096));
  use(&placed.table[which]);
  use(job->sram);
  use(second_half(bank));
  forward(bank);
  use((u8 *)0x20000000 + which);
  use((u8 *)(((uintptr_t)bank + 63) & ~(uintptr_t)63));
  job->sram = onsoc_assume_onchip(allocate());
  return second_half(dram);
}

#ifdef DRAM
void arguments(u8 *plain, ONSOC_SECRET u8 *key, struct job *job, int which) {
  u8 stack[256];
  u8 *local = bank;
  if (which)
    local = dram;
  use(dram);                       // expected-error {{'table' is declared ONSOC_ONCHIP, but gets a pointer that may lead to DRAM}}
  use(stack + 1);                  // expected-error {{may lead to DRAM}}
  use((const u8 *)"text");         // expected-error {{may lead to DRAM}}
  use(plain);                      // expected-error {{may lead to DRAM}}
  use(key);                        // expected-error {{may lead to DRAM}}
  use(job->plain);                 // expected-error {{may lead to DRAM}}
  use(allocate());                 // expected-error {{may lead to DRAM}}
  use(local);                      // expected-error {{may lead to DRAM}}
  use(which ? bank : dram);        // expected-error {{may lead to DRAM}}
  use(second_half(dram));          // expected-error {{may lead to DRAM}}
  use((u8 *)((uintptr_t)dram | 1)); // expected-error {{may lead to DRAM}}
}

static void careless(const u8 *table) { use(table); } // expected-error {{may lead to DRAM}}
void through_a_helper(void) {
  careless(bank);
  careless(dram);
}

ONSOC_ONCHIP u8 *current = dram;                 // expected-error {{'current' is declared}}
struct job first = {dram, dram};                 // expected-error {{'sram' is declared}}
struct layout misplaced;                         // expected-error {{'misplaced' is in DRAM, but its field 'table' is}}
ONSOC_ONCHIP u8 *result(void) { return dram; }   // expected-error {{the result of 'result' is declared}}

void assignments(struct job *job, ONSOC_ONCHIP u8 *parameter) {
  ONSOC_ONCHIP u8 *variable = allocate(); // expected-error {{'variable' is declared}}
  parameter = dram;                       // expected-error {{'parameter' is declared}}
  job->sram = job->plain;                 // expected-error {{'sram' is declared}}
  u8 *changed = bank, **alias = &changed;
  *alias = dram;
  use(changed); // expected-error {{may lead to DRAM}}
}

#ifdef __cplusplus
struct Cipher {
  Cipher(u8 *where) : sram(where) {} // cxx-error {{'sram' is declared}}
  void operator()(ONSOC_ONCHIP u8 &byte);
  ONSOC_ONCHIP u8 *sram;
};
template <typename T> void generic(T *table) { use(table); } // cxx-error {{may lead to DRAM}}
void in_cxx() {
  Cipher cipher(dram);
  cipher(bank[1]);
  cipher(dram[1]); // cxx-error {{'byte' is declared}}
  generic(dram);
}
#endif
#endif
