//===- LinearTest.cpp - Linear constraints, against a search --------------===//

#include "verifier/analysis/check/Linear.h"
#include "llvm/ADT/STLExtras.h"
#include <gtest/gtest.h>
#include <random>

using namespace llvm;
using namespace onsoc::verifier;

static constexpr int Variables = 3, Values = 9;

static bool refutes(std::vector<Constraint> System) {
  uint64_t Work = 0;
  return isUnsatisfiable(std::move(System), Work);
}

/// Tries each variable from 0 up to Values.
static bool hasSolution(ArrayRef<Constraint> System) {
  for (int Point = 0; Point < Values * Values * Values; ++Point) {
    const int At[] = {Point % Values, Point / Values % Values,
                      Point / Values / Values};
    if (all_of(System, [&](const Constraint &Each) {
          Wide Sum = Each.Value.Constant;
          for (const auto &[Id, Coefficient] : Each.Value.Terms)
            Sum += Coefficient * At[Id];
          return Each.IsEquality ? Sum == 0 : Sum >= 0;
        }))
      return true;
  }
  return false;
}

TEST(LinearTest, RefutesMostSystemsWithNoSolutionAndNoOther) {
  std::seed_seq Seed{1};
  std::mt19937 Random(Seed);
  unsigned Unsolvable = 0, Refuted = 0;
  for (unsigned Trial = 0; Trial < 5000; ++Trial) {
    std::vector<Constraint> System;
    for (VariableId Id = 0; Id < Variables; ++Id) {
      System.push_back(atMost(0, Linear::variable(Id)));
      System.push_back(below(Linear::variable(Id), Values));
    }
    for (unsigned Row = 0; Row < 3; ++Row) {
      Linear Sum(int(Random() % 41) - 20);
      for (VariableId Id = 0; Id < Variables; ++Id)
        Sum = Sum + Linear::variable(Id) * (int(Random() % 9) - 4);
      System.push_back({Sum, Random() % 4 == 0});
    }
    const bool IsSolvable = hasSolution(System), IsRefuted = refutes(System);
    ASSERT_FALSE(IsSolvable && IsRefuted) << "trial " << Trial;
    Unsolvable += !IsSolvable;
    Refuted += IsRefuted;
  }
  EXPECT_GT(Unsolvable, 1000U);
  EXPECT_GT(Refuted, Unsolvable * 9 / 10);
}

TEST(LinearTest, NoMultipleLiesBetweenTwoOthers) {
  const Linear A = Linear::variable(0) * 16, B = Linear::variable(1) * 16;
  EXPECT_TRUE(refutes({below(A, B), below(B, A + 16)}));
  EXPECT_FALSE(refutes({below(A, B), atMost(B, A + 16)}));
}

TEST(LinearTest, AnOverflowRefutesNothing) {
  const Wide Huge = (Wide(1) << 100) + 1;
  const Linear X = Linear::variable(0), Y = Linear::variable(1);
  EXPECT_FALSE(X.combine(Huge, {}, 0).value_or(0).combine(Huge, {}, 0));
  EXPECT_FALSE(refutes({atMost(X * Huge, Y * (Huge + 2)),
                        atMost(Y * (Huge + 4), X * (Huge + 8))}));
}
