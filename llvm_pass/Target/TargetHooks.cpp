//===- TargetHooks.cpp - What the targets have in common ------------------===//

#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"
#include <map>

using namespace llvm;
using namespace onsoc;

std::unique_ptr<TargetHooks> TargetHooks::create(const Function &F,
                                                 const TargetMachine &TM) {
  const Triple &T = TM.getTargetTriple();
  if (!T.isOSBinFormatELF() || T.isX32() ||
      T.getEnvironment() == Triple::GNUILP32)
    return nullptr;
  const TargetSubtargetInfo &STI = *TM.getSubtargetImpl(F);
  switch (T.getArch()) {
  case Triple::x86_64:
    return createX86Target(F, STI);
  case Triple::aarch64:
    return createAArch64Target(F, STI);
  case Triple::arm:
  case Triple::thumb:
    return STI.checkFeatures("+v7,+aclass") ? createArmTarget(F, STI) : nullptr;
  default:
    return nullptr;
  }
}

TargetHooks::TargetHooks(const Function &F,
                         const TargetSubtargetInfo &Subtarget)
    : Subtarget(Subtarget),
      MayAddVectorCode(!F.hasFnAttribute(Attribute::NoImplicitFloat) &&
                       !F.getFnAttribute("use-soft-float").getValueAsBool()) {}

struct TargetHooks::Names {
  StringMap<unsigned> Opcodes, Registers, Classes;
};

const TargetHooks::Names &TargetHooks::names() const {
  static std::map<Triple::ArchType, Names> ByArchitecture;
  auto [Entry, IsNew] =
      ByArchitecture.try_emplace(Subtarget.getTargetTriple().getArch());
  Names &N = Entry->second;
  if (!IsNew)
    return N;
  const TargetInstrInfo &TII = *Subtarget.getInstrInfo();
  const TargetRegisterInfo &TRI = *Subtarget.getRegisterInfo();
  N.Opcodes = StringMap<unsigned>(TII.getNumOpcodes());
  for (unsigned Opcode : seq(TII.getNumOpcodes()))
    N.Opcodes[TII.getName(Opcode)] = Opcode;
  for (unsigned R : seq(1U, TRI.getNumRegs()))
    N.Registers[TRI.getName(R)] = R;
  for (const TargetRegisterClass *Class : TRI.regclasses())
    N.Classes[TRI.getRegClassName(Class)] = Class->getID();
  return N;
}

static unsigned lookUp(const StringMap<unsigned> &Table, const Twine &Name) {
  SmallString<32> Buffer;
  auto Found = Table.find(Name.toStringRef(Buffer));
  if (Found == Table.end())
    reportFatalUsageError("onsoc: this build of LLVM has no '" + Name + "'");
  return Found->second;
}

MCRegister TargetHooks::reg(const Twine &Name) const {
  return lookUp(names().Registers, StringRef(Name.str()).upper());
}

unsigned TargetHooks::opcode(const Twine &Name) const {
  return lookUp(names().Opcodes, Name);
}

bool TargetHooks::isInClass(MCRegister R, StringRef Class) const {
  return Subtarget.getRegisterInfo()
      ->getRegClass(lookUp(names().Classes, Class))
      ->contains(R);
}

bool TargetHooks::has(StringRef Feature) const {
  return Subtarget.checkFeatures(("+" + Feature).str());
}

unsigned TargetHooks::numberOf(MCRegister R) const {
  return Subtarget.getRegisterInfo()->getEncodingValue(R);
}

void TargetHooks::appendRegisters(SmallVectorImpl<MCRegister> &List,
                                  StringRef Prefix, unsigned First,
                                  unsigned Last) const {
  for (unsigned Number : seq_inclusive(First, Last))
    List.push_back(reg(Prefix + Twine(Number)));
}

unsigned TargetHooks::vectorBytes() const {
  const SmallVector<ParkingArea, 2> Areas = parkingAreas();
  return Areas.empty()
             ? 0
             : Areas.back().Registers.size() * Areas.back().RegisterBytes;
}

bool TargetHooks::isWriteBack(const MachineOperand &Def) const {
  const MachineInstr &MI = *Def.getParent();
  if (!MI.mayLoadOrStore() || MI.isInlineAsm() || !Def.isTied())
    return false;
  // The only other tied results of Arm's loads are vectors, loaded by lane.
  const TargetRegisterInfo &TRI = *Subtarget.getRegisterInfo();
  const TargetRegisterClass *Class = MI.getRegClassConstraint(
      Def.getOperandNo(), Subtarget.getInstrInfo(), &TRI);
  return Class && StringRef(TRI.getRegClassName(Class)).contains("GPR");
}

MachineInstrBuilder TargetHooks::emit(InsertionPoint At,
                                      const Twine &Opcode) const {
  return BuildMI(At.Block, At.Before, At.Before->getDebugLoc(),
                 Subtarget.getInstrInfo()->get(opcode(Opcode)));
}

MachineInstrBuilder TargetHooks::emit(InsertionPoint At, const Twine &Opcode,
                                      MCRegister Destination) const {
  return emit(At, Opcode).addDef(Destination);
}
