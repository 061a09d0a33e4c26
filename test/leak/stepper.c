// Runs one x86-64 function an instruction at a time, and prints what it does.
//
// The trap flag gives the path. The function's data is kept inaccessible, so
// each access faults and gives its address; the page is then opened for that
// one instruction. Nothing is decoded, so no instruction can be misread. Of a
// gather, only the first access to each page is seen.
//
// Commands on standard input, with numbers in hexadecimal:
//   map ADDRESS SIZE r|rw|rx      followed by SIZE bytes
//   set REGISTER VALUE
//   run START FINISH OUTSIDE

#define _GNU_SOURCE
#include <cpuid.h>
#include <err.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
  PAGE_SIZE = 4096,
  WIDEST_STORE = 32,
  MAX_STEPS = 5000000,
  TRAP_FLAG = 1 << 8,
  WRITE_FAULT = 1 << 1,
  XSAVE_FEATURES = 512, // The offset of the mask of the state that is in use.
  XSAVE_AVX = 2,
};

static const char *const register_names[] = {
    [REG_RAX] = "rax", [REG_RBX] = "rbx", [REG_RCX] = "rcx",
    [REG_RDX] = "rdx", [REG_RSI] = "rsi", [REG_RDI] = "rdi",
    [REG_RBP] = "rbp", [REG_RSP] = "rsp", [REG_R8] = "r8",
    [REG_R9] = "r9",   [REG_R10] = "r10", [REG_R11] = "r11",
    [REG_R12] = "r12", [REG_R13] = "r13", [REG_R14] = "r14",
    [REG_R15] = "r15", [REG_RIP] = "rip", [REG_EFL] = "eflags",
};

static struct region {
  uint8_t *bytes;
  size_t size;
  bool writable;
} regions[32];
static size_t region_count;

// The accesses of the instruction under way.
static struct access {
  uint8_t *address;
  bool is_store;
} accesses[16];
static size_t access_count;

static unsigned long initial[COUNT(register_names)], finish, outside, steps;
static unsigned upper_halves_offset;

static uint8_t *page_of(uint8_t *address) {
  return address - (uintptr_t)address % PAGE_SIZE;
}

static void protect(uint8_t *bytes, size_t size, int protection) {
  if (mprotect(bytes, size, protection))
    err(1, "mprotect");
}

static void print_bytes(const void *bytes, size_t size) {
  for (const uint8_t *byte = bytes; size--; byte++) {
    putchar_unlocked("0123456789abcdef"[*byte / 16]);
    putchar_unlocked("0123456789abcdef"[*byte % 16]);
  }
}

static void print_registers(const char *event, const mcontext_t *state) {
  fputs(event, stdout);
  for (size_t i = 0; i < COUNT(register_names); i++) {
    printf(" %s=", register_names[i]);
    print_bytes(&state->gregs[i], sizeof state->gregs[i]);
  }
  const uint8_t *saved = (const uint8_t *)state->fpregs;
  for (int i = 0; i < 16; i++) {
    static const uint8_t unused[16];
    printf(" ymm%d=", i);
    print_bytes(&state->fpregs->_xmm[i], 16);
    const bool in_use = saved[XSAVE_FEATURES] >> XSAVE_AVX & 1;
    print_bytes(in_use ? saved + upper_halves_offset + 16 * i : unused, 16);
  }
  printf(" mxcsr=");
  print_bytes(&state->fpregs->mxcsr, sizeof state->fpregs->mxcsr);
  putchar('\n');
}

static void print_memory(void) {
  for (struct region *each = regions; each < regions + region_count; each++) {
    if (each->writable) {
      protect(each->bytes, each->size, PROT_READ);
      printf("memory %p ", each->bytes);
      print_bytes(each->bytes, each->size);
      putchar('\n');
    }
  }
}

static void complete_accesses(void) {
  for (struct access *each = accesses; each < accesses + access_count; each++) {
    printf("%s %p ", each->is_store ? "store" : "load", each->address);
    // What goes past the page has a fault of its own.
    const size_t rest = page_of(each->address) + PAGE_SIZE - each->address;
    if (each->is_store)
      print_bytes(each->address, rest < WIDEST_STORE ? rest : WIDEST_STORE);
    putchar('\n');
  }
  while (access_count)
    protect(page_of(accesses[--access_count].address), PAGE_SIZE, PROT_NONE);
}

// Returning from the first trap enters the function.
static void enter(mcontext_t *state) {
  memcpy(state->gregs, initial, sizeof initial);
  state->gregs[REG_EFL] = TRAP_FLAG;
  memset(state->fpregs->_xmm, 0, sizeof state->fpregs->_xmm);
  memset((uint8_t *)state->fpregs + upper_halves_offset, 0, 16 * 16);
  // The stack protector's canary must be the same in every run.
  __asm__ volatile("movq $0, %%fs:0x28" ::: "memory");
}

static void on_trap(mcontext_t *state) {
  if (steps++ == 0)
    enter(state);
  if (steps > MAX_STEPS)
    errx(1, "it did not return");
  complete_accesses();
  const unsigned long next = state->gregs[REG_RIP];
  printf("step %lx\n", next);
  if (next == outside)
    print_registers("call", state);
  if (next == finish) {
    print_registers("return", state);
    print_memory();
    exit(0);
  }
}

static bool open_page(uint8_t *address, bool is_store) {
  for (struct region *each = regions; each < regions + region_count; each++) {
    if (address >= each->bytes && address < each->bytes + each->size &&
        (each->writable || !is_store) && access_count < COUNT(accesses)) {
      accesses[access_count++] = (struct access){address, is_store};
      protect(page_of(address), PAGE_SIZE, PROT_READ | is_store * PROT_WRITE);
      return true;
    }
  }
  return false;
}

static void on_signal(int number, siginfo_t *info, void *context) {
  mcontext_t *state = &((ucontext_t *)context)->uc_mcontext;
  if (number == SIGTRAP)
    on_trap(state);
  else if (number != SIGSEGV ||
           !open_page(info->si_addr, state->gregs[REG_ERR] & WRITE_FAULT))
    errx(1, "%s at %#llx", strsignal(number), state->gregs[REG_RIP]);
}

static void map(unsigned long address, size_t size, const char *access) {
  uint8_t *bytes =
      mmap((void *)address, size, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  if (bytes == MAP_FAILED || fread(bytes, 1, size, stdin) != size)
    err(1, "cannot map %#lx", address);
  if (strchr(access, 'x')) {
    protect(bytes, size, PROT_READ | PROT_EXEC);
    return;
  }
  if (region_count == COUNT(regions))
    errx(1, "too many regions");
  protect(bytes, size, PROT_NONE);
  regions[region_count++] = (struct region){bytes, size, strchr(access, 'w')};
}

static void set(const char *name, unsigned long value) {
  for (size_t i = 0; i < COUNT(register_names); i++) {
    if (strcmp(name, register_names[i]) == 0) {
      initial[i] = value;
      return;
    }
  }
  errx(1, "there is no register %s", name);
}

static void run(void) {
  if (!__builtin_cpu_supports("avx2"))
    errx(1, "this CPU has no AVX2");
  unsigned size, unused;
  __cpuid_count(0xd, XSAVE_AVX, size, upper_halves_offset, unused, unused);

  static char handler_stack[1 << 17];
  const stack_t stack = {.ss_sp = handler_stack,
                         .ss_size = sizeof handler_stack};
  const struct sigaction action = {.sa_sigaction = on_signal,
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK};
  if (sigaltstack(&stack, NULL) || sigaction(SIGTRAP, &action, NULL) ||
      sigaction(SIGSEGV, &action, NULL) || sigaction(SIGILL, &action, NULL))
    err(1, "cannot catch signals");
  raise(SIGTRAP);
}

int main(void) {
  char line[128], word[16];
  unsigned long first, second;
  while (fgets(line, sizeof line, stdin)) {
    if (sscanf(line, "map %lx %lx %15s", &first, &second, word) == 3)
      map(first, second, word);
    else if (sscanf(line, "set %15s %lx", word, &first) == 2)
      set(word, first);
    else if (sscanf(line, "run %lx %lx %lx", &initial[REG_RIP], &finish,
                    &outside) == 3)
      run();
    else
      errx(1, "not a command: %s", line);
  }
  errx(1, "no run command");
}
