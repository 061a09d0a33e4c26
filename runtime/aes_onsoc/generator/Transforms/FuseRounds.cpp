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

static RoundsOp fuse(RoundsOp Earlier, RoundsOp Later) {
  SmallVector<Value> States = Earlier.getStates();
  llvm::append_range(States, Later.getStates());
  Emitter B(Later.getLoc(), Later);
  auto Fused = RoundsOp::create(B, ValueRange(States).getTypes(),
                                Later.getOrder(), Later.getSchedule(), States);
  for (auto [New, Old] : llvm::zip(Fused->getRegions(), Later->getRegions()))
    New.takeBody(Old);
  replace(Earlier, Fused.getResults().take_front(Earlier.getNumResults()));
  replace(Later, Fused.getResults().take_back(Later.getNumResults()));
  return Fused;
}

namespace {

struct FuseRounds : onsoc::aes::impl::FuseRoundsBase<FuseRounds> {
  void runOnOperation() override {
    DenseMap<Block *, RoundsOp> Latest;
    for (RoundsOp Rounds : collect<RoundsOp>(getOperation())) {
      RoundsOp &Earlier = Latest[Rounds->getBlock()];
      Earlier =
          Earlier && canFuse(Earlier, Rounds) ? fuse(Earlier, Rounds) : Rounds;
    }
  }
};

} // namespace
