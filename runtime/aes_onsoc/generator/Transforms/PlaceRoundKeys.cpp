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
#include "runtime/aes_onsoc/generator/Transforms/Bitslice.h"
#include "runtime/aes_onsoc/generator/Transforms/Permutes.h"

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

  bool needsPreparation() const { return !Preparation.empty(); }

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

  /// Null unless one aes.round is all that it does to a state.
  RoundOp getPlainRound() const {
    auto Op = Body.back().getOperand(0).getDefiningOp<RoundOp>();
    bool IsPlain =
        Op && Op.getState() == Body.getArgument(0) && Op.getKey() == Key;
    return IsPlain ? Op : RoundOp();
  }

private:
  Block &Body;
  Value Key;
  SmallVector<Operation *, 1> Preparation;
};

/// How states are held between the rounds of a loop.
enum class Form { Plain, Tower, Sliced };

Form chooseForm(const Backend &Target, RoundsOp Rounds) {
  if (Target.hasAes() || Rounds.getNumResults() == 1 ||
      !Round(Rounds.getMiddle()).getPlainRound() ||
      !Round(Rounds.getLast()).getPlainRound())
    return Form::Plain;
  return Target.bitslices() && Rounds.getNumResults() == SlicedBlocks
             ? Form::Sliced
             : Form::Tower;
}

/// The function \p Name on \p Lanes lanes, which is made at its first use.
StringAttr widenFunction(Operation *From, StringAttr Name, unsigned Lanes) {
  if (Lanes == 1)
    return Name;
  auto WideName = StringAttr::get(From->getContext(),
                                  Name.getValue() + "_x" + Twine(Lanes));
  if (SymbolTable::lookupNearestSymbolFrom(From, WideName))
    return WideName;
  Operation *Narrow = SymbolTable::lookupNearestSymbolFrom(From, Name);
  auto Wide = cast<func::FuncOp>(OpBuilder(Narrow).clone(*Narrow));
  Wide.setName(WideName);
  AttrTypeReplacer Widener;
  Widener.addReplacement(
      [&](SecretType Old) { return SecretType::get(Old.getContext(), Lanes); });
  Widener.recursivelyReplaceElementsIn(Wide, /*replaceAttrs=*/true,
                                       /*replaceLocs=*/false,
                                       /*replaceTypes=*/true);
  return WideName;
}

/// The round keys of one aes.schedule.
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
    if (Schedule.getRolled()) {
      expandInLoop(B);
      return;
    }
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
    expandUnrolled(B, Passenger);
  }

  States run(const Backend &Target, RoundsOp Rounds) {
    Emitter B(Rounds.getLoc(), Rounds);
    if (!Schedule.getRolled())
      return runUnrolled(B, Rounds);
    return runInLoop(B, Target, Rounds);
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
    FlatSymbolRefAttr Name =
        Forward ? Schedule.getForwardAttr() : Schedule.getBackwardAttr();
    Type Keys = From.Low.getType();
    auto Call = func::CallOp::create(
        B, widenFunction(Schedule, Name.getAttr(), getLanes(From.Low)),
        TypeRange{Keys, Keys},
        ValueRange{Schedule.getSize(), EarlierRound, From.Low, From.High});
    return {Call.getResult(0), Call.getResult(1)};
  }

  /// The current round key of \p Keys, as \p For takes it, in \p Wanted lanes.
  Value roundKey(Emitter &B, const Round &For, Window Keys,
                 unsigned Wanted) const {
    if (InEveryLane && !For.needsPreparation())
      return firstLanes(B, Keys.Low, Wanted);
    return spreadLane(B, For.prepare(B, firstLanes(B, Keys.Low, 1)), 0, Wanted);
  }

  void hold(Emitter &B, unsigned Position, Window Keys) {
    bool Shares = Position < 2 * Schedule.getPairs();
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

  void expandUnrolled(Emitter &B, RoundsOp Passenger) {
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
      Window Next = slide(B, /*Forward=*/true, makeIndex(B, Number), Current);
      if (Position < Held.size())
        hold(B, Position, Current);
      Current = Next;
    }
    if (Passenger)
      replace(Passenger, spreadLane(B, Riding.front(), 1, 1));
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

  States derivedRound(Emitter &B, const Round &This, ValueRange Inputs,
                      Window Keys) const {
    return This.apply(B, Inputs,
                      roundKey(B, This, Keys, getLanes(Inputs.front())));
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
  States runInLoop(Emitter &B, const Backend &Target, RoundsOp Rounds) {
    Form Between = chooseForm(Target, Rounds);
    auto Pack = [](Value Number, Window Keys, ValueRange Current) {
      States All{Number, Keys.Low, Keys.High};
      llvm::append_range(All, Current);
      return All;
    };
    auto Finish = [&](Emitter &At, Region &Body, ValueRange All) {
      Round This(Body);
      Window Keys{All[1], All[2]};
      if (Between == Form::Plain)
        return derivedRound(At, This, All.drop_front(3), Keys);
      Value Key = roundKey(At, This, Keys, 1);
      if (Between == Form::Sliced)
        return slicedRound(At, This.getPlainRound(), All.drop_front(3), Key);
      return Permutes(At, Target)
          .roundInTower(This.getPlainRound(), All.drop_front(3), Key);
    };
    Value Begin = makeIndex(B, 0), End = LastRound;
    if (!Ascending)
      std::swap(Begin, End);

    States Entering =
        derivedRound(B, Round(Rounds.getFirst()), Rounds.getStates(), Start);
    if (Between == Form::Sliced)
      Entering = toPlanes(B, Entering);
    else if (Between == Form::Tower)
      Entering = Permutes(B, Target).toTower(
          Round(Rounds.getMiddle()).getPlainRound(), Entering);
    States Initial = Pack(Begin, Start, Entering);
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
    States Leaving = Finish(B, Rounds.getLast(), Loop.getResults());
    return Between == Form::Sliced ? toBlocks(B, Leaving) : Leaving;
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
  Value LastRound;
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

  if (!Users.empty()) {
    RoundKeys Keys(Schedule, Users,
                   Target.Lanes > 1 ? findPassenger(Schedule) : RoundsOp());
    for (RoundsOp Rounds : Users)
      replace(Rounds, Keys.run(Target, Rounds));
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
