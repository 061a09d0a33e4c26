// Times the pager from within a guest, and prints seconds.
//
//   timed lock KIB                 lock, unlock, and then touching every page
//   timed fault INTEGRITY WRITE    one fault in a full window of two frames

#include <onsoc/memory.h>

#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>

enum { Page = 4096, FaultPages = 32 };

/// Since the last call.
static double lap(void) {
  static struct timespec Last;
  struct timespec Before = Last;
  clock_gettime(CLOCK_MONOTONIC, &Last);
  return (Last.tv_sec - Before.tv_sec) + (Last.tv_nsec - Before.tv_nsec) / 1e9;
}

static void touch(volatile char *Memory, size_t Size, bool Write) {
  for (size_t At = 0; At < Size; At += Page) {
    if (Write)
      Memory[At] = 1;
    else if (Memory[At] != 1)
      errx(1, "a page has changed");
  }
}

static char *allocate(size_t Size, const struct onsoc_options *Options) {
  char *Memory = onsoc_memory_alloc(Size, Options);
  if (!Memory)
    err(1, "no protected memory");
  touch(Memory, Size, true);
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
  char *Memory = allocate(Size, NULL);
  double Lock = timeIoctl(ONSOC_IOC_LOCK), Unlock = timeIoctl(ONSOC_IOC_UNLOCK);
  touch(Memory, Size, false);
  printf("%f %f %f\n", Lock, Unlock, Unlock + lap());
}

static void timeFault(int Integrity, bool Write) {
  struct onsoc_options Options = {
      .flags = ONSOC_OPTION_ALWAYS, .integrity = Integrity, .frames = 2};
  const size_t Size = (size_t)FaultPages * Page;
  char *Memory = allocate(Size, &Options);
  touch(Memory, Size, Write);
  lap();
  touch(Memory, Size, Write);
  printf("%f\n", lap() / FaultPages);
}

int main(int Argc, char **Argv) {
  if (Argc == 3 && !strcmp(Argv[1], "lock"))
    timeLock(strtoul(Argv[2], NULL, 10) << 10);
  else if (Argc == 4 && !strcmp(Argv[1], "fault"))
    timeFault(atoi(Argv[2]), atoi(Argv[3]));
  else
    errx(2, "wrong usage");
  return 0;
}
