/*===- timed.c - AES-256 from onsoc, OpenSSL and Linux, on x86-64 ---------===*/

#include "runtime/aes_onsoc/library/backends.h"

#include <onsoc/aes.h>

#include <err.h>
#include <math.h>
#include <openssl/evp.h>
#include <string.h>
#include <time.h>

enum mode { XTS_ENCRYPT, XTS_DECRYPT, CTR, CBC_ENCRYPT, CBC_DECRYPT };
/* A back end's own number stands for that back end, called directly. */
enum contender {
  ONSOC = -1,
  OPENSSL = -2,
  LINUX_AESNI = -3,
  LINUX_AVX2 = -4,
  LINUX_AVX512 = -5
};

struct linux_key {
  _Alignas(64) uint32_t words[121];
};

typedef void linux_xts(const struct linux_key *, const uint8_t *in,
                       uint8_t *out, unsigned size, uint8_t *tweak);
typedef void linux_cbc(const struct linux_key *, uint8_t *out,
                       const uint8_t *in, unsigned size, uint8_t *iv);
linux_xts aes_xts_encrypt_aesni_avx, aes_xts_decrypt_aesni_avx,
    aes_xts_encrypt_vaes_avx2, aes_xts_decrypt_vaes_avx2,
    aes_xts_encrypt_vaes_avx10_512, aes_xts_decrypt_vaes_avx10_512;
linux_cbc aesni_cbc_enc, aesni_cbc_dec;
void aesni_set_key(struct linux_key *, const uint8_t *raw, unsigned size);
void aes_xts_encrypt_iv(const struct linux_key *, uint8_t *iv);
void aes_ctr_enc_256_avx_by8(const uint8_t *in, uint8_t *iv,
                             const struct linux_key *, uint8_t *out,
                             unsigned size);

static _Alignas(4096) uint8_t data[64 * 1024];
static uint8_t master[32], raw[64], iv[16];
static struct onsoc_aes_key key;
static struct linux_key linux_keys[2];
static EVP_CIPHER_CTX *context;

static void set_up(enum mode mode, size_t size) {
  for (size_t i = 0; i != sizeof raw; ++i)
    raw[i] = i;
  memset(data, 1, size);
  memset(iv, 2, sizeof iv);
  aesni_set_key(&linux_keys[0], raw, 32);
  aesni_set_key(&linux_keys[1], raw + 32, 32);

  bool xts = mode <= XTS_DECRYPT;
  const EVP_CIPHER *cipher = xts           ? EVP_aes_256_xts()
                             : mode == CTR ? EVP_aes_256_ctr()
                                           : EVP_aes_256_cbc();
  EVP_CIPHER_CTX_free(context);
  context = EVP_CIPHER_CTX_new();
  if (!EVP_CipherInit_ex(context, cipher, NULL, raw, iv,
                         mode != XTS_DECRYPT && mode != CBC_DECRYPT) ||
      !EVP_CIPHER_CTX_set_padding(context, 0) ||
      (xts ? onsoc_aes_xts_setkey(&key, master, raw, 64)
           : onsoc_aes_setkey(&key, master, raw, 32)))
    errx(1, "cannot set the keys");
}

static void run_linux(enum contender contender, enum mode mode, size_t size) {
  static linux_xts *const xts[][2] = {
      {aes_xts_encrypt_aesni_avx, aes_xts_decrypt_aesni_avx},
      {aes_xts_encrypt_vaes_avx2, aes_xts_decrypt_vaes_avx2},
      {aes_xts_encrypt_vaes_avx10_512, aes_xts_decrypt_vaes_avx10_512}};
  if (mode == CTR) {
    aes_ctr_enc_256_avx_by8(data, iv, linux_keys, data, size);
  } else if (mode >= CBC_ENCRYPT) {
    (mode == CBC_ENCRYPT ? aesni_cbc_enc : aesni_cbc_dec)(linux_keys, data,
                                                          data, size, iv);
  } else {
    uint8_t tweak[sizeof iv];
    aes_xts_encrypt_iv(&linux_keys[1], memcpy(tweak, iv, sizeof iv));
    xts[LINUX_AESNI - contender][mode](linux_keys, data, data, size, tweak);
  }
}

static int run_backend(const struct backend *backend, enum mode mode,
                       size_t size) {
  if (mode <= XTS_DECRYPT)
    return (mode == XTS_ENCRYPT ? backend->xts_encrypt : backend->xts_decrypt)(
        &key, master, data, data, size, iv, 0);
  return (mode == CTR ? backend->ctr
          : mode == CBC_ENCRYPT
              ? backend->cbc_encrypt
              : backend->cbc_decrypt)(&key, master, data, data, size, iv);
}

static int run_api(enum mode mode, size_t size) {
  if (mode <= XTS_DECRYPT)
    return (mode == XTS_ENCRYPT
                ? onsoc_aes_xts_encrypt
                : onsoc_aes_xts_decrypt)(&key, master, data, data, size, iv);
  return (mode == CTR ? onsoc_aes_ctr
          : mode == CBC_ENCRYPT
              ? onsoc_aes_cbc_encrypt
              : onsoc_aes_cbc_decrypt)(&key, master, data, data, size, iv);
}

/* OpenSSL is spared the EVP_CipherInit_ex that each new XTS unit would need. */
static void run(int contender, enum mode mode, size_t size) {
  int written, failed = 0;
  if (contender >= 0)
    failed = run_backend(&onsoc_aes_backends[contender], mode, size);
  else if (contender == ONSOC)
    failed = run_api(mode, size);
  else if (contender == OPENSSL)
    failed = !EVP_CipherUpdate(context, data, &written, data, size);
  else
    run_linux(contender, mode, size);
  if (failed)
    errx(1, "contender %d failed", contender);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

/* The name of a back end, or NULL if this CPU cannot run it. */
const char *backend_name(unsigned id) {
  return id < BACKEND_COUNT && onsoc_aes_cpu_runs(id)
             ? onsoc_aes_backends[id].name
             : NULL;
}

const uint8_t *output(int contender, enum mode mode, size_t size) {
  set_up(mode, size);
  run(contender, mode, size);
  return data;
}

/* Seconds a call, in the fastest of some bursts too short to be preempted. */
double measure(int contender, enum mode mode, size_t size) {
  set_up(mode, size);
  size_t calls = 4 * sizeof data / size;
  double best = INFINITY;
  for (int burst = 0; burst != 10; ++burst) {
    double start = now();
    for (size_t call = 0; call != calls; ++call)
      run(contender, mode, size);
    best = fmin(best, now() - start);
  }
  return best / calls;
}
