//===- Epilogue.cpp - Tells a restore from any other load -----------------===//

#include "verifier/analysis/code/Epilogue.h"

using namespace llvm;

namespace onsoc::verifier {

/// No epilogue is longer.
static constexpr unsigned MaxSteps = 96;

namespace {

/// Follows the bytes that hold the loaded value along every path.
class RestoreScan {
public:
  using Holders = SmallVector<Slice, 4>;

  RestoreScan(FileCode &Code, Isa &Target, uint64_t Start, Slice Home)
      : Code(Code), Target(Target), Convention(Target.abi()), Start(Start),
        Home(Home) {}

  /// Holding is a predicate that is known to be true.
  bool follow(const Step &Here, ArrayRef<Effect> Effects, Holders Held,
              Condition Holding);

private:
  bool goTo(Position Next, const Holders &Held, Condition Holding);
  bool isKept(Slice Bytes) const;
  bool leaves(uint64_t Address) const;

  FileCode &Code;
  Isa &Target;
  const Abi &Convention;
  uint64_t Start;
  Slice Home;
  unsigned Steps = 0;
};

} // namespace

bool RestoreScan::isKept(Slice Bytes) const {
  return Bytes.overlaps(Convention.Temporaries) || Bytes.overlaps(Home);
}

bool RestoreScan::leaves(uint64_t Address) const {
  const Symbol *Callee = Code.Subject.symbolAt(Address);
  return Code.leavesFunction(Start, Address) ||
         (Callee && Callee->IsFunction &&
          Callee->Address == Code.Subject.withoutThumbBit(Address));
}

bool RestoreScan::goTo(Position Next, const Holders &Held, Condition Holding) {
  const Step &Here = Code.decode(Next, Target);
  return ++Steps <= MaxSteps && Here.isUnderstood() &&
         follow(Here, Here.Lifted.Effects, Held, Holding);
}

bool RestoreScan::follow(const Step &Here, ArrayRef<Effect> Effects,
                         Holders Held, Condition Holding) {
  const bool IsTaken = Here.Lifted.Predicate == Holding;
  auto Reads = [&](const Operand &From) {
    return any_of(Held, [&](Slice Each) { return Each.overlaps(From.Bytes); });
  };
  for (const Effect &Each : Effects) {
    if (Each.Does == Op::Call)
      return false;
    if (Each.Dst.overlaps(Convention.Flags))
      Holding = Condition::Always;
    if (Each.Does == Op::Return ||
        !(Reads(Each.A) || Reads(Each.B) || Reads(Each.C)))
      continue;
    if ((Each.Does != Op::Copy && Each.Does != Op::ZeroExtend &&
         Each.Does != Op::Authenticate) ||
        !isKept(Each.Dst))
      return false;
    Held.push_back(Each.Dst);
  }
  erase_if(Held,
           [&](Slice Each) { return Each.overlaps(Convention.Temporaries); });

  if (Here.endsWith(Op::Jump)) {
    const Operand &To = Here.last()->A;
    if (To.Is != Operand::Kind::Address ||
        (!leaves(To.Value) && !goTo(Code.positionOf(To.Value), Held, Holding)))
      return false;
  }
  if (IsTaken && endsBlock(Here) && !Here.last()->B)
    return true;
  const std::optional<Position> Next = Code.after(Here);
  return !Next || goTo(*Next, Held, Holding);
}

bool isRestore(FileCode &Code, Isa &Target, uint64_t Start, const Step &Here,
               const Effect &Load, Slice Home) {
  const ArrayRef<Effect> Effects = Here.Lifted.Effects;
  // A copy of the destination to itself checks that it is a kept register.
  SmallVector<Effect> Rest = {{Op::Copy, Load.Dst, Load.Dst, {}, {}}};
  append_range(Rest, Effects.drop_front(&Load - Effects.data() + 1));
  return RestoreScan(Code, Target, Start, Home)
      .follow(Here, Rest, {Load.Dst}, Here.Lifted.Predicate);
}

} // namespace onsoc::verifier
