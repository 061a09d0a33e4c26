//===- SpecializeKeySizes.cpp - A copy for each key size ------------------===//

#include "runtime/aes_onsoc/generator/Passes.h"

namespace onsoc::aes {
#define GEN_PASS_DEF_SPECIALIZEKEYSIZES
#include "Passes.h.inc"
} // namespace onsoc::aes

using namespace mlir;
using namespace onsoc::aes;

/// The first operation in \p Scope that uses \p Size, at any depth.
static Operation *findFirstUser(Block &Scope, Value Size) {
  Operation *First = Scope.getTerminator();
  for (Operation *User : Size.getUsers())
    if (Operation *Ancestor = Scope.findAncestorOpInBlock(*User))
      if (Ancestor->isBeforeInBlock(First))
        First = Ancestor;
  return First;
}

/// Replaces the rest of \p Scope, from the first use of \p Size, with a switch.
static void specialize(Block &Scope, Value Size) {
  Operation *First = findFirstUser(Scope, Size);
  Operation *Terminator = Scope.getTerminator();
  auto Original = llvm::map_to_vector(
      llvm::make_range(First->getIterator(), Terminator->getIterator()),
      [](Operation &Op) { return &Op; });

  Emitter B(First->getLoc(), Terminator);
  auto Switch = scf::IndexSwitchOp::create(B, Terminator->getOperandTypes(),
                                           Size, ArrayRef<int64_t>{16, 24}, 2);
  auto FillCase = [&](Region &Case, int64_t Bytes) {
    B.createBlock(&Case);
    IRMapping Mapping;
    Mapping.map(Size, makeIndex(B, Bytes));
    for (Operation *Op : Original)
      B.clone(*Op, Mapping);
    scf::YieldOp::create(
        B, llvm::map_to_vector(Terminator->getOperands(), [&](Value Result) {
          return Mapping.lookupOrDefault(Result);
        }));
  };
  FillCase(Switch.getCaseRegions()[0], 16);
  FillCase(Switch.getCaseRegions()[1], 24);
  FillCase(Switch.getDefaultRegion(), 32);

  Terminator->setOperands(Switch.getResults());
  for (Operation *Op : llvm::reverse(Original))
    Op->erase();
}

static ScheduleOp findUnsizedSchedule(func::FuncOp Function) {
  for (ScheduleOp Schedule : collect<ScheduleOp>(Function))
    if (!Schedule.getNumRoundKeys())
      return Schedule;
  return {};
}

namespace {

struct SpecializeKeySizes
    : onsoc::aes::impl::SpecializeKeySizesBase<SpecializeKeySizes> {
  void runOnOperation() override {
    const Backend *Target = getBackend(getOperation());
    if (!Target)
      return signalPassFailure();
    if (!Target->hasAes())
      return;
    for (auto Function : getOperation().getOps<func::FuncOp>())
      while (ScheduleOp Schedule = findUnsizedSchedule(Function))
        specialize(*Schedule->getBlock(), Schedule.getSize());
  }
};

} // namespace
