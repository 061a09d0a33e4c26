//===- SecondOpinion.cpp - Holding x86 effects to LLVM's tables -----------===//

#include "test/isa/SecondOpinion.h"
#include "test/isa/Interpreter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace onsoc::isatest {

static const Target &findTarget(const Triple &Name) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86Disassembler();
  std::string Error;
  const Target *Found = TargetRegistry::lookupTarget(Name, Error);
  if (!Found)
    reportFatalUsageError(Twine(Error));
  return *Found;
}

struct SecondOpinion::Tables {
  Triple Name{"x86_64-linux-gnu"};
  const Target &X86 = findTarget(Name);
  std::unique_ptr<MCRegisterInfo> Registers{X86.createMCRegInfo(Name)};
  std::unique_ptr<MCAsmInfo> Syntax{
      X86.createMCAsmInfo(*Registers, Name, MCTargetOptions())};
  std::unique_ptr<MCSubtargetInfo> Subtarget{
      X86.createMCSubtargetInfo(Name, "", "")};
  std::unique_ptr<MCInstrInfo> Instructions{X86.createMCInstrInfo()};
  MCContext Context{Name, Syntax.get(), Registers.get(), Subtarget.get()};
  std::unique_ptr<MCDisassembler> Disassembler{
      X86.createMCDisassembler(*Subtarget, Context)};
  std::unique_ptr<MCInstPrinter> Printer{X86.createMCInstPrinter(
      Name, /*Intel*/ 1, *Syntax, *Instructions, *Registers)};
};

SecondOpinion::SecondOpinion(const Subject &Tested)
    : Tested(Tested), Llvm(std::make_unique<Tables>()) {}
SecondOpinion::~SecondOpinion() = default;

static const Effect *firstAccess(const Instruction &Lifted) {
  const auto *Access = find_if(Lifted.Effects, [](const Effect &E) {
    return E.Does == Op::Load || E.Does == Op::Store;
  });
  return Access == Lifted.Effects.end() ? nullptr : Access;
}

/// Text is in Intel's syntax, which names the size of a memory operand.
static bool sameAccessSize(StringRef Text, const Instruction &Lifted) {
  const Effect *Access = firstAccess(Lifted);
  if (!Access || !Text.contains(" ptr ") || Text.contains("gather") ||
      Text.contains("scatter"))
    return true;
  const StringRef Names[] = {"byte",    "word",    "dword",  "qword",
                             "xmmword", "ymmword", "zmmword"};
  StringRef Before = Text.split(" ptr ").first;
  StringRef Name = Before.substr(Before.find_last_of(" \t") + 1);
  unsigned Size =
      Access->Does == Op::Load ? Access->Dst.Size : Access->B.Bytes.Size;
  return Size == 1U << (find(Names, Name) - Names);
}

/// EVEX scales a short displacement by a size that depends on the instruction.
static bool sameDisplacement(const MCInst &Inst, const MCInstrDesc &Described,
                             const Instruction &Lifted) {
  const auto *Memory =
      find_if(Described.operands(), [](const MCOperandInfo &Info) {
        return Info.OperandType == MCOI::OPERAND_MEMORY;
      });
  const Effect *Access = firstAccess(Lifted);
  if (Memory == Described.operands().end() || !Access ||
      !Access->A.isRegister())
    return true;
  // Base, scale, index, displacement, segment.
  unsigned Base = Memory - Described.operands().begin();
  return !Inst.getOperand(Base).getReg() ||
         Inst.getOperand(Base + 3).getImm() == Access->Displacement;
}

/// The register and the number of each element of `zmm1[0,1],zero,zmm2[7]`.
/// Empty if List is anything else.
static std::vector<std::pair<Slice, unsigned>> readShuffle(const Isa &Lifter,
                                                           StringRef List) {
  std::vector<std::pair<Slice, unsigned>> Elements;
  Slice Source;
  for (StringRef Item : split(List, ',')) {
    if (Item == "zero") {
      Elements.emplace_back();
      continue;
    }
    if (auto [Name, Rest] = Item.split('['); !Rest.empty()) {
      Source = Lifter.findRegister(Name).value_or(Slice());
      Item = Rest;
    }
    unsigned Index = 0;
    if (Source.empty() || Item.rtrim(']').getAsInteger(10, Index))
      return {};
    Elements.emplace_back(Source, Index);
  }
  return Elements;
}

/// LLVM spells out a shuffle between registers: `zmm0 = zmm1[0,1],zmm2[7]`.
static bool sameShuffle(const Subject &Tested, const Instruction &Lifted,
                        StringRef Comment) {
  auto [Name, List] = Comment.split('\n').first.split(" = ");
  std::optional<Slice> Dst = Tested.Lifter->findRegister(Name);
  auto Elements = readShuffle(*Tested.Lifter, List);
  if (!Dst || Elements.empty())
    return true;

  const Abi &Target = Tested.Lifter->abi();
  Random Rng(Lifted.Size);
  State Before;
  Before.Bytes.resize(Target.Temporaries.end() + WindowSize);
  for (Byte &Each : Before.Bytes)
    Each.Value = Rng();
  State After = predict(Target, Lifted, Before).After;
  unsigned Lane = Dst->Size / Elements.size();
  for (unsigned I = 0; I < Dst->Size; ++I) {
    auto [Source, Index] = Elements[I / Lane];
    Byte Expected = Source.empty()
                        ? Byte()
                        : Before.Bytes[Source.Offset + Index * Lane + I % Lane];
    Byte Actual = After.Bytes[Dst->Offset + I];
    if (!Actual.Known || Actual.Value != Expected.Value)
      return false;
  }
  return true;
}

/// Such a register may cancel out, or be moved to where it is.
static bool namesARegisterTwice(const MCInst &Inst,
                                const MCInstrDesc &Described,
                                const MCRegisterInfo &Registers) {
  SmallVector<MCRegister> Named;
  for (auto [I, Operand] : enumerate(Inst)) {
    if (!Operand.isReg() || !Operand.getReg() ||
        Described.getOperandConstraint(I, MCOI::TIED_TO) >= 0)
      continue;
    for (MCRegister Earlier : Named)
      if (Registers.regsOverlap(Earlier, Operand.getReg()))
        return true;
    Named.push_back(Operand.getReg());
  }
  return false;
}

std::string SecondOpinion::check(const Sample &Given) const {
  Instruction Lifted = Tested.lift(Given);
  MCInst Inst;
  uint64_t Size = 0;
  // What LLVM cannot decode is no instruction, and traps.
  if (Llvm->Disassembler->getInstruction(Inst, Size, Given.Code, CodeAddress,
                                         nulls()) != MCDisassembler::Success)
    return {};
  if (Size != Lifted.Size)
    return "has another length";

  const MCInstrDesc &Described = Llvm->Instructions->get(Inst.getOpcode());
  Footprint Uses(Tested.Lifter->abi(), Lifted);
  if (Described.mayStore() && !Uses.Stores)
    return "may store";
  if (Described.mayLoad() && !Uses.Loads && !Uses.Stores)
    return "may load";
  if (!sameDisplacement(Inst, Described, Lifted))
    return "has another displacement";
  std::string Text, Comment;
  raw_string_ostream Stream(Text), Comments(Comment);
  Llvm->Printer->setCommentStream(Comments);
  Llvm->Printer->printInst(&Inst, CodeAddress, "", *Llvm->Subtarget, Stream);
  if (!sameAccessSize(Text, Lifted))
    return "accesses another number of bytes";

  // LLVM forgets that palignr shifts in zeros.
  bool ShiftsInZeros =
      Lifted.Mnemonic.ends_with("palignr") && Given.Code.back() > 16;
  if (!ShiftsInZeros && !sameShuffle(Tested, Lifted, Comment))
    return "is another shuffle: " + StringRef(Comment).trim().str();

  if (namesARegisterTwice(Inst, Described, *Llvm->Registers))
    return {};
  // An immediate may leave an input unused, but not whatever its value.
  if (Inst.size() != 0 && std::prev(Inst.end())->isImm()) {
    Sample Other = Given;
    for (uint8_t Immediate : {0x00, 0x01, 0x12, 0x96}) {
      Other.Code.back() = Immediate;
      Uses.Reads |= Footprint(Tested.Lifter->abi(), Tested.lift(Other)).Reads;
    }
  }

  for (auto [I, Operand] : enumerate(Inst)) {
    if (!Operand.isReg() || !Operand.getReg())
      continue;
    std::string Name =
        StringRef(Llvm->Registers->getName(Operand.getReg())).lower();
    std::optional<Slice> Bytes = Tested.Lifter->findRegister(Name);
    bool IsOutput = I < Described.getNumDefs();
    if (Bytes && !(IsOutput ? Uses.writes(*Bytes) : Uses.reads(*Bytes)))
      return (IsOutput ? "writes " : "reads ") + Name;
  }
  return {};
}

} // namespace onsoc::isatest
