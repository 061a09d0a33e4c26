//===- ByteSetTest.cpp - ByteSet against a plain set ----------------------===//

#include "verifier/analysis/domain/ByteSet.h"
#include <gtest/gtest.h>
#include <random>
#include <set>

using namespace onsoc::verifier;

static void compareWithASetOfBytes(unsigned Seed) {
  std::mt19937 Random(Seed);
  ByteSet Ranges;
  std::set<std::pair<RegionId, int64_t>> Bytes;
  for (unsigned Step = 0; Step < 500; ++Step) {
    const RegionId Region = region::Stack + Random() % 2;
    const int64_t Begin = int64_t(Random() % 64) - 32;
    const StackRange Chosen{Region, Begin, Begin + 1 + int64_t(Random() % 9)};
    const bool Inserts = Random() % 2;
    bool HasSome = false, HasAll = true;
    for (int64_t At = Chosen.Begin; At < Chosen.End; ++At) {
      const bool Has = Inserts ? !Bytes.emplace(Region, At).second
                               : Bytes.erase({Region, At});
      HasSome |= Has;
      HasAll &= Has;
    }
    ASSERT_EQ(Ranges.overlaps(Chosen), HasSome);
    if (Inserts)
      ASSERT_EQ(Ranges.insert(Chosen), !HasAll);
    else
      Ranges.erase(Chosen);
    ASSERT_EQ(Ranges.empty(), Bytes.empty());
  }
}

TEST(ByteSetTest, AgreesWithASetOfBytes) {
  for (unsigned Seed = 0; Seed < 20; ++Seed)
    compareWithASetOfBytes(Seed);
}
