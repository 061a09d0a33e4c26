//===- History.cpp - The solved program, in SSA form ----------------------===//

#include "verifier/analysis/domain/History.h"

using namespace llvm;

namespace onsoc::verifier {

const Definition *History::madeBy(Op Does, Cells Bytes) const {
  const Definition *Made =
      Bytes.front().index() == 0 ? definitionOf(Bytes.front().node()) : nullptr;
  return Made && Made->Is == Definition::Kind::Effect && Made->Does == Does
             ? Made
             : nullptr;
}

void History::define(NodeId Id, const Definition &Made) {
  assert(Id >= Cell::FirstNode && "a constant has no definition");
  if (DefinitionIndices.size() <= Id)
    DefinitionIndices.resize(Id + 1);
  Definitions.push_back(Made);
  DefinitionIndices[Id] = Definitions.size();
}

template <typename Element>
PointId History::add(Point::Kind Is, PointId Previous,
                     std::deque<Element> &Details, Element Detail) {
  Details.push_back(std::move(Detail));
  return add({Is, Previous, 0, 0, uint32_t(Details.size() - 1)});
}

PointId History::branch(PointId Previous, const Relation &Holds) {
  return add(Point::Kind::Branch, Previous, Relations, Holds);
}

PointId History::join(PointId Previous, PointId Other) {
  return add({Point::Kind::Join, Previous, Other});
}

PointId History::store(PointId Previous, OutputStore Stored) {
  return add(Point::Kind::Store, Previous, Stores, std::move(Stored));
}

PointId History::mark(PointId Previous, uint32_t Output) {
  return add({Point::Kind::Mark, Previous, 0, 0, Output});
}

PointId History::call(PointId Previous, SummarisedCall Called) {
  return add(Point::Kind::Call, Previous, Calls, std::move(Called));
}

PointId History::openLoop(PointId Previous, NodeId FirstNode) {
  const PointId Loop = add(Point::Kind::Loop, Previous, LoopPhis, {});
  Points[Loop].FirstNode = FirstNode;
  return Loop;
}

void History::addLoopPhi(PointId Loop, Cells Phi, Cells OnEntry,
                         Cells OnBackEdge) {
  define(Phi.front().node(),
         {Definition::Kind::Phi, Op::Copy, OnEntry, OnBackEdge, 0, Loop});
  LoopPhis[Points[Loop].Detail].emplace_back(Phi);
}

SummarisedPaths &History::openSummary(NodeId FirstNode) {
  Summaries.push_back({add({Point::Kind::Start, 0, 0, FirstNode})});
  return Summaries.back();
}

} // namespace onsoc::verifier
