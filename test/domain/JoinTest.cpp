//===- JoinTest.cpp - Joins and widening of whole states ------------------===//

#include "verifier/analysis/domain/Join.h"
#include <gtest/gtest.h>

using namespace llvm;
using namespace onsoc::verifier;

static constexpr RegionId Key = region::FirstDeclared, Output = Key + 1;

namespace {

class NoAddresses final : public AddressSpace {
  Value withAddresses(Value Word) const override { return Word; }
  void classify(Form & /*Pointer*/) const override {}
};

/// A machine with two registers, which start as zero.
class JoinTest : public testing::Test {
protected:
  JoinTest() {
    Left.Registers.assign(16, Cell::constant(0));
    Right = Left;
  }

  static MutableCells word(State &Of, unsigned Number) {
    return Of.edit(Slice().part(8 * Number, 8));
  }
  Value valueOf(State &Of, unsigned Number) const {
    return Shared.Values.read(word(Of, Number), Of.Known);
  }
  CellBuffer pointerInto(RegionId Region) {
    CellBuffer Pointer(8);
    Shared.Values.define(Pointer, Form(Region, Interval::exactly(0, 8)));
    return Pointer;
  }

  NoAddresses Addresses;
  Domain Shared{Addresses, 8, 16};
  State Left, Right;
};

} // namespace

TEST_F(JoinTest, ASecretOnEitherSideStaysInItsBytes) {
  Shared.Values.defineSource(word(Left, 0).take_front(2), 0);
  Shared.Values.defineSource(word(Right, 1).take_back(1), 0);
  join(Shared, Left, Right);
  EXPECT_EQ(secretBytesOf(word(Left, 0)), 0x03U);
  EXPECT_EQ(secretBytesOf(word(Left, 1)), 0x80U);
}

TEST_F(JoinTest, APointerMayBeEither) {
  copy(pointerInto(Key), word(Left, 0).begin());
  copy(pointerInto(Output), word(Right, 0).begin());
  join(Shared, Left, Right);
  EXPECT_EQ(valueOf(Left, 0).provenance(), setOf(Key) | setOf(Output));
  EXPECT_EQ(valueOf(Left, 1).constant(), 0U);
}

TEST_F(JoinTest, APointerInMemoryOnOneSideIsKept) {
  Right.Written.write(region::Stack, -8, pointerInto(Key));
  join(Shared, Left, Right);
  CellBuffer Slot(8);
  Left.Written.read(region::Stack, -8, Slot);
  EXPECT_TRUE(Shared.Values.taintOf(Slot).Provenance & setOf(Key));
}

TEST_F(JoinTest, AnOutputIsPublicOnlyIfItIsOnBothSides) {
  Left.PublicOutput.write(Output, 0, CellBuffer(16, Cell::constant(1)));
  Right.PublicOutput.write(Output, 8, CellBuffer(16, Cell::constant(2)));
  join(Shared, Left, Right);
  CellBuffer Bytes(24);
  Left.PublicOutput.read(Output, 0, Bytes);
  for (auto [I, Byte] : enumerate(Bytes))
    EXPECT_EQ(Byte.isUntouched(), I < 8 || I >= 16) << I;
}

TEST_F(JoinTest, AFactOfOneSideIsLost) {
  Shared.Values.define(word(Left, 0), Value::any(8));
  Right = Left;
  Shared.Values.learn(word(Left, 0), Value::exactly(5, 8), Left.Known);
  ASSERT_EQ(valueOf(Left, 0).constant(), 5U);
  join(Shared, Left, Right);
  EXPECT_TRUE(valueOf(Left, 0).range().isAny());
}

TEST_F(JoinTest, CopiesThatPartAreNoLongerEqual) {
  Shared.Values.define(word(Left, 0), Value::any(8));
  copy(word(Left, 0), word(Left, 1).begin());
  Right = Left;
  Shared.Values.define(word(Right, 1), Value::any(8));
  EXPECT_TRUE(widen(Shared, Left, Right, {Shared.newJoin(), 1}));
  EXPECT_FALSE(identical(word(Left, 0), word(Left, 1)));
}

TEST_F(JoinTest, WideningACounterEndsAtItsLimit) {
  const uint64_t Limit = 100;
  const onsoc::verifier::Limit Compared{Limit};
  Widening How{Shared.newJoin(), 1, Compared, /*CautiousRounds=*/2};
  spell(1, word(Right, 0));
  ASSERT_TRUE(widen(Shared, Left, Right, How));
  spell(Limit - 1, word(Right, 0));
  ++How.Round;
  EXPECT_FALSE(widen(Shared, Left, Right, How));
  EXPECT_EQ(valueOf(Left, 0).range().last(), Limit - 1);
}

TEST_F(JoinTest, WideningNoticesEachPartOfAState) {
  const std::function<void(State &)> Changes[] = {
      [](State &Of) { Of.Escaped = setOf(Key); },
      [](State &Of) { Of.Aliased = setOf(region::Image); },
      [](State &Of) { Of.Exposed.Shown = setOf(Key); },
      [](State &Of) { Of.Exposed.Copied = setOf(Key); },
      [](State &Of) { Of.Exposed.Counted = setOf(Key); },
      [](State &Of) { Of.Exposed.Bits = 1; },
      [](State &Of) { Of.Tainted = setOf(Key); },
      [](State &Of) { Of.Modified = setOf(Key); },
      [](State &Of) { Of.Stray.Provenance = setOf(Key); },
      [](State &Of) { Of.HasStoredInClear = true; },
      [](State &Of) { Of.HasLentStack = true; },
      [](State &Of) { Of.Areas.emplace_back(); },
      [&](State &Of) { Shared.Values.defineSource(word(Of, 1), 0); },
      [&](State &Of) { Of.Written.write(region::Stack, 0, pointerInto(Key)); }};
  for (auto [I, Change] : enumerate(Changes)) {
    State Invariant = Left, Next = Left;
    Change(Next);
    const JoinId Join = Shared.newJoin();
    EXPECT_TRUE(widen(Shared, Invariant, Next, {Join, 1})) << I;
    EXPECT_FALSE(widen(Shared, Invariant, Next, {Join, 2})) << I;
  }
}

TEST_F(JoinTest, ASecretChoiceTaintsOnlyTheBytesThatDiffer) {
  Cell Secret;
  Shared.Values.defineSource(Secret, 0);
  spell(0x1100, word(Left, 0));
  spell(0x2200, word(Right, 0));
  selectSecretly(Shared, word(Left, 0), word(Right, 0), {}, Secret.node());
  EXPECT_EQ(secretBytesOf(word(Left, 0)), 0x02U);
}
