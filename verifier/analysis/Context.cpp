//===- Context.cpp - What all parts of one analysis share -----------------===//

#include "verifier/analysis/Context.h"
#include "llvm/ADT/SmallString.h"

using namespace llvm;

namespace onsoc::verifier {

/// How many of the last instructions on a secret's path a finding shows.
static constexpr unsigned PathLength = 3;

Context::Context(const Program &Subject, Isa &Target,
                 const AnalysisOptions &Options)
    : Subject(Subject), File(*Subject.File), Target(Target),
      Convention(Target.abi()), Options(Options), Layout(File, Subject.Notes),
      Values(Layout), Steps(1) {
  for (const Register &Each : Convention.Registers)
    if (Each.Is == Register::Class::Debug) {
      const unsigned Begin =
          DebugRegisters.empty()
              ? Each.Bytes.Offset
              : std::min(DebugRegisters.Offset, Each.Bytes.Offset);
      const unsigned End = std::max(DebugRegisters.end(), Each.Bytes.end());
      DebugRegisters = Slice().part(Begin, End - Begin);
    }
}

void Context::restart(uint64_t Address) {
  Start = Address;
  moveTo(nullptr);
  Layout.clear();
  Values.clear();
  AddressCells.clear();
  Doubtful.clear();
  VariablePointers.clear();
  ExposedSlots.clear();
  ReloadedSlots.clear();
  AssumedForeign = AssumedPublic = false;
  Result = {};
  Reported.clear();
  ReportedGaps.clear();
}

const Step &Context::decode(Position At) {
  constexpr unsigned RunSize = 64;
  std::vector<const Step *> &Run = StepsAt[{At.Address / RunSize, At.Mode}];
  Run.resize(RunSize);
  const Step *&Known = Run[At.Address % RunSize];
  if (Known)
    return *Known;

  Step &Fresh = Steps.emplace_back();
  Fresh.At = At;
  Fresh.Index = Steps.size() - 1;
  if (File.isCode(At.Address))
    Fresh.Lifted = Target.lift(File.bytesFrom(At.Address), At.Address, At.Mode);
  const unsigned Size = std::max<unsigned>(Fresh.Lifted.Size, 1);
  // The dynamic linker writes such a field, and the file's bytes are not it.
  auto Patched = File.Slots.lower_bound(At.Address);
  Fresh.IsUnresolved =
      File.isUnresolved(At.Address, Size) ||
      (File.Is == Image::Type::Relocatable && Patched != File.Slots.end() &&
       Patched->first < At.Address + Size);
  Known = &Fresh;
  return Fresh;
}

void Context::fetch(const State &Now, const Operand &From, MutableCells Into) {
  if (From.isRegister()) {
    assert(From.Bytes.Size == Into.size() && "the operand has another size");
    copy(Now[From.Bytes], Into.begin());
    return;
  }
  if (From.Is != Operand::Kind::Address) {
    spell(From.Value, Into);
    return;
  }
  auto [Known, IsNew] = AddressCells.try_emplace(From.Value);
  const MutableCells Pointer(Known->second.data(), Convention.PointerSize);
  if (IsNew)
    Values.define(Pointer, Layout.imagePointer(From.Value));
  fill(Into, Cell::constant(0));
  copy(Pointer.take_front(Into.size()), Into.begin());
}

std::optional<StackSlot> asStackSlot(const Value &Pointer) {
  const Form *Only = Pointer.only();
  if (!Only || !(Only->Plus & region::Stacks) ||
      !Only->isExactlyIn(countr_zero(Only->Plus)) ||
      !isInt<32>(Only->Offset.signedFirst()))
    return std::nullopt;
  return StackSlot{RegionId(countr_zero(Only->Plus)),
                   Only->Offset.signedFirst()};
}

bool Context::isSaved(RegionId Region, int64_t Offset) const {
  return any_of(Frames, [&](const Frame &Call) {
    return any_of(Call.Saved, [&](const StackSlot &Slot) {
      return Slot.Region == Region &&
             uint64_t(Offset - Slot.Offset) < Slot.Size;
    });
  });
}

bool Context::isDeclaredSecret(RegionId Region, int64_t Offset) const {
  if (Region == region::Image)
    return Layout.secretGlobalIn(uint64_t(Offset), Wide(uint64_t(Offset)) + 1);
  return (setOf(Region) & region::Declared) &&
         holdsSecrets(*Layout.declared(Region).Declared, Offset,
                      Wide(Offset) + 1);
}

void Context::introduce(MutableCells Into, const Twine &Origin) {
  SmallString<64> Buffer;
  auto [Known, IsNew] =
      OriginIndices.try_emplace(Origin.toStringRef(Buffer), Origins.size());
  if (IsNew)
    Origins.push_back(Known->first());
  Values.defineSource(Into, Known->second);
}

std::vector<Slice> Context::secretRegisters(const State &Now,
                                            ArrayRef<Slice> Except) const {
  std::vector<Slice> Found;
  for (const Register &Each : Convention.Registers) {
    if (Each.Is == Register::Class::Debug || !anySecret(Now[Each.Bytes]))
      continue;
    auto Counts = [&](unsigned Index) {
      const Cell Byte = Now[Each.Bytes][Index];
      const Slice Where = Each.Bytes.part(Index, 1);
      return Byte.isSecret() &&
             !is_contained(Doubtful, std::pair(Where.Offset, Byte)) &&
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

bool Context::isInPlt(const Step &Here) const {
  const Section *Holder = File.sectionAt(Here.At.Address);
  return Holder && Holder->isPlt();
}

Position Context::site() const {
  if (!Current)
    return positionOf(Start);
  const Step *Call = Frames.empty() ? nullptr : Frames.back().CallSite;
  return Call && isInPlt(*Current) ? Call->At : Current->At;
}

Violation *Context::addViolation(Rule Broken, NodeId Secret) {
  const Position At = site();
  if (!Reported.insert({to_underlying(Broken), At.Address}).second)
    return nullptr;
  Violation &Found = Result.Violations.emplace_back();
  Found.Broken = Broken;
  Found.At = At;
  for (const Frame &Each : reverse(Frames))
    if (Each.CallSite && Each.CallSite->At.Address != At.Address &&
        !isInPlt(*Each.CallSite))
      Found.Callers.push_back(Each.CallSite->At);

  const NodeId Source = Values[Secret].Source;
  if (!Source)
    return &Found;
  Found.Origin = Origins[Values[Source].Detail].str();
  auto Visit = [&](NodeId Id) {
    const Position Through = Steps[Values[Id].StepIndex].At;
    if (Values[Id].Is != Node::Kind::Joined && Values[Id].StepIndex &&
        Through.Address !=
            (Found.Path.empty() ? At : Found.Path.back()).Address)
      Found.Path.push_back(Through);
  };
  NodeId Id = Secret;
  for (unsigned Left = 8 * PathLength;
       Left && Id != Source && Found.Path.size() < PathLength;
       --Left, Id = Values[Id].Parent)
    Visit(Id);
  Found.Omitted = Values[Id].Depth;
  Visit(Source);
  std::reverse(Found.Path.begin(), Found.Path.end());
  return &Found;
}

void Context::report(Rule Broken, const State &Now, NodeId Secret) {
  Violation *Found = addViolation(Broken, Secret);
  if (!Found || !Current)
    return;
  // The operands are often temporaries, so look at all that it reads.
  std::vector<Slice> Read;
  if (Current->Lifted.Predicate != Condition::Always)
    Read.push_back(Convention.Flags);
  for (const Effect &Each : Current->Lifted.Effects) {
    const bool IsAddress = Each.Does == Op::Load || Each.Does == Op::Store;
    if (Broken != Rule::Store || !IsAddress)
      Read.push_back(Each.A.Bytes);
    if (Broken != Rule::Address || !IsAddress)
      append_values(Read, Each.B.Bytes, Each.C.Bytes);
  }
  for (const Slice Bytes : Read)
    if (!Bytes.overlaps(Convention.Temporaries) && anySecret(Now[Bytes]) &&
        !is_contained(Found->Registers, Bytes))
      Found->Registers.push_back(Bytes);
}

bool Context::reportSecretRegisters(Rule Broken, const State &Now,
                                    ArrayRef<Slice> Except) {
  std::vector<Slice> Holders = secretRegisters(Now, Except);
  if (Holders.empty())
    return false;
  if (Violation *Found =
          addViolation(Broken, Values.inputsOf(Now[Holders.front()]).Secret))
    Found->Registers = std::move(Holders);
  return true;
}

void Context::reportUnmaskedCall(StringRef Callee) {
  if (Violation *Found = addViolation(Rule::Interrupts, 0))
    Found->Origin = ("'" + Callee + "', which needs interrupts off").str();
}

void Context::giveUp(const Twine &Reason, Position At) {
  if (ReportedGaps.emplace(At.Address, Reason.str()).second)
    Result.Gaps.push_back({At, Reason.str()});
}

void Context::assume(const Twine &Claim) {
  Result.Assumptions.insert(Claim.str());
}

} // namespace onsoc::verifier
