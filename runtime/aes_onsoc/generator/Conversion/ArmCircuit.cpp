//===- ArmCircuit.cpp - An aes.circuit as ARMv7 assembly ------------------===//
//
// The code is straight and its registers are alike, so a linear scan needs no
// more of them than there are live values.
//
//===----------------------------------------------------------------------===//

#include "runtime/aes_onsoc/generator/Conversion/ArmCircuit.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace onsoc::aes;

static bool diesAt(Value Operand, Operation &Gate) {
  return llvm::none_of(Operand.getUsers(), [&](Operation *User) {
    return Gate.isBeforeInBlock(User);
  });
}

/// Empty if there is no such instruction.
static StringRef mnemonicOf(Operation &Gate) {
  return llvm::TypeSwitch<Operation *, StringRef>(&Gate)
      .Case([](XorOp) { return "veor"; })
      .Case([](AndOp) { return "vand"; })
      .Case([](OrOp) { return "vorr"; })
      .Case([](OrNotOp) { return "vorn"; })
      .Case([](NotOp) { return "vmvn"; })
      .Default(StringRef());
}

namespace {

/// A register here is an operand of the assembly statement.
class Assembler {
public:
  Assembler(ValueRange Inputs, unsigned Registers) : Contents(Inputs) {
    Contents.resize(Registers);
  }

  LogicalResult add(Operation &Gate) {
    auto Sources = llvm::map_to_vector(
        Gate.getOperands(), [&](Value Each) { return registerOf(Each); });
    if (isa<BlendOp>(Gate))
      return addBlend(Gate, Sources);
    StringRef Mnemonic = mnemonicOf(Gate);
    if (Mnemonic.empty())
      return Gate.emitOpError("is no gate");
    release(Gate);
    unsigned Result = registerOf(Value());
    if (Result == Contents.size())
      return Gate.emitOpError("finds no free register");
    Contents[Result] = Gate.getResult(0);
    write(Mnemonic, Result, Sources);
    return success();
  }

  unsigned registerOf(Value Held) const {
    return llvm::find(Contents, Held) - Contents.begin();
  }

  StringRef getText() const { return Text; }

private:
  /// NEON has a blend that overwrites each of the three operands.
  LogicalResult addBlend(Operation &Gate, ArrayRef<unsigned> Sources) {
    unsigned Mask = Sources[0], Set = Sources[1], Clear = Sources[2];
    release(Gate);
    const unsigned *Dead =
        llvm::find_if(Sources, [&](unsigned Each) { return !Contents[Each]; });
    if (Dead == Sources.end())
      return Gate.emitOpError("needs an operand to overwrite");
    if (*Dead == Mask)
      write("vbsl", Mask, {Set, Clear});
    else if (*Dead == Set)
      write("vbif", Set, {Clear, Mask});
    else
      write("vbit", Clear, {Set, Mask});
    Contents[*Dead] = Gate.getResult(0);
    return success();
  }

  void release(Operation &Gate) {
    for (Value &Held : Contents)
      if (Held && diesAt(Held, Gate))
        Held = {};
  }

  void write(StringRef Mnemonic, unsigned Result, ArrayRef<unsigned> Sources) {
    Text += llvm::formatv("{0} ${{{1}:q}", Mnemonic, Result);
    for (unsigned Source : Sources)
      Text += llvm::formatv(", ${{{0}:q}", Source);
    Text += '\n';
  }

  /// The value in each register; null if it is free.
  SmallVector<Value> Contents;
  std::string Text;
};

} // namespace

SmallVector<Value> onsoc::aes::assembleForArm(Isa::Emitter &B,
                                              CircuitOp Circuit,
                                              ValueRange Inputs) {
  Block &Gates = Circuit.getRegion().front();
  unsigned Registers = Inputs.size() + Circuit.getTemporaries();
  Assembler Code(Gates.getArguments(), Registers);
  for (Operation &Gate : Gates.without_terminator())
    if (failed(Code.add(Gate)))
      return {Value()};

  // No temporary can share an input's register, as each input is an output too.
  SmallVector<std::string> Constraints(Registers, "=w");
  for (size_t Tied : llvm::seq(Inputs.size()))
    Constraints.push_back(std::to_string(Tied));
  SmallVector<Value> Final =
      emitAssembly(B, Inputs.front().getType(), Registers, Code.getText(),
                   llvm::join(Constraints, ","), Inputs);
  return llvm::map_to_vector(Gates.back().getOperands(), [&](Value Output) {
    return Final[Code.registerOf(Output)];
  });
}
