//===- FuseRounds.cpp - Share each round key among states -----------------===//

#include "runtime/aes_onsoc/generator/Passes.h"

namespace onsoc::aes {
#define GEN_PASS_DEF_FUSEROUNDS
#include "Passes.h.inc"
} // namespace onsoc::aes

using namespace mlir;
using namespace onsoc::aes;

static bool canFuse(RoundsOp Earlier, RoundsOp Later) {
  auto IsAfterLater = [&](Operation *User) {
    return Later->isBeforeInBlock(
        Later->getBlock()->findAncestorOpInBlock(*User));
  };
  return Earlier.getSchedule() == Later.getSchedule() &&
         Earlier.getType(0) == Later.getType(0) &&
         Earlier.isSameCipher(Later) &&
         llvm::all_of(Earlier->getUsers(), IsAfterLater);
}

/// Moves the regions of \p Old to a new operation on \p States.
static RoundsOp withStates(Emitter &B, RoundsOp Old, ValueRange States) {
  auto New = RoundsOp::create(B, States.getTypes(), Old.getOrder(),
                              Old.getSchedule(), States);
  for (auto [To, From] : llvm::zip(New->getRegions(), Old->getRegions()))
    To.takeBody(From);
  return New;
}

static RoundsOp fuse(RoundsOp Earlier, RoundsOp Later) {
  SmallVector<Value> States = Earlier.getStates();
  llvm::append_range(States, Later.getStates());
  Emitter B(Later.getLoc(), Later);
  RoundsOp Fused = withStates(B, Later, States);
  replace(Earlier, Fused.getResults().take_front(Earlier.getNumResults()));
  replace(Later, Fused.getResults().take_back(Later.getNumResults()));
  return Fused;
}

/// The first of \p Blocks, a lane each. If they run out, the last is repeated.
static Value pack(Emitter &B, ValueRange Blocks, unsigned Lanes) {
  if (Lanes == 1 || Blocks.size() == 1)
    return spreadLane(B, Blocks.front(), 0, Lanes);
  unsigned Half = Lanes / 2;
  Value Lower = pack(B, Blocks, Half);
  Value Upper = pack(
      B, Blocks.drop_front(std::min<size_t>(Half, Blocks.size() - 1)), Half);
  return firstLanes(B, {Lower, Upper}, Lanes);
}

/// Takes single blocks through \p Rounds in registers of \p Lanes lanes.
static void shareRegisters(RoundsOp Rounds, unsigned Lanes) {
  Emitter B(Rounds.getLoc(), Rounds);
  ValueRange Blocks = Rounds.getStates();
  SmallVector<Value> Registers;
  for (size_t First = 0; First < Blocks.size(); First += Lanes)
    Registers.push_back(pack(B, Blocks.drop_front(First), Lanes));
  RoundsOp Wide = withStates(B, Rounds, Registers);
  replace(Rounds, llvm::map_to_vector(llvm::seq(Blocks.size()), [&](size_t N) {
            return spreadLane(B, Wide.getResult(N / Lanes), N % Lanes, 1);
          }));
}

namespace {

struct FuseRounds : onsoc::aes::impl::FuseRoundsBase<FuseRounds> {
  void runOnOperation() override {
    const Backend *Target = getBackend(getOperation());
    if (!Target)
      return signalPassFailure();
    DenseMap<Block *, RoundsOp> Latest;
    for (RoundsOp Rounds : collect<RoundsOp>(getOperation())) {
      RoundsOp &Earlier = Latest[Rounds->getBlock()];
      Earlier =
          Earlier && canFuse(Earlier, Rounds) ? fuse(Earlier, Rounds) : Rounds;
    }
    for (RoundsOp Rounds : collect<RoundsOp>(getOperation())) {
      unsigned Lanes =
          std::min(Target->Lanes, llvm::bit_ceil(Rounds.getNumResults()));
      if (Lanes > 1 && getLanes(Rounds.getResult(0)) == 1)
        shareRegisters(Rounds, Lanes);
    }
  }
};

} // namespace
