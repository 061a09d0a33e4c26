// Times the pager from within a guest, and prints seconds.
//
//   timed lock KIB                 lock, unlock, and then touching every page
//   timed fault INTEGRITY WRITE    one fault in a full window of two frames
//   timed scattered INTEGRITY      a write fault, each in another leaf
//   timed together CPUS            a write fault, with a process on each CPU
//   timed stock CPUS               the same for ordinary memory, once discarded

#include <onsoc/memory.h>

#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { Page = 4096, Leaf = 16 * Page, FaultPages = 32, Passes = 32 };

/// Since the last call.
static double lap(void) {
  static struct timespec Last;
  struct timespec Before = Last;
  clock_gettime(CLOCK_MONOTONIC, &Last);
  return (Last.tv_sec - Before.tv_sec) + (Last.tv_nsec - Before.tv_nsec) / 1e9;
}

static void touch(volatile char *Memory, size_t Size, size_t Step, bool Write) {
  for (size_t At = 0; At < Size; At += Step) {
    if (Write)
      Memory[At] = 1;
    else if (Memory[At] != 1)
      errx(1, "a page has changed");
  }
}

static char *allocate(size_t Size, size_t Step,
                      const struct onsoc_options *Options) {
  char *Memory = onsoc_memory_alloc(Size, Options);
  if (!Memory)
    err(1, "no protected memory");
  touch(Memory, Size, Step, true);
  return Memory;
}

static double timeIoctl(unsigned long Command) {
  int Device = open(ONSOC_DEVICE_PATH, O_RDONLY);
  lap();
  if (ioctl(Device, Command))
    err(1, "ioctl");
  return lap();
}

static void timeLock(size_t Size) {
  char *Memory = allocate(Size, Page, NULL);
  double Lock = timeIoctl(ONSOC_IOC_LOCK), Unlock = timeIoctl(ONSOC_IOC_UNLOCK);
  touch(Memory, Size, Page, false);
  printf("%f %f %f\n", Lock, Unlock, Unlock + lap());
}

/// With every page sealed once already.
static char *allocateInTwoFrames(int Integrity, size_t Step, bool Write) {
  struct onsoc_options Options = {
      .flags = ONSOC_OPTION_ALWAYS, .integrity = Integrity, .frames = 2};
  char *Memory = allocate(FaultPages * Step, Step, &Options);
  touch(Memory, FaultPages * Step, Step, Write);
  return Memory;
}

static void timeFault(int Integrity, size_t Step, bool Write) {
  char *Memory = allocateInTwoFrames(Integrity, Step, Write);
  lap();
  touch(Memory, FaultPages * Step, Step, Write);
  printf("%f\n", lap() / FaultPages);
}

static void faultInPager(void) {
  char *Memory = allocateInTwoFrames(ONSOC_INTEGRITY_TREE, Page, true);
  for (int Pass = 2; Pass != Passes; ++Pass)
    touch(Memory, (size_t)FaultPages * Page, Page, true);
}

/// As an eviction does, each discard invalidates a page in every CPU's TLB.
static void faultInLinux(void) {
  static _Alignas(Page) char Memory[Page];
  for (int Fault = 0; Fault != Passes * FaultPages; ++Fault) {
    touch(Memory, Page, Page, true);
    if (madvise(Memory, Page, MADV_DONTNEED))
      err(1, "madvise");
  }
}

static void runOn(int Cpu, void (*Work)(void)) {
  cpu_set_t Cpus = {0};
  CPU_SET(Cpu, &Cpus);
  if (sched_setaffinity(0, sizeof Cpus, &Cpus))
    err(1, "no CPU %d", Cpu);
  Work();
  _exit(0);
}

static void timeTogether(int Cpus, void (*Work)(void)) {
  lap();
  for (int Cpu = 0; Cpu != Cpus; ++Cpu)
    if (!fork())
      runOn(Cpu, Work);
  for (int Status, Cpu = 0; Cpu != Cpus; ++Cpu)
    if (wait(&Status) < 0 || Status)
      errx(1, "a process failed");
  printf("%f\n", lap() / (Cpus * Passes * FaultPages));
}

int main(int Argc, char **Argv) {
  if (Argc == 3 && !strcmp(Argv[1], "lock"))
    timeLock(strtoul(Argv[2], NULL, 10) << 10);
  else if (Argc == 4 && !strcmp(Argv[1], "fault"))
    timeFault(atoi(Argv[2]), Page, atoi(Argv[3]));
  else if (Argc == 3 && !strcmp(Argv[1], "scattered"))
    timeFault(atoi(Argv[2]), Leaf, true);
  else if (Argc == 3 && !strcmp(Argv[1], "together"))
    timeTogether(atoi(Argv[2]), faultInPager);
  else if (Argc == 3 && !strcmp(Argv[1], "stock"))
    timeTogether(atoi(Argv[2]), faultInLinux);
  else
    errx(2, "wrong usage");
  return 0;
}
