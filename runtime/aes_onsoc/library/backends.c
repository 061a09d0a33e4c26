/*===- backends.c - Choose a back end, once -------------------------------===*/

#include "runtime/aes_onsoc/library/backends.h"

#include <onsoc/aes.h>

#include <pthread.h>

#define ADDRESS(ROUTINE, PARAMETERS, NAME) onsoc_aes_##NAME##_##ROUTINE,
#define DESCRIBE(NAME, ...) {#NAME, ONSOC_AES_ROUTINES(ADDRESS, NAME)},

const struct backend onsoc_aes_backends[] = {FOR_EACH_BACKEND(DESCRIBE, )};

atomic_int onsoc_aes_choice = -1;

static void choose(void) {
  enum backend_id id = 0;
  while (id != BACKEND_COUNT &&
         !(onsoc_aes_cpu_runs(id) &&
           onsoc_aes_passes_self_test(&onsoc_aes_backends[id])))
    ++id;
  onsoc_aes_choice = id;
}

enum backend_id onsoc_aes_choose(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, choose);
  return onsoc_aes_choice;
}

const char *onsoc_aes_backend(void) {
  enum backend_id id = onsoc_aes_chosen();
  return id == BACKEND_COUNT ? NULL : onsoc_aes_backends[id].name;
}
