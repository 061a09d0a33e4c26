/*===- backends.c - Choose a back end, once -------------------------------===*/

#include "runtime/aes_onsoc/library/backends.h"

#include <onsoc/aes.h>

#include <pthread.h>

#define DESCRIBE(NAME, ...)                                                    \
  {#NAME,                                                                      \
   onsoc_aes_##NAME##_wrap,                                                    \
   onsoc_aes_##NAME##_ecb_encrypt,                                             \
   onsoc_aes_##NAME##_ecb_decrypt,                                             \
   onsoc_aes_##NAME##_cbc_encrypt,                                             \
   onsoc_aes_##NAME##_cbc_decrypt,                                             \
   onsoc_aes_##NAME##_ctr,                                                     \
   onsoc_aes_##NAME##_xts_encrypt,                                             \
   onsoc_aes_##NAME##_xts_decrypt},

const struct backend onsoc_aes_backends[] = {FOR_EACH_BACKEND(DESCRIBE, )};

static enum backend_id chosen;

static void choose(void) {
  while (chosen != BACKEND_COUNT &&
         !(onsoc_aes_cpu_runs(chosen) &&
           onsoc_aes_passes_self_test(&onsoc_aes_backends[chosen])))
    ++chosen;
}

enum backend_id onsoc_aes_chosen(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, choose);
  return chosen;
}

const char *onsoc_aes_backend(void) {
  enum backend_id id = onsoc_aes_chosen();
  return id == BACKEND_COUNT ? NULL : onsoc_aes_backends[id].name;
}
