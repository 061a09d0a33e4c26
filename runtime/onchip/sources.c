// SPDX-License-Identifier: MIT

#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include "sources.h"

#include <errno.h>
#include <fcntl.h>
#include <onsoc/ioctl.h>
#include <stdbool.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static void close_keeping_errno(int device) {
  const int error = errno;
  close(device);
  errno = error;
}

// A child of fork() must not run on the same stack as its parent.
static void *map(int device, uint64_t offset, size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, device,
                      (off_t)offset);
  if (memory == MAP_FAILED)
    return NULL;
  if (madvise(memory, size, MADV_DONTFORK) ||
      madvise(memory, size, MADV_DONTDUMP)) {
    munmap(memory, size);
    return NULL;
  }
  return memory;
}

void *onsoc_onchip_map_pinned(size_t size) {
  const struct onsoc_options options = {.flags = ONSOC_OPTION_PIN};
  const int device = open(ONSOC_DEVICE_PATH, O_RDWR | O_CLOEXEC);
  if (device < 0)
    return NULL;
  void *memory = ioctl(device, ONSOC_IOC_CONFIGURE, &options)
                     ? NULL
                     : map(device, 0, size);
  close_keeping_errno(device);
  return memory;
}

static bool can_be_on_chip(int device) {
  enum { MEMORY_MAJOR = 1, ZERO_MINOR = 5 };
  struct stat status;
  if (fstat(device, &status))
    return false;
  errno = ENODEV;
  return S_ISCHR(status.st_mode) &&
         status.st_rdev != makedev(MEMORY_MAJOR, ZERO_MINOR);
}

// The mapping keeps the file open, and so keeps the lock.
static bool lock(int device) {
  if (!flock(device, LOCK_EX | LOCK_NB))
    return true;
  if (errno == EWOULDBLOCK)
    errno = EBUSY;
  return false;
}

void *onsoc_onchip_map_device(const char *path, uint64_t offset, size_t size) {
  const int device = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);
  if (device < 0)
    return NULL;
  void *memory =
      can_be_on_chip(device) && lock(device) ? map(device, offset, size) : NULL;
  close_keeping_errno(device);
  return memory;
}
