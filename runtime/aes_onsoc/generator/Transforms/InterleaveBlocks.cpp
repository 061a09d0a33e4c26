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
  return TimesXOp::create(B, Start, Blocks);
}

static bool isInduction(Chain Kind) {
  return Kind == Chain::Counter || Kind == Chain::Tweak;
}

/// Widens \p Start to \p Lanes lanes of consecutive counters or tweaks.
static Value resizeInduction(Emitter &B, Chain Kind, Value Start,
                             unsigned Lanes) {
  auto FirstLanes = [](unsigned N) { return to_vector(llvm::seq<int64_t>(N)); };
  for (unsigned Have = getLanes(Start); Have < Lanes; Have *= 2)
    Start = makeLanes(B, {Start, advance(B, Kind, Start, Have)},
                      FirstLanes(2 * Have));
  return makeLanes(B, Start, FirstLanes(Lanes));
}

namespace {

/// Emits one iteration of a loop over batches.
class Batch {
public:
  Batch(Emitter &B, const Backend &Target, ForBlocksOp Loop,
        const LoopShape &Shape, unsigned Vectors, unsigned Lanes, Value Offset,
        Value Carried)
      : B(B), Target(Target), Loop(Loop), Shape(Shape), Lanes(Lanes),
        Offset(Offset), Carried(Carried), Mappings(Vectors) {}

  /// Returns the loop-carried value for the next iteration.
  Value emit() {
    auto Rounds = Shape.Rounds->getIterator();
    Block &Body = Loop.getBody();
    for (auto [Vector, Mapping] : llvm::enumerate(Mappings))
      Mapping.map(Loop.getOffset(), offsetOfBlock(Vector * Lanes));

    emitForEachVector(Body.begin(), Rounds);
    for (IRMapping &Mapping : Mappings)
      cloneWithLanes(B, *Rounds, Mapping, Lanes);
    if (Shape.Kind == Chain::Tweak && Mappings.size() > Loop.getKept() + 1)
      forgetTweaks();
    emitForEachVector(std::next(Rounds), std::prev(Body.end()));

    Value Next = nextCarried();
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
      for (Operation *Op : Work)
        cloneWithLanes(B, *Op, Mapping, Lanes);
    }
  }

  /// Without a carryless multiply, only a single step of a tweak is cheap.
  bool stepsFromNeighbour() const {
    return Shape.Kind == Chain::Tweak && !Target.HasCarrylessMultiply;
  }

  /// Rematerialises the tweaks that the plan does not keep across the rounds.
  /// They start from an opaque copy, or CSE would reuse the first results.
  void forgetTweaks() {
    Value Tweak = Loop.getCarried();
    unsigned Origin = stepsFromNeighbour() ? Loop.getKept() : 0;
    Value Copy = OpaqueOp::create(B, carriedInto(Origin));
    if (Origin == 0)
      Carried = Copy;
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
    if (stepsFromNeighbour() && Vector)
      return advance(B, Shape.Kind, carriedInto(Vector - 1), Lanes);
    return advance(B, Shape.Kind, Carried, Vector * Lanes);
  }

  /// CBC's previous ciphertext blocks, which are cheaper to reload than keep.
  Value previousInputs(unsigned Vector) {
    if (Vector)
      return loadInput(Vector * Lanes - 1, Lanes);
    if (Lanes == 1)
      return Carried;
    return makeLanes(B, {Carried, loadInput(0, Lanes)},
                     to_vector(llvm::seq<int64_t>(Lanes)));
  }

  Value nextCarried() {
    if (Shape.Kind == Chain::PreviousInput)
      return loadInput(Mappings.size() * Lanes - 1, 1);
    if (isInduction(Shape.Kind))
      return carriedInto(Mappings.size());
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
  Value Offset, Carried;
  SmallVector<IRMapping, 0> Mappings;
};

} // namespace

/// Clones the loop's body unchanged, for one block.
static Value emitSerial(Emitter &B, ForBlocksOp Loop, Value Offset,
                        Value Carried) {
  IRMapping Mapping;
  Mapping.map(Loop.getBody().getArguments(), ValueRange{Offset, Carried});
  for (Operation &Op : Loop.getBody().without_terminator())
    B.clone(Op, Mapping);
  Value Next = cast<YieldOp>(Loop.getBody().back()).getValue();
  return Next ? Mapping.lookupOrDefault(Next) : Value();
}

static void interleave(const Backend &Target, ForBlocksOp Loop) {
  LoopShape Shape = LoopShape::of(Loop);
  Emitter B(Loop.getLoc(), Loop);
  Value From = Loop.getFrom(), Carried = Loop.getInitial();
  auto AsRange = [](const Value &V) {
    return ValueRange(ArrayRef(&V, V ? 1 : 0));
  };

  auto EmitLoop = [&](unsigned Vectors, unsigned Lanes) {
    int64_t Bytes = Vectors * Lanes * BlockSize;
    Value Left = arith::SubIOp::create(B, Loop.getTo(), From);
    Value Over = arith::RemUIOp::create(B, Left, makeIndex(B, Bytes));
    Value To = arith::SubIOp::create(B, Loop.getTo(), Over);
    if (isInduction(Shape.Kind))
      Carried = resizeInduction(B, Shape.Kind, Carried, Lanes);
    auto EmitBody = [&](OpBuilder &Nested, Location Loc, Value Offset,
                        ValueRange Arguments) {
      Emitter Body(Loc, Nested);
      Value In = Arguments.empty() ? Value() : Arguments.front();
      Value Out =
          Shape.Kind == Chain::Serial
              ? emitSerial(Body, Loop, Offset, In)
              : Batch(Body, Target, Loop, Shape, Vectors, Lanes, Offset, In)
                    .emit();
      scf::YieldOp::create(Body, AsRange(Out));
    };
    auto For = scf::ForOp::create(B, From, To, makeIndex(B, Bytes),
                                  AsRange(Carried), EmitBody,
                                  /*unsignedCmp=*/true);
    From = To;
    if (Carried)
      Carried = For.getResult(0);
  };

  if (Shape.Kind != Chain::Serial) {
    if (Loop.getVectors() > 1)
      EmitLoop(Loop.getVectors(), Target.Lanes);
    if (Target.Lanes > 1)
      EmitLoop(1, Target.Lanes);
  }
  EmitLoop(1, 1);
  replace(Loop, AsRange(Carried));
}

namespace {

struct InterleaveBlocks
    : onsoc::aes::impl::InterleaveBlocksBase<InterleaveBlocks> {
  void runOnOperation() override {
    const Backend *Target = getBackend(getOperation());
    if (!Target)
      return signalPassFailure();
    for (ForBlocksOp Loop : collect<ForBlocksOp>(getOperation()))
      interleave(*Target, Loop);
  }
};

} // namespace
