/*===- cpu.c - Which back ends this CPU runs ------------------------------===*/

#include "runtime/aes_onsoc/library/backends.h"

static bool has_all(unsigned long present, unsigned long wanted) {
  return (present & wanted) == wanted;
}

#ifdef __x86_64__

#include <cpuid.h>

/* Bits of XCR0: the registers that the operating system saves. */
enum { STATE_AVX = 0x06, STATE_AVX512 = 0xe6 };

static unsigned saved_state(void) {
  unsigned low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

static bool has_vaes(unsigned vector_extensions) {
  unsigned eax, ebx, ecx, edx;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) &&
         has_all(ebx, vector_extensions) &&
         has_all(ecx, bit_VAES | bit_VPCLMULQDQ);
}

bool onsoc_aes_cpu_runs(enum backend_id id) {
  unsigned eax, ebx, ecx, edx;
  __cpuid(1, eax, ebx, ecx, edx);
  bool aesni = has_all(ecx, bit_SSSE3 | bit_AES | bit_PCLMUL);
  bool avx =
      has_all(ecx, bit_OSXSAVE | bit_AVX) && has_all(saved_state(), STATE_AVX);
  switch (id) {
  case BACKEND_vaes_avx512:
    return aesni && avx && has_all(saved_state(), STATE_AVX512) &&
           has_vaes(bit_AVX2 | bit_AVX512F | bit_AVX512BW | bit_AVX512VL);
  case BACKEND_vaes_avx2:
    return aesni && avx && has_vaes(bit_AVX2);
  case BACKEND_aesni_avx:
    return aesni && avx;
  case BACKEND_aesni:
    return aesni;
  case BACKEND_ssse3:
    return has_all(ecx, bit_SSSE3);
  default:
    return false;
  }
}

#else

#include <sys/auxv.h>

bool onsoc_aes_cpu_runs(enum backend_id id) {
  static const unsigned long needed[BACKEND_COUNT] = {
#ifdef __aarch64__
      [BACKEND_armv8_ce] = HWCAP_ASIMD | HWCAP_AES,
      [BACKEND_armv8_neon] = HWCAP_ASIMD,
#else
      [BACKEND_armv7_neon] = HWCAP_ARM_NEON,
#endif
  };
  return has_all(getauxval(AT_HWCAP), needed[id]);
}

#endif
