//===- Machine.cpp - What the transfer functions work on ------------------===//

#include "verifier/analysis/transfer/Machine.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace onsoc::verifier {

std::optional<StackSlot> asStackSlot(const Value &Pointer) {
  const Form *Only = Pointer.only();
  if (!Only || !(Only->Plus & region::Stacks) ||
      !Only->isExactlyIn(countr_zero(Only->Plus)) ||
      !isInt<32>(Only->Offset.signedFirst()))
    return std::nullopt;
  return StackSlot{RegionId(countr_zero(Only->Plus)),
                   Only->Offset.signedFirst()};
}

Machine::Machine(FileCode &Code, Isa &Target, MachineOptions Options,
                 Trace &Events)
    : Code(Code), Subject(Code.Subject), Target(Target),
      Convention(Target.abi()), Options(Options), Sealing(Subject, Target),
      Layout(Subject),
      Shared(Layout, Convention.PointerSize, Convention.Temporaries.Offset),
      Values(Shared.Values), Past(Shared.Past), Events(Events) {
  unsigned Begin = UINT16_MAX, End = 0;
  for (const Register &Each : Convention.Registers)
    if (Each.Is == Register::Class::Debug) {
      Begin = std::min<unsigned>(Begin, Each.Bytes.Offset);
      End = std::max(End, Each.Bytes.end());
    }
  if (End)
    DebugRegisters = Slice().part(Begin, End - Begin);
}

bool Machine::isInPlt(const Step &Here) const {
  const Section *Holder = Subject.sectionAt(Here.At.Address);
  return Holder && Holder->isPlt();
}

Position Machine::site() const {
  if (!Current)
    return Start;
  const Step *Call = Frames.empty() ? nullptr : Frames.back().CallSite;
  return Call && isInPlt(*Current) ? Call->At : Current->At;
}

std::string Machine::describe(ArrayRef<uint64_t> Addresses) const {
  return llvm::join(map_range(Addresses,
                              [&](uint64_t Each) {
                                return Each ? Subject.describe(Each) : "null";
                              }),
                    " or ");
}

Word Machine::returnAddressIn(const State &Now) const {
  if (!pushedSize())
    return Now[Convention.LinkRegister];
  CellBuffer Pushed(pushedSize());
  if (const std::optional<StackSlot> Top = stackPointer(Now))
    Now.Written.read(Top->Region, Top->Offset, Pushed);
  return Cells(Pushed);
}

void Machine::fetch(const State &Now, const Operand &From, MutableCells Into) {
  if (From.isRegister()) {
    assert(From.Bytes.Size == Into.size() && "the operand has another size");
    copy(Now[From.Bytes], Into.begin());
    return;
  }
  if (From.Is != Operand::Kind::Address) {
    spell(From.Value, Into);
    return;
  }
  // The relocation of a branch says nothing of the address after it.
  const bool IsBranch = Current->last()->Does >= Op::Jump;
  const uint64_t Symbol = IsBranch ? 0 : Current->Names;
  auto [Known, IsNew] = AddressCells.try_emplace({From.Value, Symbol});
  const MutableCells Pointer(Known->second.data(), Convention.PointerSize);
  if (IsNew)
    Values.define(Pointer, Layout.imagePointer(From.Value, Symbol));
  fill(Into, Cell::constant(0));
  copy(Pointer.take_front(Into.size()), Into.begin());
}

void Machine::introduce(MutableCells Into, const Twine &Origin) {
  const StringRef Saved = save(Origin);
  auto [Known, IsNew] = OriginIndices.try_emplace(Saved.data(), Origins.size());
  if (IsNew)
    Origins.push_back(Saved);
  Values.defineSource(Into, Known->second);
}

void Machine::noteUse(RegionSet Regions) {
  erase_if(Unused,
           [&](const UnusedSecret &Each) { return Each.Region & Regions; });
}

void Machine::noteUse(Cells Bytes) {
  if (HasSeenSecret && Unused.empty())
    return;
  for (const Cell Byte : Bytes) {
    if (!Byte.isSecret())
      continue;
    HasSeenSecret = true;
    const int32_t Origin = Values[Values[Byte.node()].Source].Detail;
    erase_if(Unused, [&](const UnusedSecret &Each) {
      return !Each.Region && Each.Origin == Origin;
    });
  }
}

static bool isStatedSecret(const Machine &M, const State &Now, Slice Where) {
  const Cell Byte = Now[Where].front();
  return Byte.isSecret() &&
         !is_contained(M.UnstatedBytes, std::pair(Where.Offset, Byte));
}

bool Machine::hasSecretRegister(const State &Now) {
  auto HoldsSecret = [&](const Register &Each) {
    return Each.Is != Register::Class::Debug && anySecret(Now[Each.Bytes]) &&
           any_of(seq<unsigned>(Each.Bytes.Size), [&](unsigned Index) {
             return isStatedSecret(*this, Now, Each.Bytes.part(Index, 1));
           });
  };
  const ArrayRef<Register> All = Convention.Registers;
  if (HoldsSecret(All[LastHolder]))
    return true;
  const Register *Found = find_if(All, HoldsSecret);
  if (Found != All.end())
    LastHolder = Found - All.begin();
  return Found != All.end();
}

RegisterList Machine::secretRegisters(const State &Now,
                                      ArrayRef<Slice> Except) const {
  RegisterList Found;
  for (const Register &Each : Convention.Registers) {
    if (Each.Is == Register::Class::Debug || !anySecret(Now[Each.Bytes]))
      continue;
    auto Counts = [&](unsigned Index) {
      const Slice Where = Each.Bytes.part(Index, 1);
      return isStatedSecret(*this, Now, Where) &&
             none_of(Except,
                     [&](Slice Bytes) { return Bytes.overlaps(Where); });
    };
    unsigned Begin = 0, End = Each.Bytes.Size;
    while (Begin < End && !Counts(Begin))
      ++Begin;
    while (Begin < End && !Counts(End - 1))
      --End;
    if (Begin < End)
      Found.push_back(Each.Bytes.part(Begin, End - Begin));
  }
  return Found;
}

void Machine::record(event::Any What, RegisterList Registers) {
  Events.add({std::move(What), site(),
              Frames.empty() ? nullptr : Frames.back().Callers,
              std::move(Registers)});
}

void Machine::record(event::Any What, const State &Now) {
  RegisterList Holders;
  auto Add = [&](Slice Bytes) {
    if (!Bytes.overlaps(Convention.Temporaries) && anySecret(Now[Bytes]) &&
        !is_contained(Holders, Bytes))
      Holders.push_back(Bytes);
  };
  // The operands are often temporaries, so look at all that it reads.
  if (Current->Lifted.Predicate != Condition::Always)
    Add(Convention.Flags);
  for (const Effect &Each : Current->Lifted.Effects) {
    const bool IsAccess = Each.Does == Op::Load || Each.Does == Op::Store;
    if (!IsAccess || !std::holds_alternative<event::SecretStore>(What))
      Add(Each.A.Bytes);
    if (!IsAccess || !std::holds_alternative<event::SecretAddress>(What)) {
      Add(Each.B.Bytes);
      Add(Each.C.Bytes);
    }
  }
  record(std::move(What), std::move(Holders));
}

bool Machine::handOver(event::Handover::Receiver To, const State &Now,
                       ArrayRef<Slice> Except) {
  RegisterList Holders = secretRegisters(Now, Except);
  if (Holders.empty())
    return false;
  const NodeId Secret = Values.taintOf(Now[Holders.front()]).Secret;
  record(event::Handover{Secret, To}, std::move(Holders));
  return true;
}

bool Machine::relyOn(event::Standing Is, const Twine &Text) {
  if (!Options.MayGuess &&
      !(Is == event::Standing::Conventional && Options.IsCompiled))
    return false;
  claim(Is, Text);
  return true;
}

} // namespace onsoc::verifier
