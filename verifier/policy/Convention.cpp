//===- Convention.cpp - From declared types to registers ------------------===//

#include "verifier/policy/Convention.h"
#include "verifier/Support.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/bit.h"

using namespace llvm;

namespace onsoc::verifier {

using Class = PassedType::Class;

Expected<PassedType> parseType(StringRef Text) {
  if (Text == "other")
    return PassedType();
  if (Text == "sret")
    return PassedType{Class::ResultAddress};

  PassedType Type;
  StringRef Rest = Text;
  bool Valid =
      !Rest.contains('x') || (!Rest.consumeInteger(10, Type.Elements) &&
                              Rest.consume_front("x") && Type.Elements);
  Type.Is = StringSwitch<Class>(Rest.take_front())
                .Case("i", Class::Integer)
                .Case("p", Class::Pointer)
                .Case("f", Class::Float)
                .Case("v", Class::Vector)
                .Case("m", Class::Memory)
                .Default(Class::Other);
  const auto [Bits, Alignment] = Rest.substr(1).split(':');
  Valid &= Type.Is != Class::Other && !Bits.getAsInteger(10, Type.Size) &&
           Type.Size % 8 == 0 && (Type.Size || Type.Is == Class::Memory);
  if (!Alignment.empty())
    Valid &= !Alignment.getAsInteger(10, Type.Alignment) &&
             has_single_bit(Type.Alignment);
  Type.Size /= 8;
  if (!Valid || uint64_t(Type.Size) * Type.Elements > INT32_MAX)
    return failure("'" + Text + "' is not a type");
  return Type;
}

Expected<Prototype::Convention> parseConvention(StringRef Text) {
  if (Text == "hard-float")
    return Prototype::Convention::HardFloat;
  if (Text == "soft-float")
    return Prototype::Convention::SoftFloat;
  if (Text == "other")
    return Prototype::Convention::Other;
  return failure("there is no such convention");
}

namespace {

/// Assigns registers and stack slots to the arguments of a call, or to its
/// result.
class Assigner {
public:
  Assigner(const CallRules &Says, const Isa &Target, bool IsHardFloat,
           bool ForResult)
      : Says(Says), Target(Target), Word(Target.abi().PointerSize),
        IsHardFloat(IsHardFloat), ForResult(ForResult),
        Cores(ForResult && !Says.ResultsAsArguments
                  ? Target.abi().IntegerResults
                  : Target.abi().IntegerArguments),
        Slots(ForResult && !Says.ResultsAsArguments
                  ? Target.abi().VectorResults.size()
                  : Says.Slots) {}

  /// Returns false if the ABI has no rule for the type.
  bool assign(const PassedType &Type, PlacedParameter &Into);

private:
  unsigned alignmentOf(const PassedType &Type) const;
  void inCores(const PassedType &Type, PlacedParameter &Into);
  void inVectors(const PassedType &Type, PlacedParameter &Into);
  void onStack(uint64_t Size, unsigned Alignment, PlacedParameter &Into);
  void inRegister(Slice Whole, unsigned Size, PlacedParameter &Into) const;

  const CallRules &Says;
  const Isa &Target;
  const unsigned Word;
  const bool IsHardFloat, ForResult;
  ArrayRef<Slice> Cores;
  const unsigned Slots;
  size_t NextCore = 0;
  uint32_t TakenSlots = 0;
  int64_t StackUsed = 0;
};

} // namespace

unsigned Assigner::alignmentOf(const PassedType &Type) const {
  const unsigned Own =
      std::max(Type.Alignment ? Type.Alignment : bit_ceil(Type.Size), Word);
  return Says.IsAapcs ? std::min(Own, 2 * Word) : Own;
}

/// The rest of a secret's register is secret too, but only an output's own
/// bytes are declassified.
void Assigner::inRegister(Slice Whole, unsigned Size,
                          PlacedParameter &Into) const {
  Size = std::min<unsigned>(std::max(Size, Says.NarrowestResult), Whole.Size);
  Into.Registers.push_back(
      Into.Declared.Is == Kind::Output ? Whole.part(0, Size) : Whole);
}

void Assigner::onStack(uint64_t Size, unsigned Alignment,
                       PlacedParameter &Into) {
  const int64_t Begin = alignTo(StackUsed, Alignment);
  StackUsed = Begin + alignTo(Size, Word);
  Into.Stack.push_back({Begin, StackUsed});
}

void Assigner::inCores(const PassedType &Type, PlacedParameter &Into) {
  const unsigned Alignment = alignmentOf(Type);
  if (Says.IsAapcs && Alignment > Word)
    NextCore = alignTo(NextCore, 2);
  unsigned Left = Type.Size * Type.Elements;
  const bool Fits = Left <= (Cores.size() - NextCore) * Word;
  // Only composites and vectors can be too large for an aligned pair.
  for (;
       (Fits || (Says.Splits && !StackUsed)) && Left && NextCore < Cores.size();
       Left -= std::min(Left, Word))
    inRegister(Cores[NextCore++], Left, Into);
  if (Fits)
    return;
  if (Says.IsAapcs)
    NextCore = Cores.size();
  onStack(Left, Alignment, Into);
}

/// Takes the first aligned run of free slots, so that on 32-bit Arm a float
/// fills the gap that a double has left.
void Assigner::inVectors(const PassedType &Type, PlacedParameter &Into) {
  const unsigned Width = divideCeil(bit_ceil(Type.Size), Says.SlotSize);
  const unsigned Run = Width * Type.Elements;
  // With one value to a slot, an argument has at least the low 16 bytes.
  const unsigned Size =
      std::max(bit_ceil(Type.Size), std::min(Says.SlotSize, 16U));
  const Slice Bank = *Target.findRegister(Says.FirstVector);
  for (unsigned First = 0; First + Run <= Slots; First += Width) {
    const uint32_t Wanted = maskTrailingOnes<uint32_t>(Run) << First;
    if (TakenSlots & Wanted)
      continue;
    TakenSlots |= Wanted;
    for (unsigned Slot = First; Slot < First + Run; Slot += Width)
      inRegister({uint16_t(Bank.Offset + Slot * Says.SlotSize), uint16_t(Size)},
                 Type.Size, Into);
    return;
  }
  TakenSlots = ~0U;
  // On x86-64, a short vector is widened.
  const bool Widens = !Says.IsAapcs && Type.Is == Class::Vector;
  onStack(Widens ? Size : bit_ceil(Type.Size) * Type.Elements,
          Widens ? Size : alignmentOf(Type), Into);
}

bool Assigner::assign(const PassedType &Type, PlacedParameter &Into) {
  switch (Type.Is) {
  case Class::ResultAddress:
    if (Target.abi().ResultPointer.empty())
      inCores({Class::Pointer, Word}, Into);
    else
      Into.Registers.push_back(Target.abi().ResultPointer);
    return true;
  case Class::Memory:
    if (Says.Splits)
      inCores(Type, Into);
    else
      onStack(Type.Size, alignmentOf(Type), Into);
    return true;
  case Class::Integer:
  case Class::Pointer:
    inCores(Type, Into);
    return Type.Size <= 2 * Word;
  case Class::Float:
  case Class::Vector:
    break;
  case Class::Other:
    return false;
  }

  // The x87's long double is passed in memory, and returned on the x87's stack.
  if (Type.Is == Class::Float && Type.Size == 10) {
    if (!ForResult)
      onStack(Type.Size, alignmentOf(Type), Into);
    return !ForResult || Into.Declared.Is == Kind::Public;
  }
  if (Type.Size > std::max(Says.SlotSize, 16U) ||
      (Type.Is == Class::Vector &&
       (Says.FloatsFallBack || (Says.IsAapcs && Type.Size < 8))))
    return false;
  const bool FallsBack = Says.FloatsFallBack && (Type.Size > Says.SlotSize ||
                                                 TakenSlots >> (Slots - 1));
  if (IsHardFloat && !FallsBack)
    inVectors(Type, Into);
  else
    inCores(Type, Into);
  return true;
}

static bool isAnnotated(const Prototype::Typed &Each) {
  return Each.Declared.Is != Kind::Public;
}

/// Whether the value is one pointer, whatever its kind.
static bool isPointer(const Prototype::Typed &Each, const Isa &Target) {
  if (Each.Types.size() != 1)
    return false;
  const PassedType &Only = Each.Types.front();
  return Only.Is == Class::ResultAddress ||
         (Only.Is == Class::Pointer && Only.Elements == 1 &&
          Only.Size == Target.abi().PointerSize);
}

static bool assignAll(const Prototype::Typed &Each, Assigner &Free,
                      const Isa &Target, PlacedParameter &Into) {
  Into.Declared = Each.Declared;
  Into.Declared.IsPointer = isPointer(Each, Target);
  return (!isDeclaredPointer(Each.Declared.Is) || isPointer(Each, Target)) &&
         all_of(Each.Types, [&](const PassedType &Type) {
           return Free.assign(Type, Into);
         });
}

/// A struct is one parameter, though it may be several arguments.
static void addArgument(const Prototype::Typed &Each, PlacedParameter Placed,
                        Signature &Into, std::vector<PlacedParameter> &Hidden) {
  if (!Each.Position) {
    Placed.Name =
        isAnnotated(Each) ? "the result's address" : "a hidden argument";
    Hidden.push_back(std::move(Placed));
    return;
  }
  while (Into.Arguments.size() < Each.Position)
    Into.addArgument();
  PlacedParameter &Whole = Into.Arguments[Each.Position - 1];
  Placed.Name = Whole.Name;
  if (Whole.Registers.empty() && Whole.Stack.empty()) {
    Whole = std::move(Placed);
  } else if (Whole.Declared.Is == Placed.Declared.Is &&
             !isDeclaredPointer(Placed.Declared.Is)) {
    Whole.Registers.append(Placed.Registers);
    Whole.Stack.append(Placed.Stack);
  } else {
    // IR may give the parts of one parameter kinds of their own.
    Hidden.push_back(std::move(Placed));
  }
}

Expected<Signature> place(const Prototype &Declared, Architecture Arch,
                          const Isa &Target) {
  const CallRules &Says = platformOf(Arch).Calls;
  const bool IsHardFloat = Declared.Follows == Prototype::Convention::HardFloat;
  Signature Placed;
  Placed.InterruptsOff = Declared.InterruptsOff;

  // A result that does not fit would get a hidden argument, of which the
  // declaration says nothing.
  Assigner Results(Says, Target, IsHardFloat, /*ForResult=*/true);
  bool IsKnown = Declared.Follows != Prototype::Convention::Other &&
                 assignAll(Declared.Result, Results, Target, Placed.Result) &&
                 Placed.Result.Stack.empty();
  if (!isAnnotated(Declared.Result))
    Placed.Result = {};
  else if (!IsKnown)
    return failure("the C ABI has no place for its result");

  Assigner Arguments(Says, Target, IsHardFloat, /*ForResult=*/false);
  std::vector<PlacedParameter> Hidden;
  for (const Prototype::Typed &Each : Declared.Arguments) {
    PlacedParameter Argument;
    IsKnown = IsKnown && assignAll(Each, Arguments, Target, Argument);
    if (isAnnotated(Each) && !IsKnown)
      return failure("the C ABI has no place for its annotated arguments");
    // A public pointer matters, since a caller may pass a secret's address.
    // An integer on the stack would be taken for whatever the caller left
    // there.
    const bool IsStackedInteger = Argument.Registers.empty() &&
                                  Each.Types.size() == 1 &&
                                  Each.Types.front().Is == Class::Integer;
    if (isAnnotated(Each) ||
        (IsKnown && (isPointer(Each, Target) || IsStackedInteger)))
      addArgument(Each, std::move(Argument), Placed, Hidden);
  }
  append_range(Placed.Arguments, Hidden);
  return Placed;
}

} // namespace onsoc::verifier
