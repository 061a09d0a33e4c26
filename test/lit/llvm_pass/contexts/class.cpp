// A class keeps state beside a counter. Where a confined function owns the
// object, none of it reaches memory.
// TARGETS: all
// RUN: for level in 0 2; do \
// RUN:   onsoc-c++ %target -O$level -c %s -o %t.o && onsoc-verify %t.o || exit; \
// RUN:   onsoc-c++ %target -O$level -DLOCAL -S %s -o - | FileCheck %s --check-prefix=LOCAL || exit; \
// RUN: done
// RUN: onsoc-c++ %target -O2 -S %s -o - | FileCheck %s
// RUN: not onsoc-c++ %target -O2 -DFAULT -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=FAULT

// CHECK: mark secret-output*
// LOCAL-LABEL: one_shot:
// LOCAL-NOT: mark secret-output*
// LOCAL: .size one_shot

#include <onsoc.h>

template <class Word> class Counted {
protected:
  unsigned Used = 0;
  ONSOC_SECRET ONSOC_OUTPUT Word Block[4];
};

class Mac : Counted<unsigned> {
public:
  explicit Mac(ONSOC_SECRET unsigned Key) : Hash(Key) {}
  ~Mac() {
    for (unsigned I = 0; I < sizeof *this; I++)
      reinterpret_cast<volatile char *>(this)[I] = 0;
  }
  void update(unsigned Word);
  ONSOC_OUTPUT unsigned finish() const { return Hash + Block[0]; }

private:
  unsigned Hash;
};
ONSOC_STATE_FIELD(Mac, Hash);

void Mac::update(unsigned Word) {
  Block[Used++] = Word ^ Hash;
#ifdef FAULT
  // FAULT: class.cpp:[[#@LINE+1]]:{{.*}} error: {{.*}}'Hash' is stored
  Used = Hash;
#endif
  if (Used == 4)
    for (; Used; Used--)
      Hash = Hash * 5 + Block[Used - 1];
}

void assign(Mac &To, const Mac &From) { To = From; }

#ifdef LOCAL
extern "C" unsigned one_shot(ONSOC_SECRET unsigned Key, const unsigned *Text, int Size) {
  Mac M(Key);
  for (int I = 0; I < Size; I++)
    M.update(Text[I]);
  return M.finish();
}
#endif
