//===- Code.cpp - Instructions, decoded once ------------------------------===//

#include "verifier/analysis/code/Code.h"
#include "verifier/analysis/code/Library.h"

using namespace llvm;

namespace onsoc::verifier {

Links::Links(const Program &Subject) : Subject(Subject) {
  for (const LoadedFile *File : Subject.Files)
    if (!File->Contents->isLaidOut())
      for (const Reference &Each : File->Contents->References)
        Relocations.emplace_back(Each.From, Each.Symbol);
  sort(Relocations);
}

ArrayRef<std::pair<uint64_t, uint64_t>>
Links::relocationsIn(uint64_t Begin, uint64_t End) const {
  auto From = [&](uint64_t Address) {
    return lower_bound(Relocations, std::pair(Address, uint64_t(0))) -
           Relocations.begin();
  };
  return ArrayRef(Relocations).take_front(From(End)).drop_front(From(Begin));
}

uint64_t Links::symbolNamedIn(uint64_t Address, uint64_t Size) const {
  const auto Found = relocationsIn(Address, Address + Size);
  return Found.empty() ? 0 : Found.front().second;
}

bool Links::leavesFunction(uint64_t Start, uint64_t Target) const {
  const Image &File = Subject.fileAt(Target);
  if (Subject.calleeAt(Target) || &File != &Subject.fileAt(Start))
    return true;
  const Section *Holder = File.sectionAt(Target);
  if (Holder && Holder->isPlt())
    return Holder != File.sectionAt(Start);
  const Symbol *Callee = File.symbolAt(Target);
  return Target != Start && (Subject.declarationOf(Target) ||
                             (Callee && Callee->IsReplaceable &&
                              Callee->Address == File.withoutThumbBit(Target)));
}

std::optional<Position> Links::landingPadOf(const Step &Call) const {
  if (Call.endsWith(Op::Call))
    if (std::optional<uint64_t> Pad =
            Subject.fileAt(Call.At.Address).landingPadFor(Call.At.Address))
      return Position{*Pad, DecodeMode(Call.At.Mode & 1)};
  return std::nullopt;
}

bool endsBlock(const Step &Last) {
  return !Last.isUnderstood() ||
         (Last.last() && Last.last()->Does >= Op::Jump &&
          Last.last()->Does != Op::Call);
}

std::optional<Position> Links::after(const Step &Last) const {
  if (!Last.isUnderstood())
    return std::nullopt;
  const Image &File = Subject.fileAt(Last.At.Address);
  if (Last.Lifted.Predicate == Condition::Always && Last.last()) {
    const Effect &Final = *Last.last();
    if (endsBlock(Last) && !Final.B)
      return std::nullopt;
    if (Final.Does == Op::Call && Final.A.Is == Operand::Kind::Address)
      if (const Import *Callee = Subject.calleeAt(Final.A.Value);
          Callee && modelOf(Callee->Name) == Model::NoReturn &&
          Subject.definitionsOf(*Callee).empty())
        return std::nullopt;
  }
  const uint64_t End = Last.At.Address + Last.Lifted.Size;
  auto Resumption = File.Patches.Resumptions.find(End);
  return Position{
      Resumption == File.Patches.Resumptions.end() ? End : Resumption->second,
      Last.Lifted.NextMode};
}

/// A linker reaches globals through the global pointer, and leaves no
/// relocation. Fails if the instruction uses it and the file does not fix it.
static bool bindGlobalPointer(Instruction &Lifted, Slice Pointer,
                              const Image &File) {
  bool Reads = false;
  for (const Effect &Each : Lifted.Effects) {
    if (Each.Dst.overlaps(Pointer))
      return false;
    for (const Operand &Read : {Each.A, Each.B, Each.C})
      Reads |= Read.Bytes.overlaps(Pointer);
  }
  if (!Reads)
    return true;
  const auto Base = File.symbolsNamed("__global_pointer$");
  if (!File.isLaidOut() || Base.size() != 1)
    return false;
  Lifted.Effects.insert(
      Lifted.Effects.begin(),
      {Op::Copy, Pointer, Operand::address(Base[0]->Address), {}, {}});
  return true;
}

const Step &StepCache::decode(Position At, Isa &Target) {
  constexpr unsigned RunSize = 64;
  std::vector<const Step *> &Run = StepsAt[{At.Address / RunSize, At.Mode}];
  Run.resize(RunSize);
  const Step *&Known = Run[At.Address % RunSize];
  if (Known)
    return *Known;

  const Image &File = Layout.Subject.fileAt(At.Address);
  Step &Fresh = Steps.emplace_back();
  Fresh.At = At;
  Fresh.Index = Steps.size();
  if (File.isCode(At.Address))
    Fresh.Lifted = Target.lift(File.bytesFrom(At.Address), At.Address, At.Mode);
  const unsigned Size = std::max<unsigned>(Fresh.Lifted.Size, 1);
  // The dynamic linker writes such a field, and the file's bytes are not it.
  auto Patched = File.Slots.lower_bound(At.Address);
  Fresh.IsUnresolved =
      File.isUnresolved(At.Address, Size) ||
      (File.Is == Image::Type::Relocatable && Patched != File.Slots.end() &&
       Patched->first < At.Address + Size);
  if (const Slice Pointer = Target.abi().GlobalPointer; !Pointer.empty())
    Fresh.IsUnresolved |= !bindGlobalPointer(Fresh.Lifted, Pointer, File);
  Fresh.TakesVariableTime = Fresh.Lifted.takesVariableTime();
  Fresh.Names = Layout.symbolNamedIn(At.Address, Size);
  Known = &Fresh;
  return Fresh;
}

} // namespace onsoc::verifier
