//===- Outside.cpp - Calls to code that is not analysed -------------------===//

#include "verifier/analysis/Boundary.h"
#include "verifier/analysis/Context.h"

using namespace llvm;

namespace onsoc::verifier {

void Boundary::clobber(State &Now, Inputs Result, NodeId Leftover) {
  const Abi &Convention = Ctx.Convention;
  const std::vector<Cell> Before = Now.Registers;
  for (const Register &Each : Convention.Registers) {
    if (Each.Is == Register::Class::Debug || Each.Is == Register::Class::System)
      continue;
    const Inputs Old = Ctx.Values.inputsOf(Now[Each.Bytes]);
    const bool IsResult = any_of(Convention.VectorResults, [&](Slice Bytes) {
      return Bytes.overlaps(Each.Bytes);
    });
    if (const NodeId Secret = Old.Secret ? Old.Secret : Leftover)
      Ctx.Values.defineOpaque(Now.edit(Each.Bytes), {Secret, 0});
    else if (Each.Is == Register::Class::General || IsResult)
      Ctx.Values.defineOpaque(Now.edit(Each.Bytes), {0, Result.Provenance});
    else
      fill(Now.edit(Each.Bytes), Cell());
  }
  // The second result register is seldom used, and may still hold a secret.
  Ctx.Values.defineOpaque(Now.edit(Convention.IntegerResults.front()), Result);

  auto Keep = [&](Slice Bytes) {
    std::copy_n(&Before[Bytes.Offset], Bytes.Size, Now.edit(Bytes).begin());
  };
  for_each(Convention.CalleeSaved, Keep);
  Keep(Convention.StackPointer);
  Keep(Convention.LinkRegister);
  if (const std::optional<StackSlot> Top = Ctx.stackPointer(Now))
    Now.Written.discardBelow(Top->Region, Top->Offset);
  Now.PossibleFlags = UINT16_MAX;
}

void Boundary::callDeclared(State &Now, const Signature &Callee) {
  Ctx.assume("'" + Callee.Name +
             "' is defined elsewhere, and keeps to its annotations");
  SmallVector<Slice> Carriers;
  for (const PlacedParameter &Argument : Callee.Arguments)
    if (Argument.Declared.Is == Kind::Secret)
      append_range(Carriers, Argument.Registers);
  Ctx.reportSecretRegisters(Rule::Call, Now, Carriers);

  applyArguments(Now, Callee);
  for (const PlacedParameter &Argument : Callee.Arguments)
    editParts(Now, Argument, [&](MutableCells Part) {
      if (Part.size() != Ctx.Convention.PointerSize)
        return;
      const Value Pointer = Ctx.Values.read(Part, Now.Known);
      // Its own proof says what it does with a pointer that it has declared.
      if (!isDeclaredPointer(Argument.Declared.Is))
        return lend(Now, Pointer, "'" + Callee.Name + "'");
      if (anySecret(Part))
        Ctx.report(Rule::Address, Now, Ctx.Values.inputsOf(Part).Secret);
      if (Pointer.provenance() & region::Stacks)
        Accesses.overwrite(Now, Pointer);
    });
  // A callee owns its stack arguments, so what is left there is no pointer.
  for (PlacedParameter OnStack : Callee.Arguments) {
    OnStack.Registers.clear();
    editParts(Now, OnStack, [](MutableCells Part) { fill(Part, Cell()); });
  }
  Accesses.forgetEscaped(Now);

  // It was proved to leave no secret in the registers that brought one.
  for (const Slice Bytes : Carriers)
    fill(Now.edit(Bytes), Cell());
  clobber(Now, {0, setOf(region::Foreign) | Now.Escaped});
  Now.InterruptsMayBeOn |= !Callee.InterruptsOff;
  applyResult(Now, Callee);
}

void Boundary::callKnown(State &Now, Model Does, StringRef Name) {
  Ctx.assume("'" + Name +
             "' is defined elsewhere, and does what its name says");
  auto Argument = [&](unsigned Index) {
    return Now[Ctx.Convention.IntegerArguments[Index]];
  };
  auto Pointer = [&](unsigned Index) {
    return Accesses.addressIn(Now, Argument(Index));
  };
  auto Either = [](Inputs A, Inputs B) {
    return Inputs{A.Secret ? A.Secret : B.Secret, A.Provenance | B.Provenance};
  };
  const CellBuffer First(Argument(0));
  const CellBuffer Endless(First.size(), Cell::constant(0xff));

  Inputs Handled, Decides;
  switch (Does) {
  case Model::Copy:
    Handled = Accesses.copy(Now, Pointer(0), Pointer(1), Argument(2));
    break;
  case Model::Fill:
    Accesses.fill(Now, Pointer(0), Argument(1).take_front(), Argument(2));
    break;
  case Model::FillReversed:
    Accesses.fill(Now, Pointer(0), Argument(2).take_front(), Argument(1));
    break;
  case Model::Clear:
    Accesses.fill(Now, Pointer(0), Cell::constant(0), Argument(1));
    break;
  case Model::Xor: {
    Handled = Either(Accesses.scan(Now, Pointer(1), Argument(3).take_front(4)),
                     Accesses.scan(Now, Pointer(2), Argument(3).take_front(4)));
    Accesses.spread(Now, Pointer(0), Handled, Argument(3).take_front(4));
    break;
  }
  case Model::Compare:
    Decides = Either(Accesses.scan(Now, Pointer(0), Argument(2)),
                     Accesses.scan(Now, Pointer(1), Argument(2)));
    break;
  case Model::Measure:
    Decides = Accesses.scan(Now, Pointer(0), Endless);
    break;
  case Model::Divide:
    for (unsigned Index = 0; Index < (Name.contains("idiv") ? 2U : 4U); ++Index)
      Ctx.Values.gather(Argument(Index), Decides);
    break;
  default:
    break;
  }

  if (Decides.Secret)
    Ctx.report(Rule::Branch, Now, Decides.Secret);
  const RegionSet From =
      Does == Model::Divide ? Decides.Provenance : setOf(region::Foreign);
  clobber(Now, {Decides.Secret, From}, Either(Handled, Decides).Secret);
  // On Arm, the remainder follows the quotient.
  if (Does == Model::Divide)
    for (const Slice Bytes :
         ArrayRef(Ctx.Convention.IntegerArguments).take_front(4))
      Ctx.Values.defineOpaque(Now.edit(Bytes), {Decides.Secret, From});
  if (Does == Model::Copy || Does == Model::Fill)
    copy(First, Now.edit(Ctx.Convention.IntegerResults.front()).begin());
  Now.InterruptsMayBeOn |= Does == Model::Manage;
}

static bool mayLeadTo(const Value &Word, RegionSet Regions) {
  return !Word.isSmall() && (Word.provenance() & Regions);
}

void Boundary::lend(State &Now, ArrayRef<Value> Pointers, const Twine &Callee) {
  const RegionSet Secrets = Ctx.Layout.secretBuffers();
  // All that was read from public memory may be an escaped pointer.
  const RegionSet Suspect = Secrets & ~Now.Escaped;
  for (const Value &Pointer : Pointers) {
    Accesses.lend(Now, Pointer);
    if (mayLeadTo(Pointer, Pointer.isNumber() ? Suspect : Secrets))
      Ctx.giveUp("a pointer to secrets may be passed to " + Callee +
                 ", which is not analysed");
  }
}

/// Besides its registers, a callee sees its stack arguments, which lie below
/// ArgumentsEnd, and whatever has escaped.
void Boundary::exposeMemory(State &Now, int64_t ArgumentsEnd,
                            const Twine &Callee) {
  const RegionSet Secrets = Ctx.Layout.secretBuffers();
  auto Reason = [&](StringRef Where) {
    return ("a pointer to secrets " + Where + " may reach " + Callee +
            ", which is not analysed")
        .str();
  };
  if (Now.Escaped & Secrets)
    return Ctx.giveUp(Reason("in memory"));

  const std::optional<StackSlot> Top = Ctx.stackPointer(Now);
  const int64_t WordSize = Ctx.Convention.PointerSize;
  for (const Memory::Page &Page : Now.Written.Pages) {
    if (!(setOf(Page.Region) & region::Stacks))
      continue;
    const bool IsTop = Top && Page.Region == Top->Region;
    for (int64_t At = 0; At < Memory::PageSize; At += WordSize) {
      const int64_t Offset = Page.Start + At;
      const Cells Word = Cells(Page.Data->Bytes).slice(At, WordSize);
      const bool IsVisible = (Now.Escaped & setOf(Page.Region)) ||
                             (IsTop && Offset < ArgumentsEnd);
      if (IsVisible && !(IsTop && Offset < Top->Offset) &&
          !Ctx.isSaved(Page.Region, Offset) &&
          mayLeadTo(Ctx.Values.read(Word, Now.Known), Secrets))
        Ctx.ExposedSlots.try_emplace({Page.Region, Offset},
                                     Gap{Ctx.site(), Reason("on the stack")});
    }
  }
}

void Boundary::checkExposedSlots() {
  for (const auto &[Slot, Doubt] : Ctx.ExposedSlots)
    if (Ctx.ReloadedSlots.count(Slot))
      Ctx.assume("a pointer to secrets that is read back from the stack is a "
                 "spill, which no callee uses");
    else
      Ctx.giveUp(Doubt.Reason, Doubt.At);
}

void Boundary::callUnknown(State &Now, const Twine &Callee) {
  Ctx.assume(Callee + " is not analysed, and is taken to keep to the ABI");
  SmallVector<Value, 8> Arguments;
  for (const Slice Register : Ctx.Convention.IntegerArguments)
    Arguments.push_back(Ctx.read(Now, Register));
  lend(Now, Arguments, Callee);
  exposeMemory(Now, Accesses.lendStackArguments(Now), Callee);
  Accesses.forgetEscaped(Now);
  clobber(Now, {0, setOf(region::Foreign) | Now.Escaped});
  Now.InterruptsMayBeOn = true;
}

bool Boundary::callOutside(State &Now, const Import *Callee) {
  const Model Does = Callee ? modelOf(Callee->Name) : Model::Unknown;
  if (Does == Model::ReturnThunk)
    return true;
  if (Callee)
    if (auto Declared = Ctx.Subject.Notes.Externs.find(Callee->Name);
        Declared != Ctx.Subject.Notes.Externs.end()) {
      callDeclared(Now, Declared->second);
      return true;
    }

  Ctx.reportSecretRegisters(Rule::Call, Now);
  switch (Does) {
  case Model::NoReturn:
    return false;
  case Model::Trace:
  case Model::ArmTrace:
    return true;
  case Model::ReturnsTwice:
    Ctx.giveUp("'" + Callee->Name + "' may return twice");
    [[fallthrough]];
  case Model::Unknown:
    if (Callee && Callee->IsIfunc)
      Ctx.giveUp("'" + Callee->Name +
                 "' is an ifunc; say where it leads with "
                 "--resolve");
    callUnknown(Now, Callee ? "'" + Callee->Name + "'"
                            : "the code called at " + Ctx.here());
    return true;
  default:
    callKnown(Now, Does, Callee->Name);
    return true;
  }
}

void Boundary::unwind(State &Now) {
  for (const Slice Register : Ctx.Convention.IntegerArguments)
    Accesses.lend(Now, Ctx.read(Now, Register));
  Accesses.lendStackArguments(Now);
  Accesses.forgetEscaped(Now);
  // A secret in any other register has broken `call`, where it was thrown.
  for (const Slice Holder :
       Ctx.secretRegisters(Now, Ctx.Convention.CalleeSaved))
    fill(Now.edit(Holder), Cell());
  clobber(Now, {0, setOf(region::Foreign) | Now.Escaped});
  Now.InterruptsMayBeOn = true;
}

void Boundary::systemCall(State &Now) {
  Ctx.reportSecretRegisters(Rule::Call, Now);
  // The kernel takes its arguments in other registers than a function does,
  // and keeps those that the lifter does not overwrite.
  SmallVector<Value, 8> Arguments;
  for (const Register &Each : Ctx.Convention.Registers)
    if (Each.Is == Register::Class::General &&
        !Each.Bytes.overlaps(Ctx.Convention.StackPointer))
      Arguments.push_back(Ctx.read(Now, Each.Bytes));
  lend(Now, Arguments, "the kernel");
  exposeMemory(Now, INT64_MIN, "the kernel");
  Accesses.forgetEscaped(Now);
  Ctx.Values.defineOpaque(Now.edit(Ctx.Convention.IntegerResults.front()),
                          {0, setOf(region::Foreign) | Now.Escaped});
}

} // namespace onsoc::verifier
