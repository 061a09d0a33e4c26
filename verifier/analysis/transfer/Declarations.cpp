//===- Declarations.cpp - Applies what the programmer declared ------------===//

#include "verifier/analysis/transfer/Declarations.h"
#include "verifier/analysis/transfer/Fields.h"
#include "verifier/analysis/transfer/Overflow.h"
#include "verifier/analysis/transfer/Seal.h"
#include "verifier/analysis/transfer/Stack.h"
#include "verifier/analysis/transfer/Unmarked.h"

using namespace llvm;

namespace onsoc::verifier {

void Declarations::editParts(const PlacedParameter &Of,
                             function_ref<void(MutableCells)> Visit) {
  for (const Slice Register : Of.Registers)
    Visit(Now.edit(Register));
  const std::optional<StackSlot> Top = M.stackPointer(Now);
  if (!Top)
    return;
  for (const ByteRange &Range : Of.Stack) {
    const StackSlot Slot{Top->Region,
                         Top->Offset + M.pushedSize() + Range.Begin};
    CellBuffer Bytes(Range.End - Range.Begin);
    loadStack(M, Now, Slot, Bytes, nullptr);
    Visit(Bytes);
    storeStack(M, Now, Slot, Bytes, /*IsCertain=*/true);
  }
}

void Declarations::declare(const PlacedParameter &Argument) {
  const std::string &Name = Argument.Name;
  const Parameter &Declared = Argument.Declared;
  Machine::UnusedSecret Secret{Name, 0, 0};
  editParts(Argument, [&](MutableCells Part) {
    if (Declared.Fixed) {
      spell(*Declared.Fixed, Part);
    } else if (Declared.Is == Kind::Secret) {
      M.introduce(Part, Name);
      Secret.Origin = M.Values[Part.front().node()].Detail;
    } else if (Declared.Is == Kind::Public && Declared.Addresses.empty()) {
      M.Values.defineOpaque(Part, {0, setOf(M.Layout.addPublic(Declared))});
    } else {
      M.Values.define(Part, declarePointer(M, Declared, Name));
    }
  });
  if (Declared.Is != Kind::Secret)
    return;
  M.Unused.push_back(Secret);
  M.HasSeenSecret = true;
  M.introduce(Now.edit(Argument.MaybeAlso), Name);
  for (auto [I, Byte] : enumerate(Now[Argument.MaybeAlso]))
    M.UnstatedBytes.emplace_back(Argument.MaybeAlso.Offset + I, Byte);
}

void Declarations::enter(const Signature &Declared) {
  const Abi &Convention = M.Convention;
  const unsigned PointerSize = Convention.PointerSize;
  Now.Registers.resize(Convention.Temporaries.end());
  Now.InterruptsMayBeOn = !Declared.InterruptsOff;
  watchImage(M, Now);
  // Other code may copy a public address in ways that are not followed.
  if (!M.Options.IsCompiled)
    Now.Aliased = region::Undeclared;
  if (M.Options.WatchesUndeclared)
    Now.Exposed.Watched |=
        setOf(region::Image) | setOf(region::FirstPublic, region::FirstInteger);
  for (const Register &Each : Convention.Registers)
    if (Each.Is == Register::Class::Debug)
      M.introduce(Now.edit(Each.Bytes), "a debug register");
    else
      M.Values.defineOpaque(
          Now.edit(Each.Bytes),
          {0, Each.Is == Register::Class::System ? setOf(region::Thread) : 0});
  // An entry may leave its public arguments out.
  for (const Slice Bytes : Convention.IntegerArguments)
    M.Values.defineOpaque(Now.edit(Bytes), {0, setOf(region::End - 1)});

  // Offset 0 is where the stack was aligned, before any return address.
  const int64_t Top = -int64_t(M.pushedSize());
  Now.Areas.emplace_back().Alignment =
      Top && M.Options.Kernel ? PointerSize : 2 * PointerSize;
  M.Values.define(Now.edit(Convention.StackPointer),
                  Form(region::Stack, Interval::exactly(Top, PointerSize)));
  CellBuffer Return(PointerSize);
  M.Values.define(Return,
                  Form(region::Caller, Interval::exactly(0, PointerSize)));
  if (Top)
    Now.Written.write(region::Stack, Top, Return);
  else
    copy(Return, Now.edit(Convention.LinkRegister).begin());

  for (const PlacedParameter &Argument : Declared.Arguments)
    declare(Argument);
  if (Declared.Result.Declared.Is == Kind::Output)
    M.assume("the result may be published");
  if (Declared.InterruptsOff)
    M.assume("its callers have interrupts off");
}

void Declarations::leave(const Signature &Declared) {
  const PlacedParameter &Result = Declared.Result;
  SmallVector<Slice, 3> Exempt;
  if (Result.Declared.Is == Kind::Secret ||
      Result.Declared.Is == Kind::Output) {
    Exempt.assign(Result.Registers);
    Exempt.push_back(Result.MaybeAlso);
  }
  for (const Slice Bytes : Result.Registers)
    M.noteUse(Now[Bytes]);
  M.handOver(event::Handover::Receiver::Caller, Now, Exempt);
  if (M.Options.GivesSealKey)
    checkGivenKey(M, Now);
  const std::optional<StackSlot> Top = M.stackPointer(Now);
  if (!Top || Top->Region != region::Stack || Top->Offset != 0)
    M.giveUp("the stack pointer is not restored on return");
  // The compiler refuses this itself only where it has inlined every helper.
  if (M.Options.IsCompiled && M.HasOverflowed && M.HasStoredSecretAddress)
    M.giveUp("the address of a secret is stored where it is not annotated");
  for (; Now.Areas.size() > 1; Now.Areas.pop_back())
    leaveArea(M, Now);
  leaveArea(M, Now);
}

static bool isInStack(const Machine &M, const State &Now, Cells Pointer) {
  return Pointer.size() == M.Convention.PointerSize &&
         all_of(M.Values.read(Pointer, Now.Known).Forms,
                [](const Form &Each) { return Each.Plus & region::Stacks; });
}

static bool isOnOverflowStack(const Machine &M, const State &Now,
                              Cells Pointer) {
  return (M.Options.IsWipedWrapper || Now.isOnChipStack() || Now.Seal) &&
         isInStack(M, Now, Pointer);
}

void Declarations::addKind(MutableCells Pointer, Kind Is) {
  // Nothing on an overflow stack is published, so all of it must be wiped.
  if (Is != Kind::OnChipPointer && takesSecrets(Is) &&
      isOnOverflowStack(M, Now, Pointer)) {
    if (Is == Kind::SecretOutputPointer)
      addKind(Pointer, Kind::SecretPointer);
    return;
  }
  const RegionSet Mark =
      setOf(Is == Kind::SecretPointer   ? region::SecretMark
            : Is == Kind::OnChipPointer ? region::OnChipMark
                                        : region::OutputMark);
  Value Marked = M.Shared.readAddress(Pointer, Now.Known);
  const Value Before = Marked;
  const uint32_t Output = M.current()->Index;
  bool IsNewOutput = false;
  for (Form &Each : Marked.Forms) {
    // A pointer that is already of the kind is better followed as it is.
    const RegionSet Buffer = Each.Plus & region::Declared;
    const Parameter *Own = has_single_bit(Buffer) && !Each.Minus
                               ? M.Layout.declared(countr_zero(Buffer)).Declared
                               : nullptr;
    const bool Suffices =
        Own && Own->Ranges.empty() &&
        (Own->Is == Is || Is == Kind::SecretPointer ||
         (Is != Kind::OnChipPointer && takesSecrets(Own->Is)));
    const bool IsNull = Each.isNumber() && Each.Offset.asUnsigned().High == 0;
    if (Is == Kind::OnChipPointer && (Each.Plus & region::Stacks))
      M.giveUp("the stack is used as if it were on-chip memory");
    if (Suffices || IsNull)
      continue;
    if (Is == Kind::OutputPointer && !(Each.Plus & Mark)) {
      Each.Output = Output;
      IsNewOutput = true;
    }
    Each.Plus |= Mark;
  }
  // The annotation speaks of this very pointer, however it was computed.
  if (Marked.Forms != Before.Forms)
    Marked.DerivedFrom &= ~setOf(region::Subtracted);
  if (Marked == Before)
    return;
  const NodeId Secret = M.Values.taintOf(Pointer).Secret;
  const Word Unmarked = Cells(Pointer);
  M.Values.define(Pointer, Marked, Secret ? ~0U : 0, Secret);
  M.Past.define(Pointer.front().node(),
                {Definition::Kind::Effect, Op::Copy, Unmarked});
  if (IsNewOutput)
    Now.Path = M.Past.mark(Now.Path, Output);
  if (takesSecrets(Is))
    M.assume("the pointer at " + M.here() + " is " + nameOf(Is) +
             ", as annotated");
}

void Declarations::declassify(MutableCells Bytes, const Twine &What) {
  // A declassified pointer is the programmer's word on what it leads to.
  constexpr RegionSet Annotated = region::Declared | region::Marks;
  const Taint Old = M.Values.taintOf(Bytes);
  if (!Old.Secret && !(Old.Provenance & Annotated))
    return;
  M.noteUse(Bytes);
  M.noteUse(Old.Provenance);
  M.Values.defineOpaque(Bytes, {0, Old.Provenance & ~Annotated});
  M.assume(What + " is declassified, and may be published");
}

void Declarations::applyMark(const Mark &Says) {
  const MutableCells Bytes = Now.edit(Says.Register);
  if (Says.IsAddressOfLocal && !isInStack(M, Now, Bytes))
    M.giveUp("the mark for " + Says.Source + " is not on a local's address");
  if (Says.Is == Kind::Public)
    declassify(Bytes,
               Says.Source.empty() ? "the value at " + M.here() : Says.Source);
  else if (Says.Is == Kind::Secret)
    M.introduce(Bytes, "an annotated variable");
  else
    addKind(Bytes, Says.Is);
  if (Says.Is == Kind::SecretOutputPointer && !Says.Source.empty())
    M.assume(Says.Source + " is secret state that its owner keeps in DRAM");
}

void Declarations::applyArguments(const Signature &Callee) {
  if (M.Options.Kernel && Callee.InterruptsOff && Now.InterruptsMayBeOn)
    M.record(event::UnmaskedCall{M.save(Callee.Name)});
  // A callee in this file is checked against its declaration by itself. Here it
  // needs only the permission to store secrets. State stays secret, so only the
  // owner of the memory can give that permission.
  for (const PlacedParameter &Argument : Callee.Arguments)
    if (const Kind Is = Argument.Declared.Is; takesSecrets(Is))
      editParts(Argument, [&](MutableCells Pointer) {
        if (Is != Kind::SecretOutputPointer ||
            isOnOverflowStack(M, Now, Pointer))
          addKind(Pointer, Is);
      });
}

void Declarations::applyResult(const Signature &Callee) {
  const Kind Is = Callee.Result.Declared.Is;
  editParts(Callee.Result, [&](MutableCells Part) {
    if (Is == Kind::Output && anySecret(Part))
      declassify(Part, "the result of '" + Callee.Name + "'");
    else if (Is == Kind::Secret && !all_of(Part, std::mem_fn(&Cell::isSecret)))
      M.introduce(Part, "the result of '" + Callee.Name + "'");
    else if (isDeclaredPointer(Is))
      addKind(Part, Is);
  });
}

} // namespace onsoc::verifier
