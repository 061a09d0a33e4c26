// SPDX-License-Identifier: MIT
// <onsoc/onchip.h> for programs: lends parts of on-chip regions to threads.

#define _GNU_SOURCE
#include "sources.h"

#include <errno.h>
#include <onsoc/onchip.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_REGIONS = 16, MAX_LOANS = 64 };

typedef uint64_t signal_mask;

static struct region {
  char *start;
  size_t size;
  bool is_automatic; // Pinned for a call that found no room.
} regions[MAX_REGIONS];
static size_t region_count;

static struct loan {
  char *start;
  size_t size;
  pthread_t thread;
  signal_mask old_mask;
} loans[MAX_LOANS];
static size_t loan_count;

// Held only with signals blocked, so a signal handler may run confined code.
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t loan_ended = PTHREAD_COND_INITIALIZER;

// pthread_sigmask() would leave out the signals that the C library itself uses,
// for cancellation and setuid(). Their frames hold the registers like any
// other.
static signal_mask swap_signal_mask(signal_mask mask) {
  signal_mask old;
  if (syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &old, sizeof mask))
    abort();
  return old;
}

static signal_mask lock(void) {
  const signal_mask old = swap_signal_mask(~(signal_mask)0);
  pthread_mutex_lock(&mutex);
  return old;
}

static void unlock(signal_mask mask) {
  pthread_mutex_unlock(&mutex);
  swap_signal_mask(mask);
}

// The child has none of the mappings, and none of the other threads.
static void forget_after_fork(void) {
  region_count = loan_count = 0;
  pthread_mutex_init(&mutex, NULL);
  pthread_cond_init(&loan_ended, NULL);
}

__attribute__((constructor(101))) static void watch_forks(void) {
  if (pthread_atfork(NULL, NULL, forget_after_fork))
    abort();
}

static size_t round_up(size_t size, size_t unit) {
  return (size + unit - 1) / unit * unit;
}

static const struct loan *loan_within(const char *start, size_t size) {
  for (const struct loan *loan = loans; loan < loans + loan_count; loan++)
    if (loan->start < start + size && start < loan->start + loan->size)
      return loan;
  return NULL;
}

static char *find_room(size_t size) {
  for (size_t i = 0; i < region_count; i++) {
    const char *end = regions[i].start + regions[i].size;
    for (char *start = regions[i].start; (size_t)(end - start) >= size;) {
      const struct loan *loan = loan_within(start, size);
      if (!loan)
        return start;
      start = loan->start + loan->size;
    }
  }
  return NULL;
}

// They are too small, and count against the user's share of pinned pages.
static void unpin_idle_regions(void) {
  for (size_t i = region_count; i--;) {
    if (regions[i].is_automatic &&
        !loan_within(regions[i].start, regions[i].size)) {
      munmap(regions[i].start, regions[i].size);
      regions[i] = regions[--region_count];
    }
  }
}

static bool has_free_region_slot(void) {
  if (region_count == MAX_REGIONS)
    errno = ENOMEM;
  return region_count < MAX_REGIONS;
}

static bool add_region(void *start, size_t size, bool is_automatic) {
  if (start)
    regions[region_count++] = (struct region){start, size, is_automatic};
  return start;
}

static bool pin(size_t size, bool is_automatic) {
  size = round_up(size, (size_t)sysconf(_SC_PAGESIZE));
  return has_free_region_slot() &&
         add_region(onsoc_onchip_map_pinned(size), size, is_automatic);
}

static bool has_chosen_memory(void) {
  for (size_t i = 0; i < region_count; i++)
    if (!regions[i].is_automatic)
      return true;
  return false;
}

// Whether other threads will give back what is in the way. A thread that has a
// loan never waits, since two such threads could wait for each other.
static bool is_worth_waiting(size_t size) {
  for (size_t i = 0; i < loan_count; i++)
    if (pthread_equal(loans[i].thread, pthread_self()))
      return false;
  for (size_t i = 0; i < region_count; i++)
    if (regions[i].size >= size || regions[i].is_automatic)
      return loan_count > 0;
  return false;
}

static char *try_for_room(size_t size) {
  errno = ENOMEM;
  if (loan_count == MAX_LOANS)
    return NULL;
  char *start = find_room(size);
  if (start || has_chosen_memory())
    return start;
  unpin_idle_regions();
  return pin(size, true) ? find_room(size) : NULL;
}

// The caller is about to trap, which says nothing of the cause.
static void explain_failure(size_t size) {
  const char *cause = errno == ENOENT   ? "onsoc.ko is not loaded"
                      : errno == ENODEV ? "onsoc.ko was given no SRAM"
                      : errno == ENOMEM ? "not enough is free"
                                        : strerror(errno);
  dprintf(STDERR_FILENO, "onsoc: no on-chip stack of %zu bytes: %s\n", size,
          cause);
}

// open(), close() and pthread_cond_wait() would act on a pending cancellation.
static char *wait_for_room(size_t size) {
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  char *start;
  while (!(start = try_for_room(size)) && is_worth_waiting(size))
    pthread_cond_wait(&loan_ended, &mutex);
  if (!start)
    explain_failure(size);
  pthread_setcancelstate(cancel_state, NULL);
  return start;
}

void *onsoc_onchip_acquire(size_t size) {
  if (size > PTRDIFF_MAX)
    return NULL;
  size = round_up(size ? size : 1, ONSOC_ONCHIP_ALIGNMENT);
  const int callers_errno = errno;
  const signal_mask old_mask = lock();
  char *start = wait_for_room(size);
  if (start) {
    loans[loan_count++] = (struct loan){start, size, pthread_self(), old_mask};
    pthread_mutex_unlock(&mutex);
  } else {
    unlock(old_mask);
  }
  errno = callers_errno;
  return start;
}

void onsoc_onchip_release(void *memory, size_t size) {
  (void)size;
  pthread_mutex_lock(&mutex);
  const struct loan *loan = loan_within(memory, 1);
  if (!loan)
    abort();
  const signal_mask old_mask = loan->old_mask;
  loans[loan - loans] = loans[--loan_count];
  pthread_cond_broadcast(&loan_ended);
  unlock(old_mask);
}

static bool is_valid_size(size_t size) {
  if (size >= ONSOC_ONCHIP_ALIGNMENT && size <= PTRDIFF_MAX)
    return true;
  errno = EINVAL;
  return false;
}

int onsoc_onchip_reserve(size_t size) {
  const signal_mask old_mask = lock();
  const bool done = is_valid_size(size) && pin(size, false);
  unlock(old_mask);
  return done ? 0 : -1;
}

int onsoc_onchip_use_device(const char *path, uint64_t offset, size_t size) {
  const signal_mask old_mask = lock();
  const bool done =
      is_valid_size(size) && has_free_region_slot() &&
      add_region(onsoc_onchip_map_device(path, offset, size), size, false);
  unlock(old_mask);
  return done ? 0 : -1;
}

int onsoc_onchip_use_memory(void *memory, size_t size) {
  if (!memory || (uintptr_t)memory % ONSOC_ONCHIP_ALIGNMENT) {
    errno = EINVAL;
    return -1;
  }
  const signal_mask old_mask = lock();
  const bool done = is_valid_size(size) && has_free_region_slot() &&
                    add_region(memory, size, false);
  unlock(old_mask);
  return done ? 0 : -1;
}
