// An annotation that cannot take effect is an error.
// RUN: onsoc-cc -fsyntax-only -Xclang -verify %s

#include <onsoc.h>

// expected-error@+1 {{ONSOC_SECRET applies only to variables, parameters,}}
typedef ONSOC_SECRET unsigned secret_word;

// expected-error@+1 {{ONSOC_SECRET applies only to}}
struct ONSOC_SECRET whole {
  // expected-error@+1 {{ONSOC_SECRET applies only to}}
  ONSOC_SECRET unsigned bits : 3;
  // expected-error@+1 {{ONSOC_OUTPUT applies only to pointer parameters}}
  ONSOC_OUTPUT unsigned *result;
};

// expected-error@+1 {{ONSOC_SECRET applies only to}}
ONSOC_SECRET void no_result(void);

// expected-error@+1 {{ONSOC_OUTPUT applies only to pointer parameters}}
void by_value(ONSOC_OUTPUT int result);

// expected-error@+1 {{ONSOC_IRQS_OFF applies only to functions}}
ONSOC_IRQS_OFF int variable;

void on_the_stack(void) {
  // expected-error@+1 {{ONSOC_ONCHIP applies only to pointers, fields and}}
  ONSOC_ONCHIP char table[256];
}

// expected-error@+1 {{the rules are store, address, branch}}
ONSOC_ALLOW("stores") void misspelt(void);

struct context {
  unsigned key;
};
unsigned too_early(struct context *c) { return c->key; }
// expected-error@+1 {{must come before the definition of 'too_early'}}
ONSOC_SECRET_FIELD(struct context, key);
// expected-error@+1 {{ONSOC_STATE_FIELD must come before the definition of 'too_early'}}
ONSOC_STATE_FIELD(struct context, key);

struct conflicting {
  // expected-error@+1 {{cannot be both state in DRAM and ONSOC_ONCHIP}}
  ONSOC_ONCHIP ONSOC_SECRET ONSOC_OUTPUT unsigned key;
};
