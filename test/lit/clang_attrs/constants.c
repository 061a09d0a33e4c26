// Clang folds constants as it compiles. A secret one must be read all the same.
// DEFINE: %{verify} = -c %s -o %t.o -ferror-limit=0 -Xclang -verify-ignore-unexpected=note -Xclang -verify
// RUN: onsoc-cc -O0 %{verify}
// RUN: onsoc-cc -O2 -fmerge-all-constants %{verify}
// RUN: onsoc-c++ -O2 -xc++ %{verify}
// RUN: onsoc-cc -w -DCASE %{verify}=case
// RUN: onsoc-cc -std=c23 -DCONSTEXPR %{verify}=constexpr
// RUN: onsoc-c++ -xc++ -DCONSTEXPR %{verify}=constexpr
// RUN: onsoc-c++ -xc++ -DINTEGER %{verify}=integer
// RUN: onsoc-c++ -xc++ -DRESULT %{verify}=result

// They keep their values.
// RUN: onsoc-cc -O2 -DPROGRAM %s -o %t && %t
// RUN: onsoc-c++ -O2 -xc++ -DPROGRAM %s -o %t && %t

#include <onsoc.h>

struct context {
  unsigned id;
  ONSOC_SECRET unsigned key;
};
static const unsigned plain[2] = {1, 2};

static ONSOC_SECRET const unsigned words[2] = {3, 2 * 2};
static ONSOC_SECRET const char text[] = "key";
static ONSOC_SECRET const unsigned *const pointer = plain + 1;
static const struct context context = {5, 6};
#ifndef __cplusplus
ONSOC_SECRET const unsigned scalar = 3 + 4;
#endif

#if defined(PROGRAM)
ONSOC_OUTPUT unsigned sum(void) {
  ONSOC_SECRET const unsigned local[2] = {8, 9};
  unsigned total = words[1] + text[0] + *pointer + context.key + local[1];
#ifndef __cplusplus
  total += scalar - 7;
#endif
  return total;
}
int main(void) { return sum() != 4 + 'k' + 2 + 6 + 9; }

#elif defined(CASE)
int is_key(unsigned guess) {
  ONSOC_SECRET const unsigned key = 5;
  switch (guess)
  case key: // case-error {{'key' is used where a constant is needed}}
    return 1;
  return 0;
}

#elif defined(CONSTEXPR)
// constexpr-error@+1 {{'key' is a constant expression, whose value Clang copies to each use; remove 'constexpr'}}
ONSOC_SECRET constexpr unsigned key = 5;

#elif defined(RESULT)
ONSOC_SECRET constexpr unsigned key() { return 5; }
bool is_five() { return key() == 5; } // result-error {{the secret result of 'key' is a constant}}

#elif defined(INTEGER)
unsigned twice() {
  ONSOC_SECRET const unsigned key = 5; // integer-error {{remove 'const'}}
  return 2 * key;
}

#else
void conditions(volatile unsigned *log) {
  if (words[0] == 3) // expected-error {{[branch]}}
    *log = 1;
  if (text[0] == 'k') // expected-error {{[branch]}}
    *log = 2;
  if (context.key == 6) // expected-error {{[branch]}}
    *log = 3;
  if (context.id == 5 && plain[0] == 1)
    *log = sizeof words;
}

void initialisers(unsigned *log) {
  const unsigned copy[2] = {words[0], plain[0]};
  log[0] = copy[0];  // expected-error {{from 'words'}}
  log[1] = *pointer; // expected-error {{from 'pointer'}}
  log[2] = copy[1];
}

#ifndef __cplusplus
void scalars(unsigned *log) {
  ONSOC_SECRET const unsigned local = 5;
  const unsigned derived = local + 1;
  log[0] = scalar;       // expected-error {{from 'scalar'}}
  log[1] = local;        // expected-error {{from 'local'}}
  log[2] = 1 << derived; // expected-error {{from 'local'}}
}
#endif
#endif
