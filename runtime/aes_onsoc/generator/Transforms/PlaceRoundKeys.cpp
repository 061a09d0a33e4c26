//===- PlaceRoundKeys.cpp - Hold, pack or derive the round keys -----------===//
//
// A round key's position is its place in the order of use: its round when
// encrypting, and counted from the end when decrypting.
//
// Where AES instructions work on several lanes, so does the expansion. Either
// every lane has the same key, which then needs no broadcast; or the second
// lane expands another key that is used only once, the passenger.
//
//===----------------------------------------------------------------------===//

#include "runtime/aes_onsoc/generator/Passes.h"
#include "runtime/aes_onsoc/generator/Transforms/RolledKeys.h"
#include "runtime/aes_onsoc/generator/Transforms/Round.h"

namespace onsoc::aes {
#define GEN_PASS_DEF_PLACEROUNDKEYS
#include "Passes.h.inc"
} // namespace onsoc::aes

using namespace mlir;
using namespace onsoc::aes;

namespace {

/// The round keys of an aes.schedule whose rounds are unrolled.
class RoundKeys {
public:
  /// Emits the expansion of the round keys that are held: at \p Schedule, or in
  /// place of \p Passenger if that is not null.
  RoundKeys(ScheduleOp Schedule, ArrayRef<RoundsOp> Users, RoundsOp Passenger)
      : Schedule(Schedule), Sample(Users.front()),
        Ascending(Sample.getOrder() == KeyOrder::Ascending),
        Start{Schedule.getLow(), Schedule.getHigh()}, Held(Schedule.getHeld()) {
    for (RoundsOp User : Users)
      Lanes = std::max(Lanes, getLanes(User.getResult(0)));
    Emitter B(Schedule.getLoc(), Schedule);
    if (Passenger) {
      B.setInsertionPoint(Passenger);
      auto Other = Passenger.getSchedule().getDefiningOp<ScheduleOp>();
      Start = {firstLanes(B, {Start.Low, Other.getLow()}, 2),
               firstLanes(B, {Start.High, Other.getHigh()}, 2)};
    } else if (Ascending && !Schedule.getPairs()) {
      Start = {spreadLane(B, Start.Low, 0, Lanes),
               spreadLane(B, Start.High, 0, Lanes)};
      InEveryLane = true;
    }
    expand(B, Passenger);
  }

  States run(RoundsOp Rounds) {
    Emitter B(Rounds.getLoc(), Rounds);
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
        Keys = slide(B, Schedule, Ascending, makeIndex(B, Earlier), Keys);
      }
      Current = This.apply(B, Current, roundKey(B, This, Keys, Wanted));
    }
    return Current;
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

  /// The current round key of \p Keys, as \p For takes it, in \p Wanted lanes.
  Value roundKey(Emitter &B, const Round &For, Window Keys,
                 unsigned Wanted) const {
    if (InEveryLane && !For.needsPreparation())
      return firstLanes(B, Keys.Low, Wanted);
    return For.prepare(B, Keys.Low, Wanted);
  }

  void hold(Emitter &B, unsigned Position, Window Keys) {
    // A batch is fastest if neither of its ends has keys to unpack.
    unsigned Packed = 2 * Schedule.getPairs();
    unsigned First = Held.size() > Packed + 2 ? 2 : 0;
    bool Shares = Position >= First && Position < First + Packed;
    Value Key =
        roundKey(B, roundAt(Sample, Position), Keys, Shares ? 1 : Lanes);
    if (!Shares || !Held[Position ^ 1].Register) {
      Held[Position].Register = Key;
      return;
    }
    HeldKey &Partner = Held[Position ^ 1];
    Value Pair = firstLanes(B, {Partner.Register, Key}, 2);
    Partner = {Pair, 0};
    Held[Position] = {Pair, 1};
  }

  Value fetch(Emitter &B, unsigned Position, unsigned Wanted) {
    auto [Register, Lane] = Held[Position];
    return Lane ? spreadLane(B, Register, *Lane, Wanted)
                : firstLanes(B, Register, Wanted);
  }

  void expand(Emitter &B, RoundsOp Passenger) {
    States Riding;
    if (Passenger)
      Riding = {spreadLane(B, Passenger.getStates().front(), 0, 2)};
    Window Current = Start;
    // This emits the whole schedule; dead-code elimination drops unused steps.
    for (unsigned Number = 0; Number <= lastPosition(); ++Number) {
      unsigned Position = reorder(Number);
      if (Position == Held.size())
        Start = Current;
      if (Passenger)
        Riding = roundAt(Passenger, Number).apply(B, Riding, Current.Low);
      Window Next =
          slide(B, Schedule, /*Forward=*/true, makeIndex(B, Number), Current);
      if (Position < Held.size())
        hold(B, Position, Current);
      Current = Next;
    }
    if (Passenger)
      replace(Passenger, spreadLane(B, Riding.front(), 1, 1));
  }

  ScheduleOp Schedule;
  /// One of the users, which all prepare a round key in the same way.
  RoundsOp Sample;
  bool Ascending;
  /// The window at the first position that is not held.
  Window Start;
  SmallVector<HeldKey> Held;
  unsigned Lanes = 1;
  /// Whether each lane of the window has this schedule's key.
  bool InEveryLane = false;
};

} // namespace

/// The next aes.rounds, if it encrypts one block under a key of the same size
/// that nothing else uses, and can thus ride with the expansion of \p Schedule.
static RoundsOp findPassenger(ScheduleOp Schedule) {
  Operation *Next = Schedule->getNextNode();
  while (Next && !Next->getNumRegions())
    Next = Next->getNextNode();
  auto Rounds = dyn_cast_or_null<RoundsOp>(Next);
  if (!Rounds || Schedule.getHeld() != Schedule.getNumRoundKeys())
    return {};
  auto Other = Rounds.getSchedule().getDefiningOp<ScheduleOp>();
  bool CanRide = Other && Other != Schedule && Other->hasOneUse() &&
                 Other.getNumRoundKeys() == Schedule.getNumRoundKeys() &&
                 Other.getForward() == Schedule.getForward() &&
                 Rounds.getOrder() == KeyOrder::Ascending &&
                 Rounds.getNumResults() == 1 &&
                 getLanes(Rounds.getResult(0)) == 1 &&
                 llvm::none_of(Rounds.getRegions(), [](Region *Body) {
                   return Round(*Body).needsPreparation();
                 });
  return CanRide ? Rounds : RoundsOp();
}

static LogicalResult placeRoundKeys(const Backend &Target,
                                    ScheduleOp Schedule) {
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
  if (Target.isCramped() && !Schedule.getRewind())
    return Schedule.emitOpError("needs a rewind function on this back end");

  if (!Users.empty() && Schedule.getRolled()) {
    rollRounds(Target, Schedule, Users);
  } else if (!Users.empty()) {
    RoundKeys Keys(Schedule, Users,
                   Target.Lanes > 1 ? findPassenger(Schedule) : RoundsOp());
    for (RoundsOp Rounds : Users)
      replace(Rounds, Keys.run(Rounds));
  }
  Schedule.erase();
  return success();
}

namespace {

struct PlaceRoundKeys : onsoc::aes::impl::PlaceRoundKeysBase<PlaceRoundKeys> {
  void runOnOperation() override {
    const Backend *Target = getBackend(getOperation());
    if (!Target)
      return signalPassFailure();
    // A passenger must be picked up before its own key is placed.
    for (bool Holds : {true, false})
      for (ScheduleOp Schedule : collect<ScheduleOp>(getOperation()))
        if ((Schedule.getHeld() != 0) == Holds &&
            failed(placeRoundKeys(*Target, Schedule)))
          return signalPassFailure();
  }
};

} // namespace
