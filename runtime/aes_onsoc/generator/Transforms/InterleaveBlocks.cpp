//===- InterleaveBlocks.cpp - Put several blocks in flight ----------------===//
//
// A loop becomes up to three: over batches of several registers, over single
// registers, and over single blocks. The order within a batch is final, and
// keeps few values alive: each register's work before the rounds, all the
// rounds, each register's work after them, and then the stores, so that no
// input is overwritten before it has been read.
//
//===----------------------------------------------------------------------===//

#include "runtime/aes_onsoc/generator/Passes.h"
#include "runtime/aes_onsoc/generator/Transforms/Horner.h"
#include "runtime/aes_onsoc/generator/Transforms/LoopShape.h"

namespace onsoc::aes {
#define GEN_PASS_DEF_INTERLEAVEBLOCKS
#include "Passes.h.inc"
} // namespace onsoc::aes

using namespace mlir;
using namespace onsoc::aes;

/// The counter or tweak \p Blocks blocks after \p Start.
static Value advance(Emitter &B, Chain Kind, Value Start, unsigned Blocks) {
  if (Blocks == 0)
    return Start;
  if (Kind == Chain::Counter)
    return CountOp::create(B, Start, Blocks);
  if (auto Stagger = Start.getDefiningOp<StaggerOp>())
    return StaggerOp::create(B, Stagger.getInput(),
                             Stagger.getFirst() + Blocks);
  return TimesXOp::create(B, Start, Blocks);
}

static bool isInduction(Chain Kind) {
  return Kind == Chain::Counter || Kind == Chain::Tweak;
}

/// Widens \p Start to \p Lanes lanes of consecutive counters or tweaks.
static Value resizeInduction(Emitter &B, Chain Kind, Value Start,
                             unsigned Lanes) {
  // That is one step, where doubling the lanes would take several.
  if (Kind == Chain::Tweak && 2 * getLanes(Start) < Lanes)
    return StaggerOp::create(B, spreadLane(B, Start, 0, Lanes), 0);
  for (unsigned Have = getLanes(Start); Have < Lanes; Have *= 2)
    Start = firstLanes(B, {Start, advance(B, Kind, Start, Have)}, 2 * Have);
  return firstLanes(B, Start, Lanes);
}

namespace {

/// What one iteration hands to the next.
struct LoopState {
  /// For each register of the batch, for the first alone, or for none.
  SmallVector<Value, 1> Carried;
  /// None if the loop does not hash.
  Horner::Digests Digests;

  SmallVector<Value> values() const {
    SmallVector<Value> All(ArrayRef<Value>{Carried});
    llvm::append_range(All, Digests);
    return All;
  }

  /// One like this, from a list like that of values().
  LoopState with(ValueRange Values) const {
    return {Values.take_front(Carried.size()),
            Values.take_back(Digests.size())};
  }
};

/// Emits one iteration of a loop over batches.
class Batch {
public:
  Batch(Emitter &B, const Backend &Target, ForBlocksOp Loop,
        const LoopShape &Shape, unsigned Vectors, unsigned Lanes, Value Offset,
        const LoopState &In, const std::optional<Horner> &Hash)
      : B(B), Target(Target), Loop(Loop), Shape(Shape), Lanes(Lanes),
        Offset(Offset), Carried(In.Carried), Digests(In.Digests), Hash(Hash),
        Mappings(Vectors) {}

  LoopState emit() {
    Block &Body = Loop.getBody();
    for (auto [Vector, Mapping] : llvm::enumerate(Mappings))
      Mapping.map(Loop.getOffset(), offsetOfBlock(Vector * Lanes));

    Block::iterator Rest = Body.begin();
    if (Shape.Rounds) {
      emitForEachVector(Body.begin(), Shape.Rounds->getIterator());
      for (IRMapping &Mapping : Mappings)
        cloneWithLanes(B, *Shape.Rounds, Mapping, Lanes);
      if (Shape.Kind == Chain::Tweak && Mappings.size() > Loop.getKept() + 1)
        forgetTweaks();
      Rest = std::next(Shape.Rounds->getIterator());
    }
    emitForEachVector(Rest, std::prev(Body.end()));

    LoopState Next;
    if (Hash)
      Next.Digests = Hash->advance(B, Digests, Hashed);
    Next.Carried = nextCarried();
    for (StoreOp Store : Body.getOps<StoreOp>())
      for (IRMapping &Mapping : Mappings)
        B.clone(*Store, Mapping);
    return Next;
  }

private:
  void emitForEachVector(Block::iterator Begin, Block::iterator End) {
    SmallVector<Operation *> Work;
    for (Operation &Op : llvm::make_range(Begin, End))
      if (!isa<StoreOp>(Op) && (&Op != Shape.Next || !isInduction(Shape.Kind)))
        Work.push_back(&Op);
    bool UsesCarried = llvm::any_of(Work, [&](Operation *Op) {
      return llvm::is_contained(Op->getOperands(), Loop.getCarried());
    });
    for (auto [Vector, Mapping] : llvm::enumerate(Mappings)) {
      if (UsesCarried)
        Mapping.map(Loop.getCarried(), carriedInto(Vector));
      for (Operation *Op : Work) {
        if (Hash && isa<HashOp>(Op))
          Hashed =
              Hash->add(B, Hashed, Vector, Mapping.lookup(Op->getOperand(0)));
        else
          cloneWithLanes(B, *Op, Mapping, Lanes);
      }
    }
  }

  /// On some CPUs, only a single step of a tweak is cheap.
  bool stepsFromNeighbour() const {
    return Shape.Kind == Chain::Tweak && !Target.canJumpTweaks();
  }

  /// Rematerialises the tweaks that the plan does not keep across the rounds.
  /// They start from an opaque copy, or CSE would reuse the first results.
  void forgetTweaks() {
    Value Tweak = Loop.getCarried();
    unsigned Origin = stepsFromNeighbour() ? Loop.getKept() : 0;
    Value Copy = OpaqueOp::create(B, carriedInto(Origin));
    if (Origin == 0)
      Carried.front() = Copy;
    Mappings[Origin].map(Tweak, Copy);
    for (IRMapping &Mapping : llvm::drop_begin(Mappings, Loop.getKept() + 1))
      Mapping.erase(Tweak);
  }

  /// The counter, tweak or chaining value for register \p Vector of the batch.
  Value carriedInto(unsigned Vector) {
    if (Vector < Mappings.size())
      if (Value Known = Mappings[Vector].lookupOrNull(Loop.getCarried()))
        return Known;
    if (Shape.Kind == Chain::PreviousInput)
      return previousInputs(Vector);
    if (Vector < Carried.size())
      return Carried[Vector];
    if (stepsFromNeighbour())
      return advance(B, Shape.Kind, carriedInto(Vector - 1), Lanes);
    return advance(B, Shape.Kind, Carried.front(), Vector * Lanes);
  }

  /// CBC's previous ciphertext blocks, which are cheaper to reload than keep.
  Value previousInputs(unsigned Vector) {
    if (Vector)
      return loadInput(Vector * Lanes - 1, Lanes);
    if (Lanes == 1)
      return Carried.front();
    return firstLanes(B, {Carried.front(), loadInput(0, Lanes)}, Lanes);
  }

  SmallVector<Value, 1> nextCarried() {
    if (Shape.Kind == Chain::PreviousInput)
      return {loadInput(Mappings.size() * Lanes - 1, 1)};
    if (Carried.size() > 1)
      return llvm::map_to_vector<1>(Carried, [&](Value Each) {
        return advance(B, Shape.Kind, Each, Mappings.size() * Lanes);
      });
    if (isInduction(Shape.Kind))
      return {carriedInto(Mappings.size())};
    return {};
  }

  Value loadInput(unsigned FirstBlock, unsigned Blocks) {
    return LoadOp::create(B, B.getType<SecretType>(Blocks),
                          cast<LoadOp>(Shape.Next).getBuffer(),
                          offsetOfBlock(FirstBlock));
  }

  Value offsetOfBlock(unsigned Number) {
    return B.createOrFold<arith::AddIOp>(Offset,
                                         makeIndex(B, Number * BlockSize));
  }

  Emitter &B;
  const Backend &Target;
  ForBlocksOp Loop;
  LoopShape Shape;
  unsigned Lanes;
  Value Offset;
  SmallVector<Value, 1> Carried;
  Horner::Digests Digests;
  const std::optional<Horner> &Hash;
  /// What the registers so far add to the digest.
  Value Hashed;
  SmallVector<IRMapping, 0> Mappings;
};

} // namespace

/// Clones the loop's body for one block.
static LoopState emitSerial(Emitter &B, ForBlocksOp Loop, Value Offset,
                            LoopState State,
                            const std::optional<Horner> &Hash) {
  IRMapping Mapping;
  Mapping.map(Loop.getOffset(), Offset);
  Mapping.map(Loop.getBody().getArguments().drop_front(), State.Carried);
  for (Operation &Op : Loop.getBody().without_terminator()) {
    if (Hash && isa<HashOp>(Op))
      State.Digests = Hash->advance(B, State.Digests,
                                    Mapping.lookupOrDefault(Op.getOperand(0)));
    else
      B.clone(Op, Mapping);
  }
  if (Value Next = cast<YieldOp>(Loop.getBody().back()).getValue())
    State.Carried = {Mapping.lookupOrDefault(Next)};
  return State;
}

namespace {

/// Replaces one aes.for_blocks.
class Interleaver {
public:
  Interleaver(const Backend &Target, ForBlocksOp Loop)
      : Target(Target), Loop(Loop), Shape(LoopShape::of(Loop)),
        From(Loop.getFrom()) {
    if (Loop.getInitial())
      State.Carried = {Loop.getInitial()};
    if (Loop.getDigest())
      State.Digests = {Loop.getDigest()};
  }

  void run() {
    if (Shape.Kind != Chain::Serial) {
      if (Loop.getVectors() > 1)
        takeBatches(Loop.getVectors(), Target.Lanes);
      if (Target.Lanes > 1)
        takeBatches(1, Target.Lanes);
    }
    takeBatches(1, 1);
    replace(Loop, State.values());
  }

private:
  /// Takes as many batches of this size as are left.
  void takeBatches(unsigned Vectors, unsigned Lanes) {
    Emitter B(Loop.getLoc(), Loop);
    unsigned Bytes = Vectors * Lanes * BlockSize;
    Value Step = makeIndex(B, Bytes);
    // Each step divides those before it, so the remainder is that of the whole.
    Value Whole = B.createOrFold<arith::SubIOp>(Loop.getTo(), Loop.getFrom());
    // onsoc-cc clamps a remainder, which is more for the verifier to follow.
    Value Over =
        llvm::isPowerOf2_32(Bytes)
            ? B.createOrFold<arith::AndIOp>(Whole, makeIndex(B, Bytes - 1))
            : B.createOrFold<arith::RemUIOp>(Whole, Step);
    Value To = arith::SubIOp::create(B, Loop.getTo(), Over);
    if (isInduction(Shape.Kind))
      State.Carried = {
          resizeInduction(B, Shape.Kind, State.Carried.front(), Lanes)};

    if (Loop.getDigest() && Vectors * Lanes > 1) {
      // A short message does not pay for the powers of the key.
      auto Then = [&](OpBuilder &Nested, Location Loc) {
        Emitter Branch(Loc, Nested);
        scf::YieldOp::create(
            Branch, emitLoop(Branch, To, Step, Vectors, Lanes).values());
      };
      auto Else = [&](OpBuilder &Nested, Location Loc) {
        scf::YieldOp::create(Nested, Loc, State.values());
      };
      Value Any = arith::CmpIOp::create(B, arith::CmpIPredicate::ult, From, To);
      State = State.with(scf::IfOp::create(B, Any, Then, Else).getResults());
    } else {
      State = emitLoop(B, To, Step, Vectors, Lanes);
    }
    From = To;
  }

  /// A step over a whole batch moves whole bytes, which is cheaper than the
  /// steps within one, unless those can share their carries.
  bool carriesEveryTweak(unsigned Vectors, unsigned Lanes) {
    unsigned Blocks = Vectors * Lanes;
    return Shape.Kind == Chain::Tweak && Target.canJumpTweaks() &&
           Loop.getKept() + 1 == Vectors && Blocks % 8 == 0 &&
           Blocks > MaxSharedPower;
  }

  LoopState emitLoop(Emitter &B, Value To, Value Step, unsigned Vectors,
                     unsigned Lanes) {
    LoopState First = State;
    if (carriesEveryTweak(Vectors, Lanes))
      for (unsigned Vector = 1; Vector != Vectors; ++Vector)
        First.Carried.push_back(
            advance(B, Shape.Kind, First.Carried.front(), Vector * Lanes));
    std::optional<Horner> Hash;
    if (Loop.getDigest()) {
      bool TakesTurns =
          !Shape.Rounds && Vectors > 1 && Target.reducesByShifts();
      Hash.emplace(B, Loop.getHashKey(), Vectors, Lanes, TakesTurns);
      First.Digests = Hash->split(B, First.Digests.front());
    }
    auto EmitBody = [&](OpBuilder &Nested, Location Loc, Value Offset,
                        ValueRange Arguments) {
      Emitter Body(Loc, Nested);
      LoopState In = First.with(Arguments);
      LoopState Out = Shape.Kind == Chain::Serial
                          ? emitSerial(Body, Loop, Offset, In, Hash)
                          : Batch(Body, Target, Loop, Shape, Vectors, Lanes,
                                  Offset, In, Hash)
                                .emit();
      scf::YieldOp::create(Body, Out.values());
    };
    auto For = scf::ForOp::create(B, From, To, Step, First.values(), EmitBody,
                                  /*unsignedCmp=*/true);
    LoopState Last = First.with(For.getResults());
    Last.Carried.truncate(State.Carried.size());
    if (Hash)
      Last.Digests = {Hash->join(B, Last.Digests)};
    return Last;
  }

  const Backend &Target;
  ForBlocksOp Loop;
  LoopShape Shape;
  /// How far the loops so far have come, and with what.
  Value From;
  LoopState State;
};

struct InterleaveBlocks
    : onsoc::aes::impl::InterleaveBlocksBase<InterleaveBlocks> {
  void runOnOperation() override {
    const Backend *Target = getBackend(getOperation());
    if (!Target)
      return signalPassFailure();
    for (ForBlocksOp Loop : collect<ForBlocksOp>(getOperation()))
      Interleaver(*Target, Loop).run();
  }
};

} // namespace
