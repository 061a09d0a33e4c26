/* onsoc.h - Annotations that keep secrets in registers, for C and C++.
 *
 * Annotate the boundary of a function; what derives from a secret is inferred.
 * docs/annotations.md is the reference.
 */

#ifndef ONSOC_H
#define ONSOC_H

/* This file includes nothing, since the first system header fixes the meaning
 * of feature macros such as _GNU_SOURCE. A header for -include must not either,
 * and spells the types of <stddef.h> and <stdint.h> in this way. */
#if defined(__SIZE_TYPE__) && defined(__UINT64_TYPE__) &&                      \
    !defined(__ASSEMBLER__)
typedef __SIZE_TYPE__ onsoc_size_t;
typedef __INT8_TYPE__ onsoc_int8_t;
typedef __INT16_TYPE__ onsoc_int16_t;
typedef __INT32_TYPE__ onsoc_int32_t;
typedef __INT64_TYPE__ onsoc_int64_t;
typedef __UINT8_TYPE__ onsoc_uint8_t;
typedef __UINT16_TYPE__ onsoc_uint16_t;
typedef __UINT32_TYPE__ onsoc_uint32_t;
typedef __UINT64_TYPE__ onsoc_uint64_t;
#endif

#if defined(__has_attribute)
#if __has_attribute(secret_output)
#define ONSOC_PROTECTED 1
#endif
#endif

#ifdef ONSOC_PROTECTED

/* A value that stays in registers, or memory whose contents are secret. */
#define ONSOC_SECRET __attribute__((secret))

/* A pointer that results may be stored through, or a declassified result. */
#define ONSOC_OUTPUT __attribute__((secret_output))

/* Memory that is not DRAM: it may hold secrets, and be indexed by them. */
#define ONSOC_ONCHIP __attribute__((secret_onchip))

/* A function whose callers must have interrupts off. */
#define ONSOC_IRQS_OFF __attribute__((secret_irqs_off))

/* Waives rules in one function: ONSOC_ALLOW("store,residue"). */
#define ONSOC_ALLOW(rules) __attribute__((secret_allow(rules)))

/* At file scope, marks a field of a struct that is declared elsewhere. */
#define ONSOC_SECRET_FIELD(type, member)                                       \
  extern int onsoc_field_                                                      \
      __attribute__((secret_field(sizeof(((type *)0)->member))))

/* At file scope, marks a field as secret state that its owner keeps in DRAM
 * between calls. It may be written too, and its neighbours stay public. */
#define ONSOC_STATE_FIELD(type, member)                                        \
  extern int onsoc_field_                                                      \
      __attribute__((secret_state_field(sizeof(((type *)0)->member))))

/* A public copy of a value. */
#define onsoc_declassify(...)                                                  \
  __extension__({                                                              \
    __attribute__((secret_declassified)) ONSOC_AUTO_ onsoc_copy_ =             \
        (__VA_ARGS__);                                                         \
    onsoc_copy_;                                                               \
  })

/* The same pointer, on your word that it leads to on-chip memory. */
#define onsoc_assume_onchip(...) ((void)"onsoc_assume_onchip", (__VA_ARGS__))

#ifdef __cplusplus
#define ONSOC_AUTO_ auto
#else
#define ONSOC_AUTO_ __auto_type
#endif

#elif defined(ONSOC_ALLOW_UNPROTECTED)

#define ONSOC_SECRET
#define ONSOC_OUTPUT
#define ONSOC_ONCHIP
#define ONSOC_IRQS_OFF
#define ONSOC_ALLOW(rules)
#define ONSOC_SECRET_FIELD(type, member) struct onsoc_unprotected
#define ONSOC_STATE_FIELD(type, member) struct onsoc_unprotected
#define onsoc_declassify(...) (__VA_ARGS__)
#define onsoc_assume_onchip(...) (__VA_ARGS__)

#else
#error "<onsoc.h> needs onsoc-cc; define ONSOC_ALLOW_UNPROTECTED to go without"
#endif

#endif /* ONSOC_H */
