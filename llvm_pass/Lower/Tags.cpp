//===- Tags.cpp - Telling onsoc's assembly from the user's ----------------===//

#include "llvm_pass/Lower/Lower.h"
#include "llvm/CodeGen/MachineInstr.h"
#include "llvm/IR/Constants.h"

using namespace llvm;
using namespace onsoc;

static constexpr StringLiteral FunctionTag = "onsoc.function";
static constexpr StringLiteral ArgumentTag = "onsoc.argument";
static constexpr std::pair<Marker, StringLiteral> MarkTags[] = {
    {Marker::Secret, "onsoc.mark.secret"},
    {Marker::Declassify, "onsoc.mark.public"},
    {Marker::SecretPointer, "onsoc.mark.secret*"},
    {Marker::OutputPointer, "onsoc.mark.output*"},
    {Marker::OnChipPointer, "onsoc.mark.onchip*"},
    {Marker::StatePointer, "onsoc.mark.secret-output*"}};

/// Clang puts only numbers there, so no source can forge a tag.
static void setTag(CallInst &Assembly, StringRef Tag) {
  LLVMContext &Context = Assembly.getContext();
  Constant *NoLocation = ConstantInt::get(Type::getInt64Ty(Context), 0);
  Assembly.setMetadata(
      "srcloc", MDNode::get(Context, {ConstantAsMetadata::get(NoLocation),
                                      MDString::get(Context, Tag)}));
}

static StringRef tagOf(const MachineInstr &MI) {
  const MDNode *Node = MI.isInlineAsm() ? MI.getLocCookieMD() : nullptr;
  const auto *Tag = Node && Node->getNumOperands() == 2
                        ? dyn_cast<MDString>(Node->getOperand(1))
                        : nullptr;
  return Tag ? Tag->getString() : "";
}

void onsoc::tagAsMark(CallInst &Assembly, Marker M) {
  tagAsMarker(Assembly, M);
  for (auto [Tagged, Tag] : MarkTags)
    if (Tagged == M)
      setTag(Assembly, Tag);
}

void onsoc::tagAsFunctionRecord(CallInst &Assembly) {
  setTag(Assembly, FunctionTag);
}

void onsoc::tagAsExtraArgument(CallInst &Assembly) {
  setTag(Assembly, ArgumentTag);
}

std::optional<Marker> onsoc::markOf(const MachineInstr &MI) {
  const StringRef Found = tagOf(MI);
  for (auto [M, Tag] : MarkTags)
    if (Found == Tag)
      return M;
  return std::nullopt;
}

bool onsoc::isFunctionRecord(const MachineInstr &MI) {
  return tagOf(MI) == FunctionTag;
}

bool onsoc::isExtraArgument(const MachineInstr &MI) {
  return tagOf(MI) == ArgumentTag;
}
