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

/* Whether CPUID's ECX for leaf 1 has these bits, or its EBX and ECX for 7. */
static bool has_basic(unsigned in_ecx) {
  unsigned eax, ebx, ecx, edx;
  __cpuid(1, eax, ebx, ecx, edx);
  return has_all(ecx, in_ecx);
}

static bool has_extended(unsigned in_ebx, unsigned in_ecx) {
  unsigned eax, ebx, ecx, edx;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) &&
         has_all(ebx, in_ebx) && has_all(ecx, in_ecx);
}

static bool is_saved(unsigned state) {
  return has_basic(bit_OSXSAVE) && has_all(saved_state(), state);
}

static bool has_ssse3(void) { return has_basic(bit_SSSE3); }
static bool has_aes(void) { return has_basic(bit_AES); }
static bool has_pclmul(void) { return has_basic(bit_PCLMUL); }
static bool has_avx(void) { return has_basic(bit_AVX) && is_saved(STATE_AVX); }
static bool has_avx2(void) { return has_extended(bit_AVX2, 0); }
static bool has_vaes(void) { return has_extended(0, bit_VAES); }
static bool has_vpclmulqdq(void) { return has_extended(0, bit_VPCLMULQDQ); }
static bool has_avx512bw(void) { return has_extended(bit_AVX512BW, 0); }
static bool has_avx512vl(void) { return has_extended(bit_AVX512VL, 0); }
static bool has_avx512f(void) {
  return has_extended(bit_AVX512F, 0) && is_saved(STATE_AVX512);
}

#else

#include <sys/auxv.h>

static bool has_hwcaps(unsigned long wanted) {
  return has_all(getauxval(AT_HWCAP), wanted);
}

#ifdef __aarch64__
static bool has_neon(void) { return has_hwcaps(HWCAP_ASIMD); }
static bool has_aes(void) { return has_hwcaps(HWCAP_AES | HWCAP_PMULL); }
#else
static bool has_neon(void) { return has_hwcaps(HWCAP_ARM_NEON); }
#endif

#endif

bool onsoc_aes_cpu_runs(enum backend_id id) {
#define CHECK(NAME, BUDGET, NEEDS, ...)                                        \
  if (id == BACKEND_##NAME NEEDS)                                              \
    return true;
  FOR_EACH_BACKEND(CHECK, )
  return false;
}
