//===- ValueTest.cpp - Values, against the words that they stand for ------===//

#include "verifier/analysis/domain/Value.h"
#include "llvm/ADT/STLExtras.h"
#include <gtest/gtest.h>
#include <random>

using namespace llvm;
using namespace onsoc::verifier;

static constexpr RegionId In = region::FirstDeclared, Out = In + 1;
static constexpr unsigned Trials = 20'000;

static Value pointerInto(RegionId Region, uint64_t Offset = 0) {
  return Form(Region, Interval::exactly(Offset, 8));
}

/// Where the regions lie in the one run that these tests look at.
static uint64_t sumOfAddresses(RegionSet Regions) {
  uint64_t Sum = 0;
  for (; Regions; Regions &= Regions - 1)
    Sum += 0x1234'5678'9abdU * (countr_zero(Regions) + 1);
  return Sum;
}

static bool standsFor(const Value &Abstract, uint64_t Concrete) {
  return any_of(Abstract.Forms, [&](const Form &Each) {
    return Each.Offset.contains(Interval::exactly(
        Concrete - sumOfAddresses(Each.Plus) + sumOfAddresses(Each.Minus), 8));
  });
}

namespace {

struct Sample {
  Value Abstract;
  uint64_t Concrete;
};

class ValueTest : public testing::Test {
protected:
  Sample drawForm() {
    const int64_t Low = int64_t(Random() % 600) - 300;
    const uint64_t Stride = 1 + Random() % 8, Steps = Random() % 4 * 5;
    Form Drawn(Interval::of({Low, Low + Wide(Stride * Steps), Stride}, 8));
    const RegionSet Bases[] = {0, 0, setOf(In), setOf(Out)};
    Drawn.Plus = Bases[Random() % 4];
    return {Drawn,
            sumOfAddresses(Drawn.Plus) + Low + Random() % (Steps + 1) * Stride};
  }

  Sample draw() {
    Sample Drawn = drawForm();
    if (Random() % 3 == 0)
      Drawn.Abstract.join(drawForm().Abstract);
    return Drawn;
  }

private:
  std::seed_seq Seed{1};
  std::mt19937_64 Random{Seed};
};

} // namespace

TEST_F(ValueTest, JoinAndWideningAreUpperBounds) {
  for (unsigned Trial = 0; Trial < Trials; ++Trial) {
    const Sample A = draw(), B = draw();
    Value Joined = A.Abstract, Widened = A.Abstract;
    Joined.join(B.Abstract);
    Widened.widen(B.Abstract, {64});
    for (const Value &Both : {Joined, Widened})
      for (const Sample &Each : {A, B}) {
        ASSERT_TRUE(Both.covers(Each.Abstract));
        ASSERT_TRUE(standsFor(Both, Each.Concrete));
      }
  }
}

TEST_F(ValueTest, WhatCoversAValueStandsForItsWords) {
  unsigned Covered = 0;
  for (unsigned Trial = 0; Trial < 10 * Trials; ++Trial)
    if (const Sample A = draw(), B = draw(); A.Abstract.covers(B.Abstract)) {
      ASSERT_TRUE(standsFor(A.Abstract, B.Concrete));
      ++Covered;
    }
  EXPECT_GT(Covered, 100U);
}

TEST_F(ValueTest, ArithmeticStandsForItsResult) {
  for (unsigned Trial = 0; Trial < Trials; ++Trial) {
    const auto [A, X] = draw();
    const auto [B, Y] = draw();
    const std::pair<Op, uint64_t> Results[] = {
        {Op::Add, X + Y}, {Op::Sub, X - Y}, {Op::Mul, X * Y},
        {Op::And, X & Y}, {Op::Or, X | Y},  {Op::Xor, X ^ Y}};
    for (const auto &[Does, Result] : Results)
      ASSERT_TRUE(standsFor(compute(Does, A, B), Result))
          << "operation " << int(Does) << ", trial " << Trial;
  }
}

TEST_F(ValueTest, WideningEnds) {
  Value Cursor = pointerInto(Out);
  unsigned Rounds = 0;
  for (Value Next = compute(Op::Add, Cursor, Value::exactly(16, 8));
       !Cursor.covers(Next);
       Next = compute(Op::Add, Cursor, Value::exactly(16, 8))) {
    Cursor.widen(Next, {});
    ASSERT_LT(++Rounds, 4U);
  }
  EXPECT_EQ(Cursor.provenance(), setOf(Out));
  EXPECT_EQ(Cursor.Forms.front().Offset.stride(), 16U);
}

TEST_F(ValueTest, ASubtractedAddressCancels) {
  const Value Distance = compute(Op::Sub, pointerInto(Out, 8), pointerInto(In));
  const Value Sum = compute(Op::Add, pointerInto(In), Distance);
  ASSERT_TRUE(Sum.only());
  EXPECT_TRUE(Sum.only()->isExactlyIn(Out));
  EXPECT_EQ(Sum.only()->Offset.first(), 8U);
}

TEST_F(ValueTest, OtherArithmeticKeepsProvenance) {
  const Value Mask = Value::exactly(0x5555'0000'0000, 8);
  for (const Op Does : {Op::Mul, Op::Xor, Op::Or, Op::And})
    EXPECT_TRUE(compute(Does, pointerInto(In), Mask).provenance() & setOf(In));
  EXPECT_TRUE(pointerInto(In).bytes(4, 4).provenance() & setOf(In));
}

TEST_F(ValueTest, TooManyFormsKeepTheirProvenance) {
  Value Any = pointerInto(In);
  for (RegionId Region = In; Region < In + 20; ++Region)
    Any.join(pointerInto(Region));
  EXPECT_EQ(Any.provenance() & region::Declared, setOf(In, In + 20));
}
