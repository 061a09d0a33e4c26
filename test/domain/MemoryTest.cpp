//===- MemoryTest.cpp - Pages, against a plain array ----------------------===//

#include "verifier/analysis/domain/Memory.h"
#include <gtest/gtest.h>
#include <random>

using namespace llvm;
using namespace onsoc::verifier;

static constexpr int64_t Lowest = -300, Extent = 600;

static std::vector<Cell> contentsOf(const Memory &Bytes) {
  std::vector<Cell> All(Extent);
  Bytes.read(region::Stack, Lowest, All);
  return All;
}

TEST(MemoryTest, HoldsWhatAnArrayWould) {
  std::seed_seq Seed{1};
  std::mt19937 Random(Seed);
  Memory Bytes;
  std::vector<Cell> Expected(Extent, Cell::untouched());
  for (unsigned Trial = 0; Trial < 5000; ++Trial) {
    const int64_t Size = 1 + Random() % 150, At = Random() % (Extent - Size);
    const int64_t Begin = Lowest + At;
    const Memory Shared = Bytes;
    const std::vector<Cell> Before(Expected.begin(), Expected.end());
    const MutableCells Part = MutableCells(Expected).slice(At, Size);
    if (Random() % 2) {
      for (Cell &Each : Part)
        Each = Cell::constant(Random());
      Bytes.write(region::Stack, Begin, Part);
    } else {
      const Memory Taken = Bytes.extract(region::Stack, Begin, Begin + Size);
      Memory Whole = Bytes;
      Whole.overlay(Taken);
      ASSERT_TRUE(contentsOf(Whole) == Before);
      fill(Part, Cell::untouched());
    }
    Bytes.populate(region::Stack, Begin - 70, Begin);
    ASSERT_TRUE(contentsOf(Bytes) == Expected);
    ASSERT_TRUE(contentsOf(Shared) == Before) << "a shared page has changed";
  }
}

TEST(MemoryTest, RegionsAreApart) {
  Memory Bytes;
  Bytes.write(region::Stack + 1, 0, Cell::constant(1));
  EXPECT_TRUE(contentsOf(Bytes) == contentsOf(Memory()));
}

TEST(MemoryTest, OnlyAStrongUpdateEndsANote) {
  const CellBuffer Word(8, Cell::constant(0));
  Memory Bytes;
  Bytes.write(region::Stack, -4, Word);
  for (Memory::Page &Page : Bytes.Pages)
    Page.Noted.Indexed = Page.bytesIn(-4, 4);
  Bytes.replace(region::Stack, -4, Word);
  EXPECT_EQ(Bytes.notesAt(region::Stack, -4, 8).Indexed, 0xffU);
  Bytes.write(region::Stack, -1, Cells(Word).take_front(2));
  EXPECT_EQ(Bytes.notesAt(region::Stack, -4, 8).Indexed, 0xe7U);
}
