// Whatever clang does with a command line, onsoc-cc does too.
// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: onsoc-cc -Werror -O2 fold.c plain.c start.S -o program && ./program
// RUN: onsoc-verify program
// RUN: onsoc-cc -E fold.c | grep -q secret_output
// RUN: onsoc-cc -MD -c fold.c && grep -q onsoc.h fold.d
// RUN: onsoc-cc -O2 -x c -c - -o - < fold.c > piped.o && onsoc-verify piped.o
// RUN: onsoc-cc -O2 -S fold.c && clang -c fold.s -o assembled.o && onsoc-verify assembled.o
// RUN: echo '-c -fonsoc-require=fold "fold.c" -o "a b.o"' > flags && onsoc-cc @flags && test -e 'a b.o'

// A file with no annotations gives the very same object.
// RUN: for flags in -O0 -O2 '-O2 -g' '-O2 -flto'; do onsoc-cc $flags -c plain.c -o ours.o && clang $flags -c plain.c -o stock.o && { [ "$flags" = '-O2 -flto' ] || cmp ours.o stock.o; }; done

// The records go when the linker drops their function.
// RUN: onsoc-cc -O2 -ffunction-sections -Wl,--gc-sections fold.c plain.c -o program
// RUN: onsoc-verify program | FileCheck %s --implicit-check-not=unused
// CHECK: fold: proved

// RUN: onsoc-cc --help | FileCheck %s --check-prefix=HELP
// HELP: -fonsoc-require=NAME
// RUN: onsoc-cc --version | FileCheck %s --check-prefix=VERSION
// VERSION: clang version 22
// VERSION: onsoc version
// RUN: not onsoc-cc -fonsoc-alow=store -c fold.c 2>&1 | FileCheck %s --check-prefix=FLAG
// FLAG: onsoc-cc: error: unknown argument '-fonsoc-alow=store'

//--- fold.c
#include <onsoc.h>
ONSOC_OUTPUT int fold(ONSOC_SECRET int key) { return key ^ key >> 1; }
ONSOC_OUTPUT int unused(ONSOC_SECRET int key) { return key * key; }
//--- plain.c
int fold(int key);
int main(int count, char **words) {
  int sum = 5 + count;
  for (int i = 1; i < count; i++)
    sum += words[i][0];
  return fold(sum) != 5;
}
//--- start.S
.section .note.GNU-stack, "", @progbits
