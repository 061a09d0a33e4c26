//===- RolledKeys.cpp - Derive every round key in a loop ------------------===//
//
// A copy of the schedule's first window slides along with the rounds. Beside a
// cramped S-box there is no room for a copy, so the window itself slides, and
// returns after the last round. General registers could hold the copy, but an
// exception saves those to memory, even with interrupts off.
//
//===----------------------------------------------------------------------===//

#include "runtime/aes_onsoc/generator/Transforms/RolledKeys.h"
#include "runtime/aes_onsoc/generator/Transforms/Bitslice.h"
#include "runtime/aes_onsoc/generator/Transforms/Permutes.h"
#include "runtime/aes_onsoc/generator/Transforms/Round.h"

using namespace mlir;
using namespace onsoc::aes;

namespace {

/// How states are held between the rounds.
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

/// The first operation after \p Rounds that may need the keys again. By then a
/// batch has been stored, and its registers are free.
Operation *findEndOfRun(RoundsOp Rounds) {
  Operation *Op = Rounds->getNextNode();
  while (Op->getNextNode() && !Op->getNumRegions())
    Op = Op->getNextNode();
  return Op;
}

/// What one round hands to the next.
struct Progress {
  Value Number;
  Window Keys;
  States Current;

  static Progress of(ValueRange All) {
    return {All[0], {All[1], All[2]}, All.drop_front(3)};
  }

  States values() const {
    States All{Number, Keys.Low, Keys.High};
    All.append(Current);
    return All;
  }
};

class RolledKeys {
public:
  RolledKeys(const Backend &Target, ScheduleOp Schedule, KeyOrder Order)
      : Target(Target), Schedule(Schedule),
        Ascending(Order == KeyOrder::Ascending) {
    Emitter B(Schedule.getLoc(), Schedule);
    Value Words =
        arith::DivUIOp::create(B, Schedule.getSize(), makeIndex(B, 4));
    LastRound = arith::AddIOp::create(B, Words, makeIndex(B, 6));
    Window Keys{Schedule.getLow(), Schedule.getHigh()};
    auto Variable = MemRefType::get({}, Keys.Low.getType());
    Start = {memref::AllocaOp::create(B, Variable),
             memref::AllocaOp::create(B, Variable)};
    setStart(B, Ascending ? Keys : windToLast(B, Keys));
  }

  /// The loop exits between the key-schedule step and the middle round, so the
  /// last round needs no second copy of that step.
  States run(RoundsOp Rounds) {
    Emitter B(Rounds.getLoc(), Rounds);
    Form Between = chooseForm(Target, Rounds);
    Value Begin = makeIndex(B, 0), End = LastRound;
    if (!Ascending)
      std::swap(Begin, End);

    Progress First{Begin, getStart(B), Rounds.getStates()};
    First.Current = apply(B, Rounds.getFirst(), Form::Plain, First);
    RoundOp Kind = Round(Rounds.getMiddle()).getPlainRound();
    if (Between == Form::Sliced)
      First.Current = toPlanes(B, Kind, First.Current);
    else if (Between == Form::Tower)
      First.Current = Permutes(B, Target).toTower(Kind, First.Current);

    auto Slide = [&](OpBuilder &Nested, Location Loc, ValueRange All) {
      Emitter Body(Loc, Nested);
      Progress At = Progress::of(All);
      Value Next = arith::AddIOp::create(Body, At.Number,
                                         makeIndex(Body, Ascending ? 1 : -1));
      Window Keys = slide(Body, Schedule, Ascending,
                          Ascending ? At.Number : Next, At.Keys);
      Progress Slid{Next, Keys, At.Current};
      Value More =
          arith::CmpIOp::create(Body, arith::CmpIPredicate::ne, Next, End);
      scf::ConditionOp::create(Body, More, Slid.values());
    };
    auto Middle = [&](OpBuilder &Nested, Location Loc, ValueRange All) {
      Emitter Body(Loc, Nested);
      Progress At = Progress::of(All);
      At.Current = apply(Body, Rounds.getMiddle(), Between, At);
      scf::YieldOp::create(Body, At.values());
    };
    States Initial = First.values();
    Progress Last =
        Progress::of(scf::WhileOp::create(B, ValueRange(Initial).getTypes(),
                                          Initial, Slide, Middle)
                         .getResults());
    States Leaving = apply(B, Rounds.getLast(), Between, Last);
    if (Between == Form::Sliced)
      Leaving = toBlocks(B, Leaving);
    if (Between == Form::Sliced && Target.isCramped()) {
      B.setInsertionPoint(findEndOfRun(Rounds));
      setStart(B, Ascending ? rewind(B, Last.Keys) : windToLast(B, Last.Keys));
    }
    return Leaving;
  }

private:
  Window getStart(Emitter &B) const {
    return {memref::LoadOp::create(B, Start.Low, ValueRange()),
            memref::LoadOp::create(B, Start.High, ValueRange())};
  }

  void setStart(Emitter &B, Window Keys) const {
    memref::StoreOp::create(B, Keys.Low, Start.Low, ValueRange());
    memref::StoreOp::create(B, Keys.High, Start.High, ValueRange());
  }

  Window windToLast(Emitter &B, Window First) const {
    auto Step = [&](OpBuilder &Nested, Location Loc, Value Number,
                    ValueRange Ends) {
      Emitter Body(Loc, Nested);
      Window Next =
          slide(Body, Schedule, /*Forward=*/true, Number, {Ends[0], Ends[1]});
      scf::YieldOp::create(Body, ValueRange{Next.Low, Next.High});
    };
    auto For =
        scf::ForOp::create(B, makeIndex(B, 0), LastRound, makeIndex(B, 1),
                           ValueRange{First.Low, First.High}, Step);
    return {For.getResult(0), For.getResult(1)};
  }

  Window rewind(Emitter &B, Window Last) {
    Type Keys = Last.Low.getType();
    auto Call = func::CallOp::create(
        B, Schedule.getRewindAttr(), TypeRange{Keys, Keys},
        ValueRange{Schedule.getSize(), Last.Low, Last.High});
    return {Call.getResult(0), Call.getResult(1)};
  }

  States apply(Emitter &B, Region &Body, Form Between,
               const Progress &At) const {
    Round This(Body);
    if (Between == Form::Sliced)
      return slicedRound(B, Target, This.getPlainRound(), At.Current,
                         At.Keys.Low);
    Value Key = This.prepare(B, At.Keys.Low, getLanes(At.Current.front()));
    if (Between == Form::Plain)
      return This.apply(B, At.Current, Key);
    return Permutes(B, Target).roundInTower(This.getPlainRound(), At.Current,
                                            Key);
  }

  const Backend &Target;
  ScheduleOp Schedule;
  bool Ascending;
  Value LastRound;
  /// Variables that hold the window of the first round key to be used.
  Window Start;
};

} // namespace

void onsoc::aes::rollRounds(const Backend &Target, ScheduleOp Schedule,
                            ArrayRef<RoundsOp> Users) {
  RoundsOp Sample = Users.front();
  RolledKeys Keys(Target, Schedule, Sample.getOrder());
  for (RoundsOp Rounds : Users)
    replace(Rounds, Keys.run(Rounds));
}
