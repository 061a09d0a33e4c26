//===- Routine.cpp - What a seal routine must do --------------------------===//

#include "verifier/analysis/seal/Routine.h"
#include "verifier/analysis/seal/Cipher.h"
#include "verifier/analysis/seal/Interpreter.h"
#include "verifier/isa/Platform.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace onsoc::verifier::seal {

using Kind = Routine::Kind;

static constexpr int64_t Granule = abi::SealGranule;
/// How many an access may overlap.
static constexpr int64_t Granules = 2;
static constexpr size_t MaxInstructions = 512;

Registers::Registers(const Program &Subject, const Isa &Target) {
  const abi::SealRegisters *Names = platformOf(Subject.arch()).Seal;
  if (!Names)
    return;
  Key = *Target.findRegister(Names->Key);
  Counter = Target.findRegister(Names->Counter)->part(0, WordSize);
  Address = *Target.findRegister(Names->Address);
  Value = *Target.findRegister(Names->Value);
  Calls = *Target.findRegister(Names->Calls);
}

/// Whether the function is small, is never patched, and draws or encrypts.
static bool isCandidate(FileCode &Code, Isa &Target, uint64_t Start) {
  size_t Instructions = 0;
  bool Found = false;
  for (const Block &Each : Code.graph(Start, {}, Target).Blocks) {
    Instructions += Each.Items.size();
    if (Instructions > MaxInstructions || !Each.Detours.empty())
      return false;
    for (const Block::Item &Item : Each.Items)
      Found |= callsForKey(Code.Subject, *Item.Does) ||
               any_of(Item.Does->Lifted.Effects, [](const Effect &Does) {
                 return Does.Computes != Primitive::None &&
                        Does.Computes != Primitive::ZeroIfStored;
               });
  }
  return Found;
}

/// In runs of at most a word, none of which crosses into another.
static std::vector<Slice> asSlices(const std::set<unsigned> &Offsets) {
  std::vector<Slice> Runs;
  for (const unsigned At : Offsets)
    if (!Runs.empty() && Runs.back().end() == At && At % WordSize)
      ++Runs.back().Size;
    else
      Runs.push_back(Slice().part(At, 1));
  return Runs;
}

static bool isIn(Slice Register, unsigned At) {
  return Register.overlaps(Slice().part(At, 1));
}

static void put(std::map<int64_t, Byte> &Memory, int64_t At, Span Contents) {
  for (const Byte &Each : Contents)
    Memory[At++] = Each;
}

static bool isDrawn(const Algebra &Formulas, Span Key) {
  return std::set<Byte>(Key.begin(), Key.end()).size() == BlockSize &&
         all_of(Key, [&](const Byte &Each) { return Formulas.isRandom(Each); });
}

/// The count of calls is the word at Sum::Granule, and was Sum::Counter.
static bool isDerived(Algebra &Formulas, Span Key, const Path &End) {
  std::map<int64_t, Byte> Counted;
  put(Counted, 0, Formulas.word(Sum::of(Sum::Counter, 1)));
  return End.Stored == Counted && !End.KernelKey.empty() &&
         Key == Span(padOf(Formulas, End.KernelKey,
                           Formulas.word(Sum::of(Sum::Counter)),
                           Sum::of(Sum::Granule)));
}

static std::optional<Routine> recogniseOpen(FileCode &Code, Isa &Target,
                                            uint64_t Start, bool AsksKernel) {
  const Registers Seal(Code.Subject, Target);
  Algebra Formulas;
  Scenario Given;
  if (AsksKernel) {
    Given.MayAskForKey = Given.IsShared = true;
    assign(Given.Registers, Seal.Calls, Formulas.word(Sum::of(Sum::Granule)));
    put(Given.Memory, 0, Formulas.word(Sum::of(Sum::Counter)));
  }
  Interpreter Run(Code, Target, Formulas, std::move(Given));
  const std::optional<std::vector<Path>> Paths = Run.run(Start);
  if (!Paths || Paths->empty())
    return std::nullopt;

  // On how many paths each byte that changes becomes public.
  std::map<unsigned, size_t> Changed;
  for (const Path &End : *Paths) {
    const Bytes Key = Run.read(End, Seal.Key);
    if (!(AsksKernel ? isDerived(Formulas, Key, End)
                     : isDrawn(Formulas, Key)) ||
        constantIn(Run.read(End, Seal.Counter)) != 0U)
      return std::nullopt;
    for (const unsigned At : Run.changesOf(End)) {
      const Depends On = Formulas.dependenceOf(End.Registers.at(At));
      if (On == Depends::OnKey && !isIn(Seal.Key, At))
        return std::nullopt;
      Changed[At] += On == Depends::OnPublic;
    }
  }
  std::set<unsigned> Clobbers, Public;
  for (const auto &[At, Times] : Changed)
    (AsksKernel && Times == Paths->size() ? Public : Clobbers).insert(At);
  return Routine{Kind::Open,    0, false, asSlices(Clobbers), asSlices(Public),
                 Run.keyCalls()};
}

std::optional<Routine> recogniseOpen(FileCode &Code, Isa &Target,
                                     uint64_t Start) {
  if (Registers(Code.Subject, Target).Key.empty() ||
      !isCandidate(Code, Target, Start))
    return std::nullopt;
  if (auto Draws = recogniseOpen(Code, Target, Start, /*AsksKernel=*/false))
    return Draws;
  return recogniseOpen(Code, Target, Start, /*AsksKernel=*/true);
}

namespace {

/// Whether an address is less than the distance above the stack pointer.
enum class Window : uint8_t { Inside, Outside, Unknown };

/// The runs of a routine on one place in a granule.
class Trial {
public:
  Trial(FileCode &Code, Isa &Target, uint64_t Start, int64_t Distance,
        int64_t Offset, Window Lies);

  /// Adds to Clobbers if it does.
  bool behavesAs(const Routine &Model, std::set<unsigned> &Clobbers);

private:
  Scenario setUp();
  bool stores(const Path &End, unsigned Size, int64_t Spent,
              std::vector<Bytes> &Pads);
  bool keepsKey(const Path &End, ArrayRef<Bytes> Pads);
  bool behavesAs(const Routine &Model, const Path &End);

  const Registers Seal;
  const int64_t Distance, Offset;
  const Window Lies;
  const bool IsSealed = Lies != Window::Outside;
  Algebra Formulas;
  const Bytes Key = Formulas.fresh(BlockSize, Depends::OnKey),
              Value = Formulas.fresh(BlockSize, Depends::OnSecret),
              Plaintext = Formulas.fresh(Granules * Granule, Depends::OnSecret);
  std::vector<Bytes> OldPads;
  Interpreter Run;
  const std::optional<std::vector<Path>> Paths;
};

} // namespace

Trial::Trial(FileCode &Code, Isa &Target, uint64_t Start, int64_t Distance,
             int64_t Offset, Window Lies)
    : Seal(Code.Subject, Target), Distance(Distance), Offset(Offset),
      Lies(Lies), Run(Code, Target, Formulas, setUp()), Paths(Run.run(Start)) {}

Scenario Trial::setUp() {
  const Sum Address = Sum::of(Sum::Granule, Offset);
  Scenario Given;
  assign(Given.Registers, Seal.Key, Key);
  assign(Given.Registers, Seal.Counter, Formulas.word(Sum::of(Sum::Counter)));
  assign(Given.Registers, Seal.Address, Formulas.word(Address));
  assign(Given.Registers, Seal.Value, Value);
  Given.Left = Address.plus(Sum::of(Sum::StackPointer), -1);
  Given.Right.Offset = Distance;
  if (Lies != Window::Unknown)
    Given.IsBelow = IsSealed;
  put(Given.Memory, 0, Plaintext);
  for (int64_t At = 0; IsSealed && At < Granules * Granule; At += Granule) {
    const Bytes Nonce = Formulas.fresh(WordSize, Depends::OnSecret);
    const Span Pad = OldPads.emplace_back(
        padOf(Formulas, Key, Nonce, Sum::of(Sum::Granule, At)));
    put(Given.Memory, Distance + At, Nonce);
    put(Given.Memory, At,
        exclusiveOr(Span(Plaintext).slice(At, Granule),
                    Pad.take_front(Granule)));
  }
  return Given;
}

/// The counter has gone up by Spent. Adds the new pads to Pads.
bool Trial::stores(const Path &End, unsigned Size, int64_t Spent,
                   std::vector<Bytes> &Pads) {
  std::map<int64_t, Byte> Expected;
  if (!IsSealed) {
    put(Expected, Offset, Span(Value).take_front(Size));
    return End.Stored == Expected;
  }
  Bytes Changed = Plaintext;
  copy(Span(Value).take_front(Size), Changed.begin() + Offset);
  std::set<int64_t> Used;
  for (int64_t At = 0; At < Offset + Size; At += Granule) {
    const auto First = End.Stored.find(Distance + At);
    const std::optional<Sum> Nonce = First == End.Stored.end()
                                         ? std::nullopt
                                         : Formulas.sumBehind(First->second);
    const int64_t Number = Nonce ? Nonce->from(Sum::Counter).value_or(0) : 0;
    if (Number < 1 || Number > Spent || !Used.insert(Number).second)
      return false;
    const Span Pad = Pads.emplace_back(
        padOf(Formulas, Key, Formulas.word(*Nonce), Sum::of(Sum::Granule, At)));
    put(Expected, Distance + At, Formulas.word(*Nonce));
    put(Expected, At,
        exclusiveOr(Span(Changed).slice(At, Granule), Pad.take_front(Granule)));
  }
  return End.Stored == Expected;
}

bool Trial::keepsKey(const Path &End, ArrayRef<Bytes> Pads) {
  return all_of(Run.changesOf(End), [&](unsigned At) {
    Byte Left = End.Registers.at(At);
    // The last atom of a pad's byte is that of the last round.
    for (const Bytes &Pad : Pads)
      for (const Byte &Each : Pad)
        if (is_contained(Left.Atoms, Each.Atoms.back()))
          Left = Left ^ Each;
    return !isIn(Seal.Key, At) && Formulas.dependenceOf(Left) != Depends::OnKey;
  });
}

bool Trial::behavesAs(const Routine &Model, const Path &End) {
  const int64_t Last = Offset + Model.Size;
  auto IsInReach = [&](int64_t At) {
    return IsSealed ? At % Distance < int64_t(alignTo(Last, Granule))
                    : Offset <= At && At < Last;
  };
  const std::optional<Sum> Counter =
      Formulas.sumIn(Run.read(End, Seal.Counter));
  const int64_t Spent = Counter ? Counter->from(Sum::Counter).value_or(-1) : -1;
  if (Spent < 0 || Spent > (Model.Does == Kind::Store ? Granules : 0) ||
      !all_of(End.Loaded, IsInReach))
    return false;
  std::vector<Bytes> Pads = OldPads;
  Bytes Loaded(Span(Plaintext).slice(Offset, Model.Size));
  Loaded.resize(std::max(Model.Size, WordSize));
  const bool Moves =
      Model.Does == Kind::Store
          ? stores(End, Model.Size, Spent, Pads)
          : End.Stored.empty() &&
                Run.read(End, Seal.Value.part(0, Loaded.size())) == Loaded;
  return Moves && keepsKey(End, Pads);
}

bool Trial::behavesAs(const Routine &Model, std::set<unsigned> &Clobbers) {
  return Paths && !Run.traps() && all_of(*Paths, [&](const Path &End) {
           for (const unsigned At : Run.changesOf(End))
             Clobbers.insert(At);
           return behavesAs(Model, End);
         });
}

std::optional<Routine> recogniseAccess(FileCode &Code, Isa &Target,
                                       uint64_t Start, int64_t Distance) {
  if (!isCandidate(Code, Target, Start))
    return std::nullopt;
  Trial Aligned(Code, Target, Start, Distance, 0, Window::Unknown);
  std::deque<Trial> General;
  auto Passes = [&](const Routine &Model, std::set<unsigned> &Clobbers) {
    if (Model.IsAligned)
      return Aligned.behavesAs(Model, Clobbers);
    return all_of(seq<size_t>(2 * Granule), [&](size_t I) {
      if (I == General.size())
        General.emplace_back(Code, Target, Start, Distance, I / 2,
                             I % 2 ? Window::Outside : Window::Inside);
      return General[I].behavesAs(Model, Clobbers);
    });
  };
  for (const bool IsAligned : {false, true})
    for (const Kind Does : {Kind::Load, Kind::Store})
      for (const unsigned Size : {16, 8, 4, 2, 1}) {
        Routine Model{Does, Size, IsAligned};
        if (std::set<unsigned> Clobbers;
            (IsAligned ? Size >= Granule : Size <= Granule) &&
            Passes(Model, Clobbers)) {
          Model.Clobbers = asSlices(Clobbers);
          return Model;
        }
      }
  return std::nullopt;
}

} // namespace onsoc::verifier::seal
