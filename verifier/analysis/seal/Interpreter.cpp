//===- Interpreter.cpp - Runs a small routine on formulas -----------------===//

#include "verifier/analysis/seal/Interpreter.h"
#include "abi/Seal.h"
#include "verifier/analysis/code/Library.h"
#include "verifier/analysis/seal/Evaluate.h"
#include "verifier/isa/Flags.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace onsoc::verifier::seal {

static constexpr unsigned MaxSteps = 10'000;

void assign(std::map<unsigned, Byte> &Registers, Slice To, Span Value) {
  for (auto [I, Each] : enumerate(Value))
    Registers[To.Offset + I] = Each;
}

bool callsForKey(const Program &Subject, const Step &Here) {
  if (!Here.endsWith(Op::Call) || Here.last()->A.Is != Operand::Kind::Address)
    return false;
  const uint64_t Start = Here.last()->A.Value;
  if (const Import *Callee = Subject.calleeAt(Start))
    return Callee->Name == abi::SealKeyFunction;
  const Symbol *Callee = Subject.symbolAt(Start);
  return Callee && Callee->Address == Start &&
         Callee->Name == abi::SealKeyFunction;
}

static Bytes opaque(Algebra &Formulas, unsigned Size, Depends On) {
  Bytes Result;
  while (Result.size() < Size)
    Result.append(
        Formulas.fresh(std::min<size_t>(BlockSize, Size - Result.size()), On));
  return Result;
}

Interpreter::Interpreter(FileCode &Code, Isa &Target, Algebra &Formulas,
                         Scenario Start)
    : Code(Code), Target(Target), Convention(Target.abi()), Formulas(Formulas),
      Given(std::move(Start)),
      ReturnAddress(Formulas.fresh(WordSize, Depends::OnPublic)) {
  assign(Given.Registers, Convention.StackPointer,
         Formulas.word(Sum::of(Sum::StackPointer)));
  if (!Convention.LinkRegister.empty())
    assign(Given.Registers, Convention.LinkRegister, ReturnAddress);
}

Bytes Interpreter::read(const Path &Now, Slice Register) {
  Bytes Result;
  for (const unsigned At : seq<unsigned>(Register.Offset, Register.end())) {
    auto Found = Now.Registers.find(At);
    if (Found == Now.Registers.end())
      Found = Given.Registers.find(At);
    if (Found == Given.Registers.end())
      Found = Given.Registers
                  .emplace(At, Formulas.fresh(1, Depends::OnSecret).front())
                  .first;
    Result.push_back(Found->second);
  }
  return Result;
}

SmallVector<unsigned> Interpreter::changesOf(const Path &Now) {
  SmallVector<unsigned> Changed;
  for (const auto &[At, Held] : Now.Registers)
    if (At < Convention.Temporaries.Offset &&
        !(Held == read({}, Slice().part(At, 1)).front()))
      Changed.push_back(At);
  return Changed;
}

Bytes Interpreter::fetch(const Path &Now, const Operand &From, unsigned Size) {
  if (From.Is == Operand::Kind::Constant)
    return spell(From.Value, Size);
  if (From.Is != Operand::Kind::Address)
    return read(Now, From.Bytes);
  Bytes Address = Formulas.word(Sum::of(Sum::Image, From.Value));
  Address.resize(Size);
  return Address;
}

std::optional<Bytes> Interpreter::load(Path &Now, const Sum &From,
                                       unsigned Size) {
  if (From == Sum::of(Sum::StackPointer) && Size == WordSize &&
      Convention.LinkRegister.empty())
    return ReturnAddress;
  if (const std::optional<uint64_t> At = From.from(Sum::Image)) {
    const Image &File = Code.Subject.fileAt(*At);
    const auto Slot = File.Slots.upper_bound(*At - WordSize);
    if (!File.isConstant(*At, Size) || File.sectionAt(*At)->Writable ||
        !Code.relocationsIn(*At - WordSize + 1, *At + Size).empty() ||
        (Slot != File.Slots.end() && Slot->first < *At + Size) ||
        any_of(Units,
               [&](uint32_t Unit) { return Unit != Code.Subject.unitOf(*At); }))
      return std::nullopt;
    return Bytes(map_range(File.bytesFrom(*At).take_front(Size), Byte::of));
  }
  const std::optional<int64_t> Offset = From.from(Sum::Granule);
  if (!Offset || !Given.Memory.count(*Offset))
    return std::nullopt;
  Bytes Result;
  for (const int64_t At : seq(*Offset, *Offset + Size)) {
    if (!Given.Memory.count(At))
      return std::nullopt;
    Now.Loaded.insert(At);
    Result.push_back((Now.Stored.count(At) ? Now.Stored : Given.Memory).at(At));
  }
  return Result;
}

bool Interpreter::access(Path &Now, const Effect &Does, bool IsAtomic,
                         bool Succeeds) {
  std::optional<Sum> At = Formulas.sumIn(fetch(Now, Does.A, WordSize));
  if (!At || (Does.C && !IsAtomic) ||
      IsAtomic != (Given.IsShared && At->from(Sum::Granule)) ||
      (IsAtomic && Now.Loaded.empty() != (Does.Does == Op::Load)))
    return false;
  if (!Succeeds) {
    Now.Loaded.clear();
    return IsAtomic;
  }
  At->Offset += Does.Displacement;
  if (Does.Does == Op::Load) {
    const std::optional<Bytes> Loaded = load(Now, *At, Does.Dst.Size);
    if (Loaded)
      assign(Now.Registers, Does.Dst, *Loaded);
    return Loaded.has_value();
  }
  const std::optional<int64_t> Offset = At->from(Sum::Granule);
  if (!Offset || !Given.Memory.count(*Offset))
    return false;
  for (auto [I, Each] : enumerate(read(Now, Does.B.Bytes)))
    if (!Given.Memory.count(*Offset + I) ||
        !Now.Stored.emplace(*Offset + I, Each).second)
      return false;
  return true;
}

/// All four flags, of A - B or A + B.
std::optional<Bytes> Interpreter::compare(const Effect &Does, Span A, Span B) {
  const bool Adds = Does.Does == Op::FlagsOfAdd;
  if (const auto Left = constantIn(A), Right = constantIn(B); Left && Right) {
    const unsigned Flags = flagsOf(*Left, *Right, A.size(), Adds, Convention);
    return Bytes(map_range(seq(flag::Count), [&](unsigned Index) {
      return Byte::of(Flags >> Index & 1);
    }));
  }
  if (Adds)
    return std::nullopt;
  if (Given.IsBelow && Formulas.sumIn(A) == Given.Left &&
      Formulas.sumIn(B) == Given.Right) {
    Bytes Flags = Formulas.fresh(flag::Count, Depends::OnPublic);
    Flags[Log2_32(flag::C)] =
        Byte::of(*Given.IsBelow == Convention.CarryIsBorrow);
    return Flags;
  }
  // Two draws are as good as never equal, unless the generator is broken.
  const Bytes Difference = exclusiveOr(A, B);
  auto IsRandom = [&](const Byte &Each) { return Formulas.isRandom(Each); };
  if (A.size() != WordSize || !all_of(A, IsRandom) || !all_of(B, IsRandom) ||
      std::set<Byte>(Difference.begin(), Difference.end()).size() != WordSize ||
      any_of(A, [&](const Byte &Each) { return is_contained(B, Each); }))
    return std::nullopt;
  Bytes Flags = Formulas.fresh(flag::Count, Depends::OnKey);
  Flags[Log2_32(flag::Z)] = Formulas.fresh(1, Depends::OnPublic).front();
  return Flags;
}

Bytes Interpreter::draw(const Effect &Does, bool Succeeds) {
  if (Does.Computes == Primitive::Random && Succeeds)
    return Formulas.random(Does.Dst.Size);
  if (Does.Computes == Primitive::ZeroIfStored)
    return spell(!Succeeds, Does.Dst.Size);
  Bytes Result = opaque(Formulas, Does.Dst.Size, Depends::OnPublic);
  const unsigned First = Convention.Flags.Offset - Does.Dst.Offset;
  if (Does.Computes == Primitive::CarryIfDrawn)
    Result[First + Log2_32(flag::C)] = Byte::of(Succeeds);
  else if (Does.Computes == Primitive::ZeroUnlessDrawn)
    Result[First + Log2_32(flag::Z)] = Byte::of(!Succeeds);
  return Result;
}

bool Interpreter::perform(Path &Now, const Effect &Does, bool Succeeds) {
  if (Does.Does > Op::Select)
    return false;
  const bool SetsFlags =
      Does.Does == Op::FlagsOfSub || Does.Does == Op::FlagsOfAdd;
  const bool Shifts =
      Does.Does >= Op::ShiftLeft && Does.Does <= Op::RotateRight;
  const unsigned Size = SetsFlags
                            ? std::max(Does.A.Bytes.Size, Does.B.Bytes.Size)
                        : Does.Lane ? Does.Lane
                                    : Does.Dst.Size;
  const Bytes A = fetch(Now, Does.A, Size),
              B = fetch(Now, Does.B, Shifts ? WordSize : Size);
  std::optional<Bytes> Result;
  if (Does.Computes >= Primitive::Random)
    Result = draw(Does, Succeeds);
  else if (!SetsFlags)
    Result = evaluate(Formulas, Does, A, B);
  else if (const std::optional<Bytes> Flags = compare(Does, A, B))
    Result = Bytes(Span(*Flags).slice(Does.Dst.Offset - Convention.Flags.Offset,
                                      Does.Dst.Size));
  if (!Result)
    Result = opaque(
        Formulas, Does.Dst.Size,
        std::max({Formulas.dependenceOf(A), Formulas.dependenceOf(B),
                  Formulas.dependenceOf(fetch(Now, Does.C, WordSize)),
                  Does.Does == Op::Test
                      ? Formulas.dependenceOf(read(Now, Convention.Flags))
                      : Depends::OnPublic}));
  assign(Now.Registers, Does.Dst, *Result);
  return Result->size() == Does.Dst.Size;
}

unsigned Interpreter::outcomesOf(const Path &Now, Condition Cond,
                                 Slice Tested) {
  if (Cond == Condition::Always)
    return 1 << 1;
  const Bytes Word = read(Now, Tested);
  if (!(Tested == Convention.Flags)) {
    const std::optional<uint64_t> Number = constantIn(Word);
    return Number ? 1 << ((*Number == 0) == (Cond == Condition::Equal)) : 0;
  }
  unsigned Known = 0, Set = 0, Outcomes = 0;
  for (auto [Index, Flag] : enumerate(Word)) {
    if (!(flagsUsedBy(Cond) >> Index & 1))
      continue;
    if (Formulas.dependenceOf(Flag) != Depends::OnPublic)
      return 0;
    Known |= Flag.Atoms.empty() << Index;
    Set |= (Flag.Constant & 1) << Index;
  }
  for (const unsigned Flags : seq(1U << flag::Count))
    if (((Flags ^ Set) & Known) == 0)
      Outcomes |= 1 << holds(Cond, Flags, Convention);
  return Outcomes;
}

/// Popped is what the stack pointer should be above its first value.
bool Interpreter::finish(Path Now, unsigned Popped, Span To) {
  const Slice StackPointer = Convention.StackPointer;
  if (To != Span(ReturnAddress) || !(Formulas.sumIn(read(Now, StackPointer)) ==
                                     Sum::of(Sum::StackPointer, Popped)))
    return false;
  assign(Now.Registers, StackPointer, read({}, StackPointer));
  Returned.push_back(std::move(Now));
  return true;
}

bool Interpreter::fallThrough(Path Now, const Step &Here) {
  const std::optional<Position> Next = Code.after(Here);
  if (Next)
    Pending.emplace_back(*Next, std::move(Now));
  return Next.has_value();
}

/// Stands for the whole call, and leaves what the ABI does.
bool Interpreter::askForKey(Path Now, const Step &Call) {
  if (!Given.MayAskForKey || !Now.KernelKey.empty() || !Now.Loaded.empty() ||
      !(Formulas.sumIn(read(Now, Convention.StackPointer)) ==
        Sum::of(Sum::StackPointer)))
    return false;
  KeyCalls.emplace(Call.At, Call.last()->A.Value);
  for (const Register &Each : Convention.Registers) {
    // The callee would see an earlier key, and might save it.
    if (Formulas.dependenceOf(read(Now, Each.Bytes)) == Depends::OnKey)
      return false;
    if (Each.Is > Register::Class::Flag ||
        Each.Bytes == Convention.StackPointer)
      continue;
    for (const unsigned At : seq<unsigned>(Each.Bytes.Offset, Each.Bytes.end()))
      if (const Slice One = Slice().part(At, 1);
          none_of(Convention.CalleeSaved,
                  [&](Slice Kept) { return Kept.overlaps(One); }))
        assign(Now.Registers, One, Formulas.fresh(1, Depends::OnPublic));
  }
  for (const Slice Half : ArrayRef(Convention.IntegerResults).take_front(2)) {
    assign(Now.Registers, Half, Formulas.fresh(WordSize, Depends::OnKey));
    Now.KernelKey.append(read(Now, Half));
  }
  return fallThrough(std::move(Now), Call);
}

bool Interpreter::transfer(Path Now, const Step &Here) {
  const Effect &Does = *Here.last();
  const bool Pushes = Convention.LinkRegister.empty();
  if (Does.Does == Op::Trap)
    return Traps = true;
  if (Does.B) {
    const unsigned Outcomes = outcomesOf(Now, Does.Cond, Does.B.Bytes);
    if (!Outcomes || ((Outcomes & 1) && !fallThrough(Now, Here)))
      return false;
    if (Outcomes == 1)
      return true;
  }
  if (Does.Does == Op::Return) {
    const Bytes To = fetch(Now, Does.A, WordSize);
    return finish(std::move(Now), Pushes ? WordSize : 0, To);
  }
  if (Does.Does != Op::Jump || Does.A.Is != Operand::Kind::Address)
    return false;
  const Import *Callee = Code.Subject.calleeAt(Does.A.Value);
  if (!Callee) {
    Pending.emplace_back(Code.positionOf(Does.A.Value), std::move(Now));
    return true;
  }
  // The kernel may choose a thunk that counts the depth of calls.
  assign(Now.Registers, Convention.Flags,
         Formulas.fresh(flag::Count, Depends::OnSecret));
  return Pushes && modelOf(Callee->Name) == Model::ReturnThunk &&
         finish(std::move(Now), 0, ReturnAddress);
}

bool Interpreter::execute(Path Now, const Step &Here, bool Succeeds) {
  if (callsForKey(Code.Subject, Here))
    return askForKey(std::move(Now), Here);
  for (const Effect &Does : Here.Lifted.Effects) {
    if (Does.Does >= Op::Jump)
      return transfer(std::move(Now), Here);
    if (Here.Names)
      Units.insert(Code.Subject.unitOf(Here.Names));
    if (Does.Does == Op::Load || Does.Does == Op::Store
            ? !access(Now, Does, Here.Lifted.IsAtomic, Succeeds)
            : !perform(Now, Does, Succeeds))
      return false;
  }
  return fallThrough(std::move(Now), Here);
}

bool Interpreter::joinTries(Path &Now) {
  if (!BeforeTry) {
    BeforeTry = Now;
    return true;
  }
  const size_t Before = Widened.size();
  for (const Path *Either : {&Now, &*BeforeTry})
    for (const unsigned At : make_first_range(Either->Registers))
      if (const Slice One = Slice().part(At, 1);
          read(Now, One) != read(*BeforeTry, One))
        Widened.insert(At);
  for (const unsigned At : Widened)
    Now.Registers[At] = Formulas.fresh(1, Depends::OnKey).front();
  return Widened.size() > Before;
}

std::optional<std::vector<Path>> Interpreter::run(uint64_t Start) {
  Pending.emplace_back(Code.positionOf(Start), Path());
  for (unsigned Steps = 0; !Pending.empty(); ++Steps) {
    auto [At, Now] = std::move(Pending.back());
    Pending.pop_back();
    const Step &Here = Code.decode(At, Target);
    const unsigned Outcomes =
        outcomesOf(Now, Here.Lifted.Predicate, Convention.Flags);
    if (Steps == MaxSteps || !Here.isUnderstood() || Here.TakesVariableTime ||
        !Outcomes || ((Outcomes & 1) && !fallThrough(Now, Here)))
      return std::nullopt;
    if (Here.Lifted.IsAtomic && Now.Loaded.empty()) {
      // A value that an earlier try loaded must not pass for this one's.
      if ((Retried && Retried != &Here) ||
          (BeforeTry && BeforeTry->KernelKey != Now.KernelKey))
        return std::nullopt;
      Retried = &Here;
      if (!joinTries(Now))
        continue;
    }
    const bool MayFail = any_of(Here.Lifted.Effects, [](const Effect &Does) {
      return Does.Computes == Primitive::Random ||
             Does.Computes == Primitive::ZeroIfStored;
    });
    if (Outcomes != 1 &&
        ((MayFail && !execute(Now, Here, /*Succeeds=*/false)) ||
         !execute(std::move(Now), Here, /*Succeeds=*/true)))
      return std::nullopt;
  }
  return std::move(Returned);
}

} // namespace onsoc::verifier::seal
