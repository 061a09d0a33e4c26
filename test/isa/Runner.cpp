//===- Runner.cpp - Runs single instructions for the checker --------------===//
//
// Built for each target, and run natively or under qemu-user. Returning from a
// signal handler loads every register at once; the trap after the instruction,
// or the fault at the target of its jump, saves them again.
//
//===----------------------------------------------------------------------===//

#include "test/isa/Machine.h"
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

using namespace onsoc::isatest;

namespace {

Machine M;

/// In seconds. An instruction that loops must not hang the tests.
constexpr unsigned Patience = 600;
constexpr uint32_t ThumbTrap = 0xde00de00;

/// Copies between M and a signal context, in one direction or the other.
struct Transfer {
  bool ToContext;

  void bytes(void *Ours, void *Theirs, size_t Size) const {
    memcpy(ToContext ? Theirs : Ours, ToContext ? Ours : Theirs, Size);
  }
  template <typename A, typename B> void value(A &Ours, B &Theirs) const {
    if (ToContext)
      Theirs = Ours;
    else
      Ours = Theirs;
  }
};

#if defined(__x86_64__)

constexpr uint32_t Trap = 0x0b0f0b0f, ModeBits = 0;

/// The parts of an XSAVE area.
enum Component { X87, Sse, Avx, Opmask = 5, ZmmUpper, ZmmExtra, Count };
constexpr Component Extensions[] = {Avx, Opmask, ZmmUpper, ZmmExtra};

struct XsaveLayout {
  unsigned Offset[Count] = {}, Size[Count] = {};

  XsaveLayout() {
    unsigned Enabled = 0, Unused = 0;
    asm("xgetbv" : "=a"(Enabled), "=d"(Unused) : "c"(0));
    for (Component Part : Extensions)
      if (Enabled >> Part & 1)
        __cpuid_count(0xd, Part, Size[Part], Offset[Part], Unused, Unused);
  }
} const Layout;

void transferExtended(Transfer Move, uint8_t *Area) {
  auto &InUse = *reinterpret_cast<uint64_t *>(Area + 512);
  for (Component Part : Extensions) {
    if (Layout.Size[Part] && !(InUse >> Part & 1)) {
      memset(Area + Layout.Offset[Part], 0, Layout.Size[Part]);
      InUse |= 1 << Part;
    }
  }
  InUse |= 1 << X87 | 1 << Sse;

  bool HasAvx512 = Layout.Size[ZmmExtra] != 0;
  M.VectorCount = HasAvx512 ? 32 : 16;
  M.VectorSize = HasAvx512 ? 64 : 32;
  for (unsigned I = 0; I < 16; ++I) {
    Move.bytes(M.Vectors[I] + 16, Area + Layout.Offset[Avx] + 16 * I, 16);
    if (HasAvx512) {
      Move.bytes(M.Vectors[I] + 32, Area + Layout.Offset[ZmmUpper] + 32 * I,
                 32);
      Move.bytes(M.Vectors[16 + I], Area + Layout.Offset[ZmmExtra] + 64 * I,
                 64);
    }
  }
  if (HasAvx512)
    Move.bytes(M.Masks, Area + Layout.Offset[Opmask], sizeof M.Masks);
}

void transfer(Transfer Move, ucontext_t &Context) {
  greg_t *Saved = Context.uc_mcontext.gregs;
  const int Order[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                       REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                       REG_R12, REG_R13, REG_R14, REG_R15};
  for (unsigned I = 0; I < 16; ++I)
    Move.value(M.General[I], Saved[Order[I]]);
  Move.value(M.Pc, Saved[REG_RIP]);
  Move.value(M.Status[0], Saved[REG_EFL]);

  auto &Float = *Context.uc_mcontext.fpregs;
  Move.value(M.Status[1], Float.mxcsr);
  Move.value(M.Status[2], Float.cwd);
  Move.value(M.Status[3], Float.swd);
  Float.ftw = 0x7f; // One x87 register is free to push into.
  unsigned Top = Float.swd >> 11 & 7;
  for (unsigned I = 0; I < 8; ++I) {
    Move.bytes(&M.Mmx[(Top + I) % 8], Float._st[I].significand, 8);
    Float._st[I].exponent = 0x4008;
  }
  for (unsigned I = 0; I < 16; ++I)
    Move.bytes(M.Vectors[I], &Float._xmm[I], 16);
  transferExtended(Move, reinterpret_cast<uint8_t *>(&Float));
}

#elif defined(__aarch64__)

constexpr uint32_t Trap = 0, ModeBits = 0;

void transfer(Transfer Move, ucontext_t &Context) {
  mcontext_t &Saved = Context.uc_mcontext;
  Move.bytes(M.General, Saved.regs, sizeof Saved.regs);
  Move.value(M.General[31], Saved.sp);
  Move.value(M.Pc, Saved.pc);
  Move.value(M.Status[0], Saved.pstate);

  auto &Float = *reinterpret_cast<fpsimd_context *>(Saved.__reserved);
  Move.value(M.Status[1], Float.fpsr);
  Move.value(M.Status[2], Float.fpcr);
  M.VectorCount = 32;
  M.VectorSize = 16;
  for (unsigned I = 0; I < M.VectorCount; ++I)
    Move.bytes(M.Vectors[I], &Float.vregs[I], M.VectorSize);
}

#elif defined(__arm__)

constexpr uint32_t Trap = 0xe7f000f0, ModeBits = 1;

void transfer(Transfer Move, ucontext_t &Context) {
  constexpr unsigned ThumbShift = 5;
  mcontext_t &Saved = Context.uc_mcontext;
  unsigned long *General = &Saved.arm_r0;
  for (unsigned I = 0; I < 15; ++I)
    Move.value(M.General[I], General[I]);
  Move.value(M.Status[0], Saved.arm_cpsr);
  if (Move.ToContext) {
    Saved.arm_pc = M.Pc & ~1U;
    Saved.arm_cpsr |= (M.Pc & 1) << ThumbShift;
  } else {
    M.Pc = Saved.arm_pc | (Saved.arm_cpsr >> ThumbShift & 1);
  }

  // The VFP frame: a magic number, a size, the registers, and FPSCR.
  M.VectorCount = 16;
  M.VectorSize = 16;
  for (unsigned I = 0; I < M.VectorCount; ++I)
    Move.bytes(M.Vectors[I], &Context.uc_regspace[2 + 4 * I], M.VectorSize);
  Move.value(M.Status[1], Context.uc_regspace[2 + 64]);
}

#elif defined(__riscv)

constexpr uint32_t Trap = 0, ModeBits = 0;

void transfer(Transfer Move, ucontext_t &Context) {
  mcontext_t &Saved = Context.uc_mcontext;
  Move.value(M.Pc, Saved.__gregs[REG_PC]);
  // The handler needs gp and tp to stay as they are.
  for (unsigned I = 1, Next = 0; I < 32; ++I)
    if (I != 3 && I != REG_TP)
      Move.value(M.General[Next++], Saved.__gregs[I]);
  Move.value(M.Status[1], Saved.__fpregs.__d.__fcsr);
  M.VectorCount = 32;
  M.VectorSize = 8;
  for (unsigned I = 0; I < M.VectorCount; ++I)
    Move.bytes(M.Vectors[I], &Saved.__fpregs.__d.__f[I], M.VectorSize);
}

#endif

// NOLINTNEXTLINE(performance-no-int-to-ptr): the addresses are agreed on.
char *at(uint64_t Address) { return reinterpret_cast<char *>(Address); }

void collect(int Signal, const siginfo_t &Info, ucontext_t &Context) {
  transfer({/*ToContext=*/false}, Context);
  bool IsPageFault = Signal == SIGSEGV && (Info.si_code == SEGV_MAPERR ||
                                           Info.si_code == SEGV_ACCERR);
  M.Ended = (M.Pc & ~uint64_t{ModeBits}) != CodeAddress ? Machine::Outcome::Ran
            : Signal == SIGILL ? Machine::Outcome::Illegal
            : IsPageFault      ? Machine::Outcome::PageFault
                               : Machine::Outcome::OtherFault;
  memcpy(M.Window, at(M.WindowAddress), WindowSize);
  if (write(STDOUT_FILENO, &M, sizeof M) != sizeof M)
    _exit(1);
}

void launch(ucontext_t &Context) {
  for (size_t Done = 0; Done < sizeof M;) {
    ssize_t Got = read(STDIN_FILENO, reinterpret_cast<char *>(&M) + Done,
                       sizeof M - Done);
    if (Got <= 0)
      _exit(Got < 0 || Done != 0);
    Done += Got;
  }
  memcpy(at(M.WindowAddress), M.Window, WindowSize);

  // After an `it`, up to four traps may be skipped.
  uint32_t Word = M.Pc & ModeBits ? ThumbTrap : Trap;
  const uint32_t Traps[] = {Word, Word, Word};
  uint8_t Code[sizeof M.Code + sizeof Traps] = {};
  memcpy(Code, M.Code, M.CodeSize);
  memcpy(Code + M.CodeSize, Traps, sizeof Traps);
  if (memcmp(at(CodeAddress), Code, sizeof Code) != 0) { // Spares qemu work.
    memcpy(at(CodeAddress), Code, sizeof Code);
    __builtin___clear_cache(at(CodeAddress), at(CodeAddress + sizeof Code));
  }
  transfer({/*ToContext=*/true}, Context);
}

void onSignal(int Signal, siginfo_t *Info, void *Context) {
  if (Signal != SIGUSR1)
    collect(Signal, *Info, *static_cast<ucontext_t *>(Context));
  launch(*static_cast<ucontext_t *>(Context));
}

} // namespace

int main() {
  if (mmap(at(RegionStart), RegionSize, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
           0) != at(RegionStart) ||
      mprotect(at(CodePage), PageSize, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
    return 1;

  static char Stack[1 << 18];
  stack_t Alternate = {Stack, 0, sizeof Stack};
  struct sigaction Action = {};
  Action.sa_sigaction = onSignal;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  if (sigaltstack(&Alternate, nullptr) != 0)
    return 1;
  const int Signals[] = {SIGUSR1, SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGTRAP};
  for (int Signal : Signals)
    sigaction(Signal, &Action, nullptr);
  alarm(Patience);
  raise(SIGUSR1);
  return 1;
}
