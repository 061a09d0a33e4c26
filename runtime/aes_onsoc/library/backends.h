/*===- backends.h - The back ends of this architecture --------------------===*/

#ifndef ONSOC_AES_LIBRARY_BACKENDS_H
#define ONSOC_AES_LIBRARY_BACKENDS_H

#include <onsoc/aes_backend.h>
#include <onsoc/aes_table.h>

#include <stdatomic.h>
#include <stdbool.h>

/* X(NAME, BUDGET, NEEDS, ...), where NEEDS is `&& has_FEATURE()` for each. */
#define FOR_EACH_BACKEND(X, ...) ONSOC_AES_BACKENDS(X, AND_HAS, __VA_ARGS__)
#define AND_HAS(FEATURE) &&has_##FEATURE()

#define ENUMERATE(NAME, ...) BACKEND_##NAME,
enum backend_id { FOR_EACH_BACKEND(ENUMERATE, ) BACKEND_COUNT };
#undef ENUMERATE

#define DECLARE(NAME, ...) ONSOC_AES_DECLARE_BACKEND(onsoc_aes_##NAME, );
FOR_EACH_BACKEND(DECLARE, )
#undef DECLARE

/* Never defined. A pointer's own parameters cannot be annotated. */
ONSOC_AES_DECLARE_BACKEND(type_of, );

struct backend {
  const char *name;
#define MEMBER(ROUTINE, ...) __typeof__(type_of_##ROUTINE) *ROUTINE;
  ONSOC_AES_ROUTINES(MEMBER, )
#undef MEMBER
};

#pragma GCC visibility push(hidden)

extern const struct backend onsoc_aes_backends[BACKEND_COUNT];

bool onsoc_aes_cpu_runs(enum backend_id id);
bool onsoc_aes_passes_self_test(const struct backend *backend);

/* Negative until onsoc_aes_choose has set it. */
extern atomic_int onsoc_aes_choice;
enum backend_id onsoc_aes_choose(void);

/* The first that runs and passes, or BACKEND_COUNT. */
static inline enum backend_id onsoc_aes_chosen(void) {
  int choice = atomic_load_explicit(&onsoc_aes_choice, memory_order_relaxed);
  return __builtin_expect(choice >= 0, 1) ? (enum backend_id)choice
                                          : onsoc_aes_choose();
}

#pragma GCC visibility pop

#endif /* ONSOC_AES_LIBRARY_BACKENDS_H */
