//===- Signature.cpp - An entry, placed in registers ----------------------===//

#include "verifier/policy/Signature.h"
#include "verifier/Support.h"

using namespace llvm;

namespace onsoc::verifier {

using Width = Parameter::Width;

static unsigned sizeOf(const Parameter &Value, const Abi &Convention) {
  if (Value.Size == Width::Word)
    return Convention.PointerSize;
  return Value.Size == Width::Bits64 ? 8
                                     : Convention.VectorArguments.front().Size;
}

namespace {

/// Hands out registers and then stack slots, as the C ABI does.
class Allocator {
public:
  Allocator(const Abi &Convention, ArrayRef<Slice> Integers,
            ArrayRef<Slice> Vectors)
      : Convention(Convention), Integers(Integers), Vectors(Vectors) {}

  void allocate(PlacedParameter &Value) {
    const unsigned Size = sizeOf(Value.Declared, Convention);
    if (Value.Declared.Size == Width::Vector ? takeVector(Value)
                                             : takeIntegers(Value, Size))
      return;
    const unsigned Alignment = std::min(Size, 2 * Convention.PointerSize);
    const int64_t Begin = alignTo(StackUsed, Alignment);
    StackUsed = Begin + Size;
    Value.Stack.push_back({Begin, StackUsed});
  }

private:
  bool takeVector(PlacedParameter &Value) {
    if (Vectors.empty())
      return false;
    const Slice Low = Vectors.consume_front();
    Value.Registers.push_back(Low);
    for (const Register &Whole : Convention.Registers)
      if (Whole.Bytes.Offset == Low.Offset && Whole.Bytes.Size > Low.Size)
        Value.MaybeAlso =
            Whole.Bytes.part(Low.Size, Whole.Bytes.Size - Low.Size);
    return true;
  }

  bool takeIntegers(PlacedParameter &Value, unsigned Size) {
    // A pair starts at an even register.
    const unsigned Count = Size / Convention.PointerSize;
    const size_t First = alignTo(NextInteger, Count);
    NextInteger = First + Count;
    if (NextInteger > Integers.size())
      return false;
    append_range(Value.Registers, Integers.slice(First, Count));
    return true;
  }

  const Abi &Convention;
  ArrayRef<Slice> Integers, Vectors;
  size_t NextInteger = 0;
  int64_t StackUsed = 0;
};

} // namespace

static Error placeAsStated(PlacedParameter &Value, const Isa &Target) {
  for (const Place &Stated : Value.Declared.Places) {
    if (Stated.Register.empty()) {
      const int64_t Size =
          Stated.Bytes ? Stated.Bytes : sizeOf(Value.Declared, Target.abi());
      Value.Stack.push_back({Stated.StackOffset, Stated.StackOffset + Size});
      continue;
    }
    std::optional<Slice> Found = Target.findRegister(Stated.Register);
    if (!Found)
      return failure("this target has no register '" + Stated.Register + "'");
    if (Stated.Bytes > Found->Size)
      return failure("'" + Stated.Register + "' has only " +
                     Twine(Found->Size) + " bytes");
    Value.Registers.push_back(Stated.Bytes ? Found->part(0, Stated.Bytes)
                                           : *Found);
  }
  return Error::success();
}

static Error checkFields(const Parameter &Struct, unsigned WordSize) {
  uint64_t End = 0;
  for (const Field &Each : Struct.Fields) {
    if (Each.Offset < End)
      return failure("field " + Twine(Each.Offset) + " overlaps another");
    End = uint64_t(Each.Offset) + (Each.Size ? Each.Size : WordSize);
    if (Error E = checkFields(Each.Holds, WordSize))
      return E;
  }
  return Error::success();
}

static Error placeOne(PlacedParameter &Value, const Parameter &Declared,
                      Allocator &Free, const Isa &Target) {
  Value.Declared = Declared;
  if (Declared.Places.empty())
    Free.allocate(Value);
  if (Error E = placeAsStated(Value, Target))
    return E;

  if (Error E = checkFields(Declared, Target.abi().PointerSize))
    return E;
  if (!isDeclaredPointer(Declared.Is) && Declared.Pointees.empty())
    return Error::success();
  const int64_t Size = Value.Registers.empty()
                           ? Value.Stack[0].End - Value.Stack[0].Begin
                           : Value.Registers[0].Size;
  if (Declared.Places.size() > 1 || Size != Target.abi().PointerSize)
    return failure("a pointer needs one place of " +
                   Twine(Target.abi().PointerSize) + " bytes");
  return Error::success();
}

PlacedParameter &Signature::addArgument() {
  PlacedParameter &Added = Arguments.emplace_back();
  Added.Name = "argument " + std::to_string(Arguments.size());
  return Added;
}

Expected<Signature> place(const Entry &Declared, const Isa &Target) {
  const Abi &Convention = Target.abi();
  Signature Placed;
  Placed.Name = Declared.Name;
  Placed.InterruptsOff = Declared.InterruptsOff;

  Allocator Arguments(Convention, Convention.IntegerArguments,
                      Convention.VectorArguments);
  for (const Parameter &Each : Declared.Arguments)
    if (Error E = placeOne(Placed.addArgument(), Each, Arguments, Target))
      return E;

  Allocator Results(Convention, Convention.IntegerResults,
                    Convention.VectorResults);
  if (Error E = placeOne(Placed.Result, Declared.Result, Results, Target))
    return E;
  if (!Placed.Result.Stack.empty())
    return failure("a result cannot be on the stack");
  return Placed;
}

} // namespace onsoc::verifier
