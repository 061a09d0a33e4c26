// Calls an operation on this machine's own CPU, for native.py.

#include "calls/call.h"

#include <time.h>

void between_calls(void) {}

static double thread_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// The processor time of one call, or -1 if one fails.
double time_calls(__typeof__(run) *operation, long count, uint8_t *out,
                  const uint8_t *in, const uint8_t *secret, void *state,
                  size_t size) {
  const double start = thread_seconds();
  for (long i = 0; i < count; i++)
    if (operation(out, in, secret, state, size))
      return -1;
  return (thread_seconds() - start) / (double)count;
}
