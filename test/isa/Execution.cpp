//===- Execution.cpp - Holding effects to what a processor does -----------===//

#include "test/isa/Execution.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace onsoc::isatest {
namespace {

/// Where in the window the first access is aimed.
constexpr unsigned Aim = 128;

class Experiment {
public:
  Experiment(const Subject &Tested, Processor &Cpu, const Sample &Given,
             Random &Rng)
      : Tested(Tested), Target(Tested.Lifter->abi()), Cpu(Cpu), Given(Given),
        Rng(Rng), Lifted(Tested.lift(Given)), Uses(Target, Lifted),
        Valid(Cpu.validBits()) {}

  Trial run();

private:
  bool isRunnable() const;
  uint64_t randomWord(bool Small);
  State randomState(bool Small);
  bool aimAccesses(State &Start);
  bool aimJump(State &Start);
  bool isSafe(const Prediction &Expected) const;
  State withFlips(State Start, bool FlipInputs);
  std::string compare(const Prediction &Expected, const State &First,
                      const State &Second) const;
  std::string nameOf(unsigned Index) const;

  const Subject &Tested;
  const Abi &Target;
  Processor &Cpu;
  const Sample &Given;
  Random &Rng;
  Instruction Lifted;
  Footprint Uses;
  const std::vector<uint8_t> &Valid;
};

bool Experiment::isRunnable() const {
  for (const Effect &E : Lifted.Effects)
    if (E.Does == Op::SystemCall || E.Does == Op::Breakpoint ||
        E.Does == Op::Trap || E.Does == Op::MaskInterrupts ||
        E.Does == Op::UnmaskInterrupts)
      return false;
  // The runner can neither set nor see these.
  return none_of(Target.Registers, [&](const Register &Whole) {
    unsigned First = Whole.Bytes.Offset;
    return Whole.Is >= Register::Class::Debug &&
           (Uses.Reads[First] || Uses.Writes[First]);
  });
}

/// Uniform values would hardly ever be equal, zero, or fit to shift by.
uint64_t Experiment::randomWord(bool Small) {
  uint64_t Bits = Rng();
  if (Small)
    return Bits % 8;
  switch (Rng() % 8) {
  case 0:
    return Bits % 3 - 1;
  case 1:
    return Bits % 70;
  case 2:
    return Bits & Rng() & Rng();
  default:
    return Bits;
  }
}

State Experiment::randomState(bool Small) {
  State Start;
  Start.Bytes.resize(Valid.size());
  Start.WindowAddress = RegionStart + PageSize;
  Start.Pc = {CodeAddress | Tested.Thumb};
  uint64_t Bits = 0;
  for (unsigned I = 0; I < Valid.size(); ++I, Bits >>= 8) {
    if (!Valid[I])
      continue;
    if ((I & (Target.PointerSize - 1)) == 0)
      Bits = randomWord(Small);
    // Sticky flags must often start clear, to show a change.
    bool IsFlag = Valid[I] != 0xff,
         IsClear = Valid[I] > 1 && IsFlag && Rng() % 2;
    Start.Bytes[I].Value = IsClear ? 0 : (IsFlag ? Rng() : Bits) & Valid[I];
  }
  return Start;
}

/// Moves the accesses into the window, or else the window to the accesses.
bool Experiment::aimAccesses(State &Start) {
  Prediction Expected = predict(Target, Lifted, Start);
  if (Expected.StaysInWindow)
    return true;
  uint64_t Address = Expected.FirstAddress.value_or(0);
  uint64_t Wanted = Start.WindowAddress + Aim;

  State Together = Start;
  for (const Register &Whole : Target.Registers) {
    if (Whole.Is != Register::Class::General || !Uses.Reads[Whole.Bytes.Offset])
      continue;
    State Moved = Start;
    Moved.write(Whole.Bytes,
                {Start.read(Whole.Bytes).Value + Wanted - Address});
    if (predict(Target, Lifted, Moved).StaysInWindow) {
      Start = std::move(Moved);
      return true;
    }
    // An instruction with two addresses needs both of their bases moved.
    if (Rng() % 4 != 0)
      Together.write(Whole.Bytes, {Wanted + Rng() % 32 * 8});
  }

  if (predict(Target, Lifted, Together).StaysInWindow) {
    Start = std::move(Together);
    return true;
  }
  Start.WindowAddress = Address - Aim;
  return Start.WindowAddress - RegionStart <= RegionSize - WindowSize &&
         CodeAddress + 32 - Start.WindowAddress >= WindowSize + 32 &&
         predict(Target, Lifted, Start).StaysInWindow;
}

/// Whether the runner regains control, and at the address that was jumped to.
bool Experiment::isSafe(const Prediction &Expected) const {
  Word Pc = Expected.After.Pc;
  if (!Expected.StaysInWindow || !Pc.Known)
    return false;
  if (Pc.Value == (CodeAddress | Tested.Thumb) + Lifted.Size)
    return true;
  bool Aligned = Tested.Arch == Architecture::X86_64 || Pc.Value % 4 == 0 ||
                 (Tested.isArm() && Pc.Value % 2 == 1);
  if (Tested.Arch == Architecture::CortexM)
    Aligned = Pc.Value % 2 == 1;
  return Aligned && Pc.Value - CodePage >= PageSize &&
         Pc.Value - RegionStart / 2 < RegionStart;
}

/// Puts an address that is safe to jump to wherever the target may come from.
bool Experiment::aimJump(State &Start) {
  if (isSafe(predict(Target, Lifted, Start)))
    return true;
  uint64_t Landing =
      RegionStart + Rng() % 0x1000 * 4 +
      (Tested.Arch == Architecture::Arm ? Rng() % 2 : Tested.Thumb);
  for (unsigned I = 0; I < WindowSize; ++I)
    Start.window()[I].Value = Landing >> 8 * (I % Target.PointerSize);
  for (const Register &Whole : Target.Registers) {
    if (Whole.Is != Register::Class::General || !Uses.Reads[Whole.Bytes.Offset])
      continue;
    if (isSafe(predict(Target, Lifted, Start)))
      return true;
    if (Rng() % 2)
      Start.write(Whole.Bytes, {Landing});
  }
  return isSafe(predict(Target, Lifted, Start));
}

/// Flips all that the effects never read, and perhaps some of what they do.
State Experiment::withFlips(State Start, bool FlipInputs) {
  unsigned RunLength = 1U << Rng() % 5, Sparseness = 2U << Rng() % 3;
  bool InRun = false;
  uint64_t Noise = 0;
  for (unsigned I = 0; I < Valid.size(); ++I, Noise >>= 8) {
    if (!Valid[I])
      continue;
    if (Noise == 0)
      Noise = Rng();
    bool IsInput = I < Uses.Reads.size() ? Uses.Reads[I] : Uses.Loads;
    if (IsInput && (I % RunLength == 0 || Valid[I] != 0xff))
      InRun = FlipInputs && Rng() % Sparseness == 0;
    if (!IsInput || InRun) {
      Start.Bytes[I].Value ^= Noise & Valid[I] ? Noise & Valid[I] : 1;
      Start.Bytes[I].Flipped = true;
    }
  }
  return Start;
}

std::string Experiment::nameOf(unsigned Index) const {
  if (Index >= Uses.Reads.size())
    return "memory byte " + itostr(Index - Uses.Reads.size() - Aim);
  for (const Register &Whole : Target.Registers)
    if (Whole.Bytes.overlaps({static_cast<uint16_t>(Index), 1}))
      return Tested.Lifter->registerName(Whole.Bytes) + " byte " +
             utostr(Index - Whole.Bytes.Offset);
  llvm_unreachable("only registers have valid bits");
}

/// Expected is the prediction for the run that gave Second.
std::string Experiment::compare(const Prediction &Expected, const State &First,
                                const State &Second) const {
  if (Expected.After.Pc.Value != Second.Pc.Value)
    return "went to " + utohexstr(Second.Pc.Value) + ", not " +
           utohexstr(Expected.After.Pc.Value);
  for (unsigned I = 0; I < Valid.size(); ++I) {
    Byte Promised = Expected.After.Bytes[I];
    uint8_t Actual = Second.Bytes[I].Value;
    if (!Valid[I])
      continue;
    if (Promised.Known && Promised.Value != Actual)
      return nameOf(I) + " is " + toHex(Actual) + ", not " +
             toHex(Promised.Value);
    if (!Promised.Flipped && First.Bytes[I].Value != Actual)
      return nameOf(I) + " depends on an input that it should not";
  }
  return {};
}

Trial Experiment::run() {
  if (Lifted.Is != Instruction::Status::Lifted || !isRunnable())
    return {};
  State Start;
  bool Ready = false;
  for (unsigned Try = 0; Try < 8 && !Ready; ++Try) {
    Start = randomState(/*Small=*/Try > 0 || Rng() % 8 == 0);
    Ready = aimAccesses(Start) && aimJump(Start);
  }
  if (!Ready)
    return {};

  State First = Start;
  switch (Cpu.run(Given, First)) {
  case Machine::Outcome::Ran:
    break;
  case Machine::Outcome::Illegal:
    return {Trial::Result::Illegal};
  case Machine::Outcome::PageFault:
    return {Trial::Result::Disagreed, "accesses memory elsewhere"};
  case Machine::Outcome::OtherFault:
    return {Trial::Result::Faulted};
  }
  std::string Complaint = compare(predict(Target, Lifted, Start), First, First);

  for (unsigned Round = 0; Round < 3 && Complaint.empty(); ++Round) {
    State Second = withFlips(Start, /*FlipInputs=*/Round > 0);
    Prediction Expected = predict(Target, Lifted, Second);
    if (!Expected.Diverges && isSafe(Expected) &&
        Cpu.run(Given, Second) == Machine::Outcome::Ran)
      Complaint = compare(Expected, First, Second);
  }
  return {Complaint.empty() ? Trial::Result::Agreed : Trial::Result::Disagreed,
          Complaint};
}

} // namespace

Trial runTrial(const Subject &Tested, Processor &Cpu, const Sample &Given,
               Random &Rng) {
  return Experiment(Tested, Cpu, Given, Rng).run();
}

} // namespace onsoc::isatest
