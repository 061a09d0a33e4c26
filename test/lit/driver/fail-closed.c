// A part of the toolchain that is missing is an error, never unprotected code.
// RUN: not clang -fplugin=%build/lib/onsoc/onsoc.so -I%build/include -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=HALF
// HALF: error: onsoc is loaded by -fplugin but not by -fpass-plugin
// RUN: not onsoc-cc -Xclang -disable-llvm-passes -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=PASSES
// PASSES: error: {{.*}}annotations were not processed

// RUN: rm -rf %t %t.o && mkdir -p %t/bin %t/lib/onsoc
// RUN: cp %build/bin/onsoc-cc %t/bin && cp %build/lib/onsoc/{onsoc.so,inputs.h} %t/lib/onsoc
// RUN: not %t/bin/onsoc-cc -I%build/include -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: cannot verify the object: {{.*}}onsoc-verify
// RUN: not test -e %t.o

#include <onsoc.h>

ONSOC_OUTPUT int fold(ONSOC_SECRET int key) { return key ^ key >> 1; }
