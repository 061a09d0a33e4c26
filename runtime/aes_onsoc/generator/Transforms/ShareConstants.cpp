//===- ShareConstants.cpp - Load a constant once, if it fits --------------===//

#include "runtime/aes_onsoc/generator/Passes.h"

#include "mlir/Analysis/Liveness.h"

namespace onsoc::aes {
#define GEN_PASS_DEF_SHARECONSTANTS
#include "Passes.h.inc"
} // namespace onsoc::aes

using namespace mlir;
using namespace onsoc::aes;

/// Registers left free for the temporaries of LLVM's instruction selection.
static constexpr unsigned Reserve = 3;

static bool isSecret(Value V) { return isa<SecretType>(V.getType()); }

/// How many vector registers are in use after each operation of \p Body.
static SmallVector<unsigned> measurePressure(Block &Body,
                                             const Liveness &Live) {
  DenseSet<Value> InUse;
  InUse.insert_range(llvm::make_filter_range(Live.getLiveOut(&Body), isSecret));
  SmallVector<unsigned> Pressure;
  for (Operation &Op : llvm::reverse(Body)) {
    auto Circuit = dyn_cast<CircuitOp>(Op);
    Pressure.push_back(InUse.size() + (Circuit ? Circuit.getTemporaries() : 0));
    for (Value Result : Op.getResults())
      InUse.erase(Result);
    InUse.insert_range(llvm::make_filter_range(Op.getOperands(), isSecret));
  }
  std::reverse(Pressure.begin(), Pressure.end());
  return Pressure;
}

static void shareConstants(Block &Body, const Liveness &Live, unsigned Budget) {
  SmallVector<unsigned> Pressure = measurePressure(Body, Live);
  DenseMap<Operation *, unsigned> Positions;
  for (auto [Position, Op] : llvm::enumerate(Body))
    Positions[&Op] = Position;

  DenseMap<std::pair<Attribute, Type>, ConstantOp> Loaded;
  for (ConstantOp Op : llvm::make_early_inc_range(Body.getOps<ConstantOp>())) {
    if (Op->isUsedOutsideOfBlock(&Body))
      continue;
    ConstantOp &Earlier = Loaded[{Op.getElementsAttr(), Op.getType()}];
    if (!Earlier) {
      Earlier = Op;
      continue;
    }
    unsigned End = Positions[Op], Dies = Positions[Earlier];
    for (Operation *User : Earlier->getUsers())
      Dies = std::min(std::max(Dies, Positions[User]), End);
    auto Gap = MutableArrayRef(Pressure).slice(Dies, End - Dies);
    if (llvm::any_of(Gap, [&](unsigned InUse) { return InUse >= Budget; })) {
      Earlier = Op;
      continue;
    }
    for (unsigned &InUse : Gap)
      ++InUse;
    replace(Op, Earlier.getResult());
  }
}

namespace {

struct ShareConstants : onsoc::aes::impl::ShareConstantsBase<ShareConstants> {
  void runOnOperation() override {
    const Backend *Target = getBackend(getOperation());
    if (!Target)
      return signalPassFailure();
    if (Target->Arch == Architecture::X86)
      return;
    for (auto Function : getOperation().getOps<func::FuncOp>()) {
      Liveness Live(Function);
      for (Block &Body : Function)
        shareConstants(Body, Live, Target->Registers - Reserve);
    }
  }
};

} // namespace
