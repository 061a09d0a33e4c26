// No flag turns confinement off in silence.
// DEFINE: %{proved} = -Werror -c %s -o %t.o && onsoc-verify %t.o
// DEFINE: %{warned} = -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=WARNED && onsoc-verify %t.o
// RUN: for level in 0 1 2 3 s z g; do onsoc-cc -O$level -g -fPIC -fstack-protector-all %{proved} || exit; done
// RUN: onsoc-cc -O2 -fsanitize=address %{warned}
// RUN: onsoc-cc -O2 -fsanitize=thread %{warned}
// RUN: onsoc-cc -O2 -fsanitize=fuzzer-no-link %{warned}
// RUN: onsoc-cc -O2 -pg %{warned}
// RUN: onsoc-cc -O2 -finstrument-functions %{warned}
// RUN: onsoc-cc -O2 -fprofile-generate %{warned}
// RUN: onsoc-cc -O2 -fprofile-instr-generate %{proved}
// RUN: onsoc-cc -O2 -ftest-coverage -fprofile-arcs %{warned}
// RUN: onsoc-cc -O2 -ftrivial-auto-var-init=pattern -fcf-protection -ffunction-sections %{proved}
// RUN: onsoc-cc -O2 -g -gsplit-dwarf %{proved} && llvm-dwarfdump %t.dwo | grep -c '"mix"'
// RUN: onsoc-cc -Oz %aarch64 -mbranch-protection=standard %{proved}
// RUN: onsoc-cc -O2 -pg -Wno-backend-plugin %{proved}
// WARNED: warning: 'mix' is confined, so sanitizers, profiling and coverage leave it out

// RUN: not onsoc-cc -O2 -fsanitize=unsigned-integer-overflow -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=CHECKED
// CHECKED: error: a secret derived from 'key' decides a branch
// RUN: for lto in '-flto -fsanitize=address' '-flto=thin -O2 -fprofile-generate' '-flto -fprofile-instr-generate' '-flto -ffat-lto-objects'; do not onsoc-cc $lto -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=LTO || exit; done
// LTO: error: 'mix' cannot be confined under link-time optimisation in a file with {{.*}}; compile this file with -fno-lto
// RUN: not onsoc-cc --target=riscv32-linux-gnu -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: error: 'mix' cannot be confined for riscv32

// Bitcode is confined by onsoc-cc, and cannot be linked if it bypasses that.
// RUN: onsoc-cc -O2 -emit-llvm -c %s -o %t.bc
// RUN: onsoc-cc -O2 -c %t.bc -o %t.o && onsoc-verify %t.o
// RUN: clang -c %t.bc -o %t.o && not ld.lld %t.o -o %t 2>&1 | FileCheck %s --check-prefix=BITCODE
// BITCODE: undefined symbol: onsoc.needs.the.onsoc.backend

#include <onsoc.h>

static unsigned step(unsigned word, unsigned key) { return word * 33 + key; }

void mix(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key, int n) {
  unsigned words[4] = {key[0], key[1], key[2], key[3]};
  for (int i = 0; i < n; i++)
    words[i & 3] = step(words[(i + 1) & 3], key[4]);
  *out = words[0];
}
