//===- BindMasterKey.cpp - Choose where the master key comes from ---------===//

#include "runtime/aes_onsoc/generator/Passes.h"

namespace onsoc::aes {
#define GEN_PASS_DEF_BINDMASTERKEY
#include "Passes.h.inc"
} // namespace onsoc::aes

using namespace mlir;
using namespace onsoc::aes;

static SmallVector<Value, 2> readMasterKey(Emitter &B, MasterSource Source,
                                           Value Buffer) {
  Type Block = B.getType<SecretType>(1u);
  switch (Source) {
  case MasterSource::Pointer:
    return {LoadOp::create(B, Block, Buffer, makeIndex(B, 0)),
            LoadOp::create(B, Block, Buffer, makeIndex(B, BlockSize))};
  case MasterSource::DebugRegisters:
    return DebugRegistersOp::create(B).getResults();
  case MasterSource::Either:
    auto From = [Buffer](MasterSource Chosen) {
      return [=](OpBuilder &Nested, Location Loc) {
        Emitter Branch(Loc, Nested);
        scf::YieldOp::create(Branch, readMasterKey(Branch, Chosen, Buffer));
      };
    };
    return scf::IfOp::create(B, IsNullOp::create(B, Buffer),
                             From(MasterSource::DebugRegisters),
                             From(MasterSource::Pointer))
        .getResults();
  }
  llvm_unreachable("every source is handled");
}

namespace {

struct BindMasterKey : onsoc::aes::impl::BindMasterKeyBase<BindMasterKey> {
  using Base::Base;

  void runOnOperation() override {
    for (MasterKeyOp Op : collect<MasterKeyOp>(getOperation())) {
      Emitter B(Op.getLoc(), Op);
      replace(Op, readMasterKey(B, Source, Op.getBuffer()));
    }
  }
};

} // namespace
