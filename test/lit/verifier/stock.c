// What stock compilers make of plain C, at every level that optimises.
// TARGETS: all riscv64
// RUN: for level in 1 2 s z; do \
// RUN:   clang %target -O$level -fstack-protector-strong -c %s -o %t.o && \
// RUN:   not onsoc-verify --entry 'picks(public*, secret*, public)' %t.o | grep -c '^  store:' && \
// RUN:   onsoc-verify --allow=store,residue,call --entry 'pads(output*, secret*, public, public)' %t.o \
// RUN:   || exit; \
// RUN: done

static volatile int Counter;
__attribute__((noinline)) static int count(void) { return Counter; }

// At -Oz on Thumb, the room for the array is made by pushing registers.
int picks(int *Public, const int *Key, unsigned Which) {
  const int *Sources[] = {Public + 2, Key};
  *Public = *Sources[Which];
  return count() * 3;
}

// Ranges cannot show that this stays below the canary, but memory safety does.
__attribute__((noinline)) static void append(char *Block, unsigned long Used, const char *Key,
                                             unsigned long Size) {
  Used %= 32;
  if (Size > 32 - Used)
    return;
  while (Size--)
    Block[Used++] = *Key++ + 1;
}

void pads(char *Out, const char *Key, unsigned long Used, unsigned long Size) {
  char Block[32] = {0};
  append(Block, Used, Key, Size);
  *Out = Block[5];
}
