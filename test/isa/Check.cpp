//===- Check.cpp - onsoc-isa-check ----------------------------------------===//
//
// Checks a lifter; checker.py drives it. Except when it explores, it reads
// samples from standard input, one to a line, and prints a tab-separated line
// for each: the sample, the lifter's mnemonic, the text, and the result.
//
//===----------------------------------------------------------------------===//

#include "test/isa/Execution.h"
#include "test/isa/Explorer.h"
#include "test/isa/SecondOpinion.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace onsoc::isatest;

namespace {

enum class Action : uint8_t { Mnemonics, Explore, Describe, Execute, Compare };
/// All but the last are in the order of Architecture.
enum class TargetName : uint8_t {
  X86_64,
  AArch64,
  Arm,
  CortexM,
  RiscV64,
  Thumb
};

cl::OptionCategory Options("Options");

cl::opt<Action> Task(cl::desc("What to do:"), cl::Required, cl::cat(Options),
                     cl::values(clEnumValN(Action::Mnemonics, "mnemonics",
                                           "List the tables' mnemonics"),
                                clEnumValN(Action::Explore, "explore",
                                           "Find a sample of every form"),
                                clEnumValN(Action::Describe, "describe",
                                           "Say what is read and written"),
                                clEnumValN(Action::Execute, "execute",
                                           "Compare with execution"),
                                clEnumValN(Action::Compare, "compare",
                                           "Compare x86 with LLVM")));
cl::opt<TargetName>
    Chosen("target", cl::desc("The lifter"), cl::Required, cl::cat(Options),
           cl::values(clEnumValN(TargetName::X86_64, "x86_64", ""),
                      clEnumValN(TargetName::AArch64, "aarch64", ""),
                      clEnumValN(TargetName::Arm, "arm", ""),
                      clEnumValN(TargetName::Thumb, "thumb", ""),
                      clEnumValN(TargetName::CortexM, "cortex-m", ""),
                      clEnumValN(TargetName::RiscV64, "riscv64", "")));
cl::opt<Sabotage>
    Fault("sabotage", cl::desc("Make the lifter wrong"), cl::cat(Options),
          cl::values(clEnumValN(Sabotage::DropInput, "drop-input", ""),
                     clEnumValN(Sabotage::DropStore, "drop-store", ""),
                     clEnumValN(Sabotage::DropWrite, "drop-write", ""),
                     clEnumValN(Sabotage::WrongLane, "wrong-lane", ""),
                     clEnumValN(Sabotage::WrongOp, "wrong-op", "")));
cl::opt<unsigned> Trials("trials", cl::desc("Variations to run of each sample"),
                         cl::init(4), cl::cat(Options));
cl::opt<uint64_t> Seed("seed", cl::desc("Of the random numbers"), cl::init(1),
                       cl::cat(Options));
cl::list<std::string> Runner(cl::Positional, cl::desc("[-- RUNNER...]"),
                             cl::cat(Options));

Subject createSubject() {
  Subject Tested(Chosen == TargetName::Thumb
                     ? Architecture::Arm
                     : static_cast<Architecture>(Chosen.getValue()),
                 Chosen == TargetName::Thumb || Chosen == TargetName::CortexM);
  Tested.Fault = Fault;
  return Tested;
}

void report(const Subject &Tested, const Sample &Given, const Twine &Result) {
  outs() << Given.text() << '\t' << Tested.lift(Given).Mnemonic << '\t'
         << Tested.print(Given) << '\t' << Result << '\n';
}

void forEachSample(const Subject &Tested,
                   function_ref<void(const Sample &)> Visit) {
  auto Input = MemoryBuffer::getSTDIN();
  if (!Input)
    reportFatalUsageError("cannot read the samples");
  for (line_iterator Line(**Input); !Line.is_at_end(); ++Line) {
    std::optional<Sample> Given = Tested.parse(Line->split('\t').first);
    if (!Given)
      reportFatalUsageError("not a sample: " + *Line);
    if (unsigned Size = Tested.lift(*Given).Size)
      Given->Code.resize(Size);
    Visit(*Given);
  }
}

std::string describe(const Subject &Tested, const Sample &Given) {
  Instruction Lifted = Tested.lift(Given);
  if (Lifted.Is != Instruction::Status::Lifted)
    return Lifted.Is == Instruction::Status::Unsupported ? "unsupported"
                                                         : "undecodable";
  const Abi &Target = Tested.Lifter->abi();
  Footprint Uses(Target, Lifted);
  std::string Read = "reads", Written = "writes";
  for (auto [Bytes, Is] : Target.Registers) {
    if (Uses.reads(Bytes))
      Read += " " + Tested.Lifter->registerName(Bytes);
    if (Uses.writes(Bytes))
      Written += " " + Tested.Lifter->registerName(Bytes);
  }
  return Read + (Uses.Loads ? " memory; " : "; ") + Written +
         (Uses.Stores ? " memory" : "");
}

/// Reports the most telling outcome among variations of a sample.
void execute(const Subject &Tested, Processor &Cpu, const Sample &Original,
             Random &Rng) {
  using Result = Trial::Result;
  constexpr unsigned Patience = 24;
  Trial Best;
  Sample Shown = Original, Given = Original;
  for (unsigned Try = 0, Ran = 0; Ran < Trials && Try < Trials + Patience;
       ++Try) {
    if (Try != 0)
      Given = vary(Tested, Given, Rng);
    Trial Outcome = runTrial(Tested, Cpu, Given, Rng);
    Ran += Outcome.Is == Result::Agreed;
    if (Outcome.Is > Best.Is) {
      Best = Outcome;
      Shown = Given;
    }
    // On Arm it may just be this sample's should-be-zero bits that are illegal.
    if (Best.Is == Result::Disagreed ||
        (Best.Is == Result::Illegal && Tested.Arch == Architecture::X86_64))
      break;
  }
  const char *Names[] = {"not run", "faulted", "illegal", "agreed", "wrong: "};
  report(Tested, Shown, Names[static_cast<int>(Best.Is)] + Best.Complaint);
}

} // namespace

int main(int Count, char **Arguments) {
  InitLLVM Init(Count, Arguments);
  cl::HideUnrelatedOptions(Options);
  cl::ParseCommandLineOptions(Count, Arguments,
                              "Checks an instruction lifter\n");
  Subject Tested = createSubject();
  Random Rng(Seed);

  switch (Task) {
  case Action::Mnemonics:
    for (StringRef Name : Tested.Lifter->mnemonics())
      outs() << Name << '\n';
    break;
  case Action::Explore:
    for (const auto &[Form, Found] : explore(Tested, Rng))
      report(Tested, Found, Form);
    break;
  case Action::Describe:
    forEachSample(Tested, [&](const Sample &Given) {
      report(Tested, Given, describe(Tested, Given));
    });
    break;
  case Action::Execute: {
    Processor Cpu(Tested, Runner);
    forEachSample(
        Tested, [&](const Sample &Given) { execute(Tested, Cpu, Given, Rng); });
    break;
  }
  case Action::Compare: {
    SecondOpinion Llvm(Tested);
    forEachSample(Tested, [&](const Sample &Given) {
      Sample Tried = Given;
      std::string Complaint = Llvm.check(Tried);
      for (unsigned Try = 1; Try < Trials && Complaint.empty(); ++Try) {
        Tried = vary(Tested, Tried, Rng);
        Complaint = Llvm.check(Tried);
      }
      report(Tested, Tried,
             Complaint.empty() ? "agreed" : "wrong: " + Complaint);
    });
    break;
  }
  }
  return 0;
}
