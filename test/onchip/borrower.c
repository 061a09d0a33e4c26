// Uses libonsoc_onchip.a as confined code does. The argument names a scenario.
// An array stands in for SRAM; test/kernel has the cases with the real thing.

#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <onsoc/onchip.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition)                                                       \
  ((condition) ? (void)0 : errx(1, "line %d: not %s", __LINE__, #condition))

static _Alignas(ONSOC_ONCHIP_ALIGNMENT) char region[4096];

static void use_region(void) {
  CHECK(!onsoc_onchip_use_memory(region, sizeof region));
}

static void sizes(void) {
  use_region();
  errno = EDOM;
  char *first = onsoc_onchip_acquire(1), *second = onsoc_onchip_acquire(4032);
  CHECK(first == region && second == region + ONSOC_ONCHIP_ALIGNMENT);
  CHECK(!onsoc_onchip_acquire(1)); // It must not wait for itself.
  onsoc_onchip_release(second, 4032);
  onsoc_onchip_release(first, 1);
  CHECK(!onsoc_onchip_acquire(sizeof region + 1));
  CHECK(!onsoc_onchip_acquire(SIZE_MAX));
  CHECK(onsoc_onchip_acquire(sizeof region) == region && errno == EDOM);
}

static volatile sig_atomic_t handled;

static void borrow_in_handler(int signal) {
  void *memory = onsoc_onchip_acquire(sizeof region);
  handled = memory ? signal : -1;
  onsoc_onchip_release(memory, sizeof region);
}

static bool is_blocked(int signal) {
  uint64_t mask;
  CHECK(!syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof mask));
  return mask >> (signal - 1) & 1;
}

static void signals(void) {
  enum { SIGCANCEL = 32 };
  use_region();
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, SIGUSR2);
  sigprocmask(SIG_BLOCK, &own, NULL);
  signal(SIGUSR1, borrow_in_handler);

  void *outer = onsoc_onchip_acquire(64), *inner = onsoc_onchip_acquire(64);
  raise(SIGUSR1);
  onsoc_onchip_release(inner, 64);
  CHECK(!handled && is_blocked(SIGCANCEL));
  onsoc_onchip_release(outer, 64);
  CHECK(handled == SIGUSR1);
  CHECK(!onsoc_onchip_acquire(2 * sizeof region));
  CHECK(is_blocked(SIGUSR2) && !is_blocked(SIGUSR1) && !is_blocked(SIGCANCEL));
}

static void *fill_and_check(void *number) {
  const char mark = (char)(uintptr_t)number;
  for (size_t round = 0; round < 200; round++) {
    const size_t size = 1 + (round * 997 + (size_t)mark * 311) % sizeof region;
    char *memory = onsoc_onchip_acquire(size);
    CHECK(memory >= region && memory + size <= region + sizeof region);
    memset(memory, mark, size);
    if (round % 16 == 0)
      sched_yield();
    for (size_t i = 0; i < size; i++)
      CHECK(((volatile char *)memory)[i] == mark);
    onsoc_onchip_release(memory, size);
  }
  return NULL;
}

static void threads(void) {
  use_region();
  pthread_t all[8];
  for (uintptr_t i = 0; i < 8; i++)
    CHECK(!pthread_create(&all[i], NULL, fill_and_check, (void *)(i + 1)));
  for (int i = 0; i < 8; i++)
    CHECK(!pthread_join(all[i], NULL));
}

static void child(void) {
  use_region();
  if (!fork())
    _exit(onsoc_onchip_acquire(64) == region);
  int status;
  CHECK(wait(&status) > 0 && status == 0);
  CHECK(onsoc_onchip_acquire(64) == region);
}

static void bad_memory(const char *ordinary_file) {
  CHECK(onsoc_onchip_use_device(ordinary_file, 0, 4096) && errno == ENODEV);
  CHECK(onsoc_onchip_use_device("/dev/zero", 0, 4096) && errno == ENODEV);
  CHECK(onsoc_onchip_use_device("", 0, 4096) && errno == ENOENT);
  CHECK(onsoc_onchip_use_memory(region + 1, 64) && errno == EINVAL);
  CHECK(onsoc_onchip_use_memory(NULL, 64) && errno == EINVAL);
  CHECK(onsoc_onchip_use_memory(region, 0) && errno == EINVAL);
  CHECK(onsoc_onchip_reserve(0) && errno == EINVAL);
}

int main(int count, char **arguments) {
  CHECK(count == 3);
  const char *scenario = arguments[1];
  if (!strcmp(scenario, "sizes"))
    sizes();
  else if (!strcmp(scenario, "signals"))
    signals();
  else if (!strcmp(scenario, "threads"))
    threads();
  else if (!strcmp(scenario, "child"))
    child();
  else if (!strcmp(scenario, "bad_memory"))
    bad_memory(arguments[2]);
  else if (!strcmp(scenario, "no_module"))
    CHECK(!onsoc_onchip_acquire(100) && onsoc_onchip_reserve(4096));
  else
    errx(2, "there is no scenario %s", scenario);
}
