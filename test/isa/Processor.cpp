//===- Processor.cpp - A real or emulated processor -----------------------===//

#include "test/isa/Processor.h"
#include "llvm/ADT/Twine.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/ErrorHandling.h"
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace onsoc::isatest {
namespace {

struct StatusField {
  const char *Name;
  unsigned Word;
  uint32_t Mask;
};

const StatusField X86Status[] = {
    {"cf", 0, 0x1},      {"pf", 0, 0x4},
    {"af", 0, 0x10},     {"zf", 0, 0x40},
    {"sf", 0, 0x80},     {"of", 0, 0x800},
    {"mxcsr", 1, 0x3f},  {"mxcsr.control", 1, 0xe040},
    {"fpcw", 2, 0x0c00}, {"fpsw", 3, 0x451f}};
const StatusField AArch64Status[] = {
    {"nzcv.n", 0, 1U << 31}, {"nzcv.z", 0, 1U << 30}, {"nzcv.c", 0, 1U << 29},
    {"nzcv.v", 0, 1U << 28}, {"fpsr", 1, 0x0800009f}, {"fpcr", 2, 0x07c00000}};
const StatusField ArmStatus[] = {
    {"apsr.n", 0, 1U << 31},         {"apsr.z", 0, 1U << 30},
    {"apsr.c", 0, 1U << 29},         {"apsr.v", 0, 1U << 28},
    {"apsr.q", 0, 1U << 27},         {"apsr.ge", 0, 0xf0000},
    {"fpscr.status", 1, 0x0800009f}, {"fpscr.control", 1, 0x07c00000},
    {"fpscr.nzcv", 1, 0xf0000000}};
const StatusField RiscVStatus[] = {{"fflags", 1, 0x1f}, {"frm", 1, 0x60}};

/// Calls Visit with each bit of Mask, and how many came before it.
template <typename Visitor> void forEachBit(uint32_t Mask, Visitor Visit) {
  for (unsigned I = 0; Mask; Mask &= Mask - 1)
    Visit(Mask & -Mask, I++);
}

void check(bool Succeeded, const char *What) {
  if (!Succeeded)
    reportFatalUsageError(Twine("the runner ") + What);
}

} // namespace

Processor::Processor(const Subject &Tested, ArrayRef<std::string> Command)
    : Tested(Tested) {
  start(Command);
  Machine Probe = blank({{}, Tested.Thumb});
  exchange(Probe);
  describe(Probe);
}

Processor::~Processor() {
  close(ToChild);
  close(FromChild);
  waitpid(Child, nullptr, 0);
}

void Processor::start(ArrayRef<std::string> Command) {
  std::vector<char *> Arguments;
  for (const std::string &Argument : Command)
    Arguments.push_back(const_cast<char *>(Argument.c_str()));
  Arguments.push_back(nullptr);

  int Down[2] = {}, Up[2] = {};
  check(pipe2(Down, O_CLOEXEC) == 0 && pipe2(Up, O_CLOEXEC) == 0,
        "has no pipe");
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  posix_spawn_file_actions_adddup2(&Actions, Down[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&Actions, Up[1], STDOUT_FILENO);
  check(!Command.empty() &&
            posix_spawnp(&Child, Arguments[0], &Actions, nullptr,
                         Arguments.data(), environ) == 0,
        "did not start");
  posix_spawn_file_actions_destroy(&Actions);
  close(Down[0]);
  close(Up[1]);
  ToChild = Down[1];
  FromChild = Up[0];
}

void Processor::describe(const Machine &Probed) {
  const Isa &Lifter = *Tested.Lifter;
  size_t General = 0, Vectors = 0;
  for (const Register &Whole : Lifter.abi().Registers) {
    if (Whole.Is == Register::Class::General)
      Registers.push_back(
          {Whole.Bytes, offsetof(Machine, General) + 8 * General++});
    else if (Whole.Bytes.Size >= Probed.VectorSize &&
             Whole.Is == Register::Class::Vector &&
             Vectors < Probed.VectorCount)
      Registers.push_back({Whole.Bytes.part(0, Probed.VectorSize),
                           offsetof(Machine, Vectors) + 64 * Vectors++});
  }
  for (size_t I = 0; I < 8 && Tested.Arch == Architecture::X86_64; ++I) {
    Registers.push_back({*Lifter.findRegister("mm" + std::to_string(I)),
                         offsetof(Machine, Mmx) + 8 * I});
    if (Probed.VectorSize == 64)
      Registers.push_back({*Lifter.findRegister("k" + std::to_string(I)),
                           offsetof(Machine, Masks) + 8 * I});
  }

  ArrayRef<StatusField> Fields =
      Tested.Arch == Architecture::X86_64    ? ArrayRef(X86Status)
      : Tested.Arch == Architecture::AArch64 ? ArrayRef(AArch64Status)
      : Tested.isArm()                       ? ArrayRef(ArmStatus)
                                             : ArrayRef(RiscVStatus);
  // Only vector instructions set FPSCR's QC.
  const uint32_t Lacking = Tested.Arch == Architecture::CortexM ? 1U << 27 : 0;
  for (auto [Name, Word, Mask] : Fields)
    Flags.push_back(
        {*Lifter.findRegister(Name), Word, Word == 1 ? Mask & ~Lacking : Mask});

  ValidBits.resize(Lifter.abi().Temporaries.end());
  ValidBits.insert(ValidBits.end(), WindowSize, 0xff);
  for (const Placed &Register : Registers)
    std::fill_n(&ValidBits[Register.Bytes.Offset], Register.Bytes.Size, 0xff);
  for (const Packed &Flag : Flags)
    ValidBits[Flag.Bytes.Offset] = (1U << popcount(Flag.Mask)) - 1;
}

/// A machine in user mode, with floating-point exceptions masked.
Machine Processor::blank(const Sample &Given) const {
  Machine M = {};
  M.Pc = CodeAddress | (Given.Mode & 1);
  M.WindowAddress = RegionStart;
  M.CodeSize = Given.Code.size();
  std::copy(Given.Code.begin(), Given.Code.end(), M.Code);
  if (Tested.Arch == Architecture::X86_64) {
    M.Status[0] = 0x202;
    M.Status[1] = 0x1f80;
    M.Status[2] = 0x037f;
  } else if (Tested.isArm()) {
    unsigned ItState = Given.Mode >> 8;
    M.Status[0] = 0x10 | (ItState & 3) << 25 | (ItState >> 2) << 10;
  }
  return M;
}

void Processor::exchange(Machine &M) const {
  check(write(ToChild, &M, sizeof M) == sizeof M, "stopped reading");
  for (size_t Done = 0; Done < sizeof M;) {
    ssize_t Got =
        read(FromChild, reinterpret_cast<char *>(&M) + Done, sizeof M - Done);
    check(Got > 0, "died");
    Done += Got;
  }
}

Machine::Outcome Processor::run(const Sample &Given, State &Current) {
  Machine M = blank(Given);
  auto *Raw = reinterpret_cast<uint8_t *>(&M);
  Byte *Ours = Current.Bytes.data(), *Window = Current.window();
  M.WindowAddress = Current.WindowAddress;
  for (auto [Bytes, Offset] : Registers)
    for (unsigned I = 0; I < Bytes.Size; ++I)
      Raw[Offset + I] = Ours[Bytes.Offset + I].Value;
  for (const Packed &Flag : Flags)
    forEachBit(Flag.Mask, [&](uint32_t Bit, unsigned I) {
      if (Ours[Flag.Bytes.Offset].Value >> I & 1)
        M.Status[Flag.Word] |= Bit;
    });
  for (unsigned I = 0; I < WindowSize; ++I)
    M.Window[I] = Window[I].Value;

  exchange(M);

  for (auto [Bytes, Offset] : Registers)
    for (unsigned I = 0; I < Bytes.Size; ++I)
      Ours[Bytes.Offset + I].Value = Raw[Offset + I];
  for (const Packed &Flag : Flags) {
    uint8_t &Value = Ours[Flag.Bytes.Offset].Value = 0;
    forEachBit(Flag.Mask, [&](uint32_t Bit, unsigned I) {
      Value |= ((M.Status[Flag.Word] & Bit) != 0) << I;
    });
  }
  for (unsigned I = 0; I < WindowSize; ++I)
    Window[I].Value = M.Window[I];
  Current.Pc.Value = M.Pc;
  return M.Ended;
}

} // namespace onsoc::isatest
