//===- PlaceRoundKeys.cpp - Hold, pack or derive the round keys -----------===//
//
// A round key's position is its place in the order of use: its round when
// encrypting, and counted from the end when decrypting.
//
//===----------------------------------------------------------------------===//

#include "runtime/aes_onsoc/generator/Passes.h"

namespace onsoc::aes {
#define GEN_PASS_DEF_PLACEROUNDKEYS
#include "Passes.h.inc"
} // namespace onsoc::aes

using namespace mlir;
using namespace onsoc::aes;

namespace {

using States = SmallVector<Value>;

/// The two ends of the schedule's window. Low is the current round key.
struct Window {
  Value Low, High;
};

/// A region of aes.rounds, in two parts. What depends on the key alone is done
/// once for all states, and only once if the key is held.
class Round {
public:
  explicit Round(Region &Body) : Body(Body.front()), Key(Body.getArgument(1)) {
    while (Key.hasOneUse() && isa<InverseMixColumnsOp>(*Key.user_begin())) {
      Preparation.push_back(*Key.user_begin());
      Key = Preparation.back()->getResult(0);
    }
  }

  Value prepare(Emitter &B, Value RoundKey) const {
    IRMapping Mapping;
    Mapping.map(Body.getArgument(1), RoundKey);
    for (Operation *Op : Preparation)
      B.clone(*Op, Mapping);
    return Mapping.lookup(Key);
  }

  States apply(Emitter &B, ValueRange Inputs, Value Prepared) const {
    return llvm::map_to_vector(Inputs, [&](Value State) {
      IRMapping Mapping;
      Mapping.map(Body.getArgument(0), State);
      Mapping.map(Key, Prepared);
      for (Operation &Op : Body.without_terminator())
        if (!llvm::is_contained(Preparation, &Op))
          cloneWithLanes(B, Op, Mapping, getLanes(State));
      return Mapping.lookup(Body.back().getOperand(0));
    });
  }

private:
  Block &Body;
  Value Key;
  SmallVector<Operation *, 1> Preparation;
};

/// The round keys of one aes.schedule.
class RoundKeys {
public:
  /// Emits, at \p Schedule, the expansion of the round keys that are held.
  RoundKeys(ScheduleOp Schedule, ArrayRef<RoundsOp> Users)
      : Schedule(Schedule), Sample(Users.front()),
        Ascending(Sample.getOrder() == KeyOrder::Ascending),
        Start{Schedule.getLow(), Schedule.getHigh()}, Held(Schedule.getHeld()) {
    for (RoundsOp User : Users)
      Lanes = std::max(Lanes, getLanes(User.getResult(0)));
    Emitter B(Schedule.getLoc(), Schedule);
    if (Schedule.getRolled())
      expandInLoop(B);
    else
      expandUnrolled(B);
  }

  States run(RoundsOp Rounds) {
    Emitter B(Rounds.getLoc(), Rounds);
    return Schedule.getRolled() ? runInLoop(B, Rounds) : runUnrolled(B, Rounds);
  }

private:
  struct HeldKey {
    Value Register;
    /// Its lane, if it shares the register. Otherwise it is in every lane.
    std::optional<unsigned> Lane;
  };

  unsigned lastPosition() { return *Schedule.getNumRoundKeys() - 1; }

  /// Converts a position to its round number, or the reverse.
  unsigned reorder(unsigned N) { return Ascending ? N : lastPosition() - N; }

  Round roundAt(RoundsOp Rounds, unsigned Position) {
    if (Position == 0)
      return Round(Rounds.getFirst());
    return Round(Position == lastPosition() ? Rounds.getLast()
                                            : Rounds.getMiddle());
  }

  /// Between the windows of \p EarlierRound and the round after it.
  Window slide(Emitter &B, bool Forward, Value EarlierRound, Window From) {
    Type Block = From.Low.getType();
    auto Call = func::CallOp::create(
        B, Forward ? Schedule.getForward() : Schedule.getBackward(),
        TypeRange{Block, Block},
        ValueRange{Schedule.getSize(), EarlierRound, From.Low, From.High});
    return {Call.getResult(0), Call.getResult(1)};
  }

  static Value spread(Emitter &B, Value Register, unsigned Lane, unsigned To) {
    return makeLanes(B, Register, SmallVector<int64_t>(To, Lane));
  }

  void hold(Emitter &B, unsigned Position, Value Key) {
    if (Position >= 2 * Schedule.getPairs()) {
      Held[Position].Register = spread(B, Key, 0, Lanes);
      return;
    }
    HeldKey &Partner = Held[Position ^ 1];
    if (!Partner.Register) {
      Held[Position].Register = Key;
      return;
    }
    Value Pair = makeLanes(B, {Partner.Register, Key}, {0, 1});
    Partner = {Pair, 0};
    Held[Position] = {Pair, 1};
  }

  Value fetch(Emitter &B, unsigned Position, unsigned Wanted) {
    auto [Register, Lane] = Held[Position];
    if (Lane)
      return spread(B, Register, *Lane, Wanted);
    return makeLanes(B, Register, to_vector(llvm::seq<int64_t>(Wanted)));
  }

  void expandUnrolled(Emitter &B) {
    Window Current = Start;
    // This emits the whole schedule; dead-code elimination drops unused steps.
    for (unsigned Number = 0; Number <= lastPosition(); ++Number) {
      unsigned Position = reorder(Number);
      if (Position == Held.size())
        Start = Current;
      Value Key = Current.Low;
      Current = slide(B, /*Forward=*/true, makeIndex(B, Number), Current);
      if (Position < Held.size())
        hold(B, Position, roundAt(Sample, Position).prepare(B, Key));
    }
  }

  States runUnrolled(Emitter &B, RoundsOp Rounds) {
    States Current = Rounds.getStates();
    unsigned Wanted = getLanes(Current.front());
    Window Keys = Start;
    for (unsigned Position = 0; Position <= lastPosition(); ++Position) {
      Round This = roundAt(Rounds, Position);
      if (Position < Held.size()) {
        Current = This.apply(B, Current, fetch(B, Position, Wanted));
        continue;
      }
      if (Position > Held.size()) {
        unsigned Earlier = std::min(reorder(Position), reorder(Position - 1));
        Keys = slide(B, Ascending, makeIndex(B, Earlier), Keys);
      }
      Current = derivedRound(B, This, Current, Keys);
    }
    return Current;
  }

  static States derivedRound(Emitter &B, const Round &This, ValueRange Inputs,
                             Window Keys) {
    Value Key = This.prepare(B, Keys.Low);
    return This.apply(B, Inputs, spread(B, Key, 0, getLanes(Inputs.front())));
  }

  void expandInLoop(Emitter &B) {
    Value Words =
        arith::DivUIOp::create(B, Schedule.getSize(), makeIndex(B, 4));
    LastRound = arith::AddIOp::create(B, Words, makeIndex(B, 6));
    if (Ascending)
      return;
    auto For = scf::ForOp::create(
        B, makeIndex(B, 0), LastRound, makeIndex(B, 1),
        ValueRange{Start.Low, Start.High},
        [&](OpBuilder &Nested, Location Loc, Value Number, ValueRange Ends) {
          Emitter Body(Loc, Nested);
          Window Next =
              slide(Body, /*Forward=*/true, Number, {Ends[0], Ends[1]});
          scf::YieldOp::create(Body, ValueRange{Next.Low, Next.High});
        });
    Start = {For.getResult(0), For.getResult(1)};
  }

  /// The loop exits between the key-schedule step and the middle round, so the
  /// last round needs no second copy of that step.
  States runInLoop(Emitter &B, RoundsOp Rounds) {
    auto Pack = [](Value Number, Window Keys, ValueRange Current) {
      States All{Number, Keys.Low, Keys.High};
      llvm::append_range(All, Current);
      return All;
    };
    auto Finish = [&](Emitter &At, Region &Body, ValueRange All) {
      return derivedRound(At, Round(Body), All.drop_front(3), {All[1], All[2]});
    };
    Value Begin = makeIndex(B, 0), End = LastRound;
    if (!Ascending)
      std::swap(Begin, End);

    States Initial = Pack(
        Begin, Start,
        derivedRound(B, Round(Rounds.getFirst()), Rounds.getStates(), Start));
    auto Slide = [&](OpBuilder &Nested, Location Loc, ValueRange All) {
      Emitter Body(Loc, Nested);
      Value Next = arith::AddIOp::create(Body, All[0],
                                         makeIndex(Body, Ascending ? 1 : -1));
      Window Keys =
          slide(Body, Ascending, Ascending ? All[0] : Next, {All[1], All[2]});
      Value More =
          arith::CmpIOp::create(Body, arith::CmpIPredicate::ne, Next, End);
      scf::ConditionOp::create(Body, More, Pack(Next, Keys, All.drop_front(3)));
    };
    auto Middle = [&](OpBuilder &Nested, Location Loc, ValueRange All) {
      Emitter Body(Loc, Nested);
      scf::YieldOp::create(Body, Pack(All[0], {All[1], All[2]},
                                      Finish(Body, Rounds.getMiddle(), All)));
    };
    auto Loop = scf::WhileOp::create(B, ValueRange(Initial).getTypes(), Initial,
                                     Slide, Middle);
    return Finish(B, Rounds.getLast(), Loop.getResults());
  }

  ScheduleOp Schedule;
  /// One of the users, which all prepare a round key in the same way.
  RoundsOp Sample;
  bool Ascending;
  /// The window at the first position that is not held.
  Window Start;
  SmallVector<HeldKey> Held;
  unsigned Lanes = 1;
  Value LastRound;
};

} // namespace

static LogicalResult placeRoundKeys(ScheduleOp Schedule) {
  SmallVector<RoundsOp> Users;
  for (Operation *User : Schedule->getUsers()) {
    auto Rounds = dyn_cast<RoundsOp>(User);
    if (!Rounds)
      return User->emitOpError("cannot be handed a schedule; inline it first");
    if (!Users.empty() && !Rounds.isSameCipher(Users.front()))
      return Schedule.emitOpError("is used by two different ciphers");
    Users.push_back(Rounds);
  }
  if (!Schedule.getRolled() && !Schedule.getNumRoundKeys())
    return Schedule.emitOpError("must be rolled, or have a constant size");

  if (!Users.empty()) {
    RoundKeys Keys(Schedule, Users);
    for (RoundsOp Rounds : Users)
      replace(Rounds, Keys.run(Rounds));
  }
  Schedule.erase();
  return success();
}

namespace {

struct PlaceRoundKeys : onsoc::aes::impl::PlaceRoundKeysBase<PlaceRoundKeys> {
  void runOnOperation() override {
    for (ScheduleOp Schedule : collect<ScheduleOp>(getOperation()))
      if (failed(placeRoundKeys(Schedule)))
        return signalPassFailure();
  }
};

} // namespace
