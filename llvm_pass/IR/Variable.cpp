//===- Variable.cpp - What the source calls a value -----------------------===//

#include "llvm_pass/IR/Variable.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Metadata.h"

using namespace llvm;
using namespace onsoc;

static constexpr StringLiteral StateMetadata = "onsoc.state";

// IR that comes from a file may hold anything under these names.

static StringRef textIn(const MDNode &Node, unsigned Index) {
  const auto *Text = Index < Node.getNumOperands()
                         ? dyn_cast_if_present<MDString>(Node.getOperand(Index))
                         : nullptr;
  return Text ? Text->getString() : "";
}

static unsigned integerIn(const MDNode &Node, unsigned Index) {
  const auto *Number =
      Index < Node.getNumOperands()
          ? mdconst::dyn_extract_or_null<ConstantInt>(Node.getOperand(Index))
          : nullptr;
  return Number ? Number->getLimitedValue(UINT_MAX) : 0;
}

Variable Variable::decode(const MDNode &Node) {
  return {textIn(Node, 0), textIn(Node, 1), integerIn(Node, 2),
          integerIn(Node, 3)};
}

MDNode *Variable::encode(LLVMContext &Context) const {
  auto Number = [&](unsigned N) {
    return ConstantAsMetadata::get(
        ConstantInt::get(Type::getInt32Ty(Context), N));
  };
  return MDNode::get(Context, {MDString::get(Context, Name),
                               MDString::get(Context, File), Number(Line),
                               Number(Column)});
}

std::optional<Variable> Variable::of(const Value &V) {
  const auto *I = dyn_cast<Instruction>(&V);
  const MDNode *Node = I ? I->getMetadata(VariableMetadata) : nullptr;
  return Node ? std::optional(decode(*Node)) : std::nullopt;
}

StringRef onsoc::fieldOf(const Instruction &Access) {
  const MDNode *Node = Access.getMetadata(FieldMetadata);
  return Node ? textIn(*Node, 0) : "";
}

void onsoc::setField(Instruction &Access, StringRef Name) {
  LLVMContext &Context = Access.getContext();
  Access.setMetadata(FieldMetadata,
                     MDNode::get(Context, MDString::get(Context, Name)));
}

void onsoc::setHasStateFields(AllocaInst &Local) {
  Local.setMetadata(StateMetadata, MDNode::get(Local.getContext(), {}));
}

bool onsoc::hasStateFields(const AllocaInst &Local) {
  return Local.hasMetadata(StateMetadata);
}
