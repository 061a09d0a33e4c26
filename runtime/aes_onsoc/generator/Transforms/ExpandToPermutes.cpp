//===- ExpandToPermutes.cpp - AES without AES instructions ----------------===//

#include "runtime/aes_onsoc/generator/Passes.h"
#include "runtime/aes_onsoc/generator/Transforms/Permutes.h"

namespace onsoc::aes {
#define GEN_PASS_DEF_EXPANDTOPERMUTES
#include "Passes.h.inc"
} // namespace onsoc::aes

using namespace mlir;
using namespace onsoc::aes;

namespace {

struct ExpandToPermutes
    : onsoc::aes::impl::ExpandToPermutesBase<ExpandToPermutes> {
  void runOnOperation() override {
    const Backend *Target = getBackend(getOperation());
    if (!Target)
      return signalPassFailure();
    if (Target->hasAes())
      return;
    for (RoundOp Op : collect<RoundOp>(getOperation())) {
      Emitter B(Op.getLoc(), Op);
      replace(Op, Permutes(B, *Target).round(Op));
    }
    for (auto Op : collect<InverseMixColumnsOp>(getOperation())) {
      Emitter B(Op.getLoc(), Op);
      replace(Op, Permutes(B, *Target).inverseMixColumns(Op.getInput()));
    }
  }
};

} // namespace
