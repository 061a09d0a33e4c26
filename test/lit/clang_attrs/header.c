// <onsoc.h> does not let a compiler without the plugin pass in silence.
// RUN: not clang -I%build/include -fsyntax-only %s 2>&1 | FileCheck %s
// RUN: clang -I%build/include -DONSOC_ALLOW_UNPROTECTED -Wall -Wextra -Werror -fsyntax-only %s
// RUN: onsoc-cc -std=c99 -Wall -Wextra -Wpedantic -Wshadow -Werror -fsyntax-only %s
// RUN: onsoc-c++ -x c++ -Wall -Wextra -Wshadow -Werror -fsyntax-only %s

// CHECK: error: "<onsoc.h> needs onsoc-cc

#include <onsoc.h>

struct context {
  unsigned key, hash;
};
ONSOC_SECRET_FIELD(struct context, key);
ONSOC_STATE_FIELD(struct context, hash);

ONSOC_IRQS_OFF ONSOC_ALLOW("store") unsigned f(ONSOC_SECRET unsigned key) {
  return onsoc_declassify(key + onsoc_declassify(key >> 1));
}
