//===- Round.cpp - One round, and one step of its key schedule ------------===//

#include "runtime/aes_onsoc/generator/Transforms/Round.h"

using namespace mlir;
using namespace onsoc::aes;

/// The function \p Name on \p Lanes lanes, which is made at its first use.
static StringAttr widenFunction(Operation *From, StringAttr Name,
                                unsigned Lanes) {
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

Window onsoc::aes::slide(Emitter &B, ScheduleOp Schedule, bool Forward,
                         Value EarlierRound, Window From) {
  FlatSymbolRefAttr Name =
      Forward ? Schedule.getForwardAttr() : Schedule.getBackwardAttr();
  Type Keys = From.Low.getType();
  auto Call = func::CallOp::create(
      B, widenFunction(Schedule, Name.getAttr(), getLanes(From.Low)),
      TypeRange{Keys, Keys},
      ValueRange{Schedule.getSize(), EarlierRound, From.Low, From.High});
  return {Call.getResult(0), Call.getResult(1)};
}

Round::Round(Region &Body) : Body(Body.front()), Key(Body.getArgument(1)) {
  while (Key.hasOneUse() && isa<InverseMixColumnsOp>(*Key.user_begin())) {
    Preparation.push_back(*Key.user_begin());
    Key = Preparation.back()->getResult(0);
  }
}

Value Round::prepare(Emitter &B, Value RoundKey, unsigned Lanes) const {
  IRMapping Mapping;
  Mapping.map(Body.getArgument(1), firstLanes(B, RoundKey, 1));
  for (Operation *Op : Preparation)
    B.clone(*Op, Mapping);
  return spreadLane(B, Mapping.lookup(Key), 0, Lanes);
}

States Round::apply(Emitter &B, ValueRange Inputs, Value Prepared) const {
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

RoundOp Round::getPlainRound() const {
  auto Op = Body.back().getOperand(0).getDefiningOp<RoundOp>();
  if (!Op || Op.getState() != Body.getArgument(0) || Op.getKey() != Key)
    return {};
  size_t Unmixings = Op.getInverse() && !Op.getLast();
  return Preparation.size() == Unmixings ? Op : RoundOp();
}
