/*===- timed.c - AES-256 from onsoc, OpenSSL and Linux, on x86-64 ---------===*/

#include "runtime/aes_onsoc/library/backends.h"

#include <onsoc/aes.h>

#include <err.h>
#include <math.h>
#include <openssl/evp.h>
#include <string.h>
#include <time.h>

enum mode {
  XTS_ENCRYPT,
  XTS_DECRYPT,
  SECTORS_ENCRYPT,
  SECTORS_DECRYPT,
  GCM_ENCRYPT,
  GCM_DECRYPT,
  CBC_ENCRYPT,
  CBC_DECRYPT,
  CTR
};
/* A back end's own number stands for that back end, called directly. */
enum contender {
  ONSOC = -1,
  OPENSSL = -2,
  LINUX_128 = -3,
  LINUX_256 = -4,
  LINUX_512 = -5
};
enum { SECTOR = 512, AAD_SIZE = 13 };

/* Room for the round keys, and for GCM's powers of H after them. */
struct linux_key {
  _Alignas(64) uint32_t words[256];
};

typedef void linux_xts(const struct linux_key *, const uint8_t *in,
                       uint8_t *out, unsigned size, uint8_t *tweak);
typedef void linux_cbc(const struct linux_key *, uint8_t *out,
                       const uint8_t *in, unsigned size, uint8_t *iv);
typedef void linux_powers(struct linux_key *);
typedef void linux_aad(const struct linux_key *, uint8_t *digest,
                       const uint8_t *aad, int size);
typedef void linux_gcm(const struct linux_key *, const uint32_t *counter,
                       uint8_t *digest, const uint8_t *in, uint8_t *out,
                       int size);
typedef void linux_sign(const struct linux_key *, const uint32_t *counter,
                        uint8_t *digest, uint64_t aad_size, uint64_t size);
typedef bool linux_check(const struct linux_key *, const uint32_t *counter,
                         const uint8_t *digest, uint64_t aad_size,
                         uint64_t size, const uint8_t *tag, int tag_size);

linux_cbc aesni_cbc_enc, aesni_cbc_dec;
void aesni_set_key(struct linux_key *, const uint8_t *raw, unsigned size);
void aes_xts_encrypt_iv(const struct linux_key *, uint8_t *iv);
void aes_ctr_enc_256_avx_by8(const uint8_t *in, uint8_t *iv,
                             const struct linux_key *, uint8_t *out,
                             unsigned size);

/* The ends of the names of Linux's routines, for each vector width. */
#define FOR_EACH_WIDTH(X)                                                      \
  X(aesni_avx, aesni_avx, aesni_avx)                                           \
  X(vaes_avx2, vaes_avx10_256, vaes_avx10)                                     \
  X(vaes_avx10_512, vaes_avx10_512, vaes_avx10)

#define DECLARE(XTS, GCM, ENDS)                                                \
  linux_xts aes_xts_encrypt_##XTS, aes_xts_decrypt_##XTS;                      \
  linux_gcm aes_gcm_enc_update_##GCM, aes_gcm_dec_update_##GCM;                \
  linux_powers aes_gcm_precompute_##GCM;                                       \
  linux_aad aes_gcm_aad_update_##ENDS;                                         \
  linux_sign aes_gcm_enc_final_##ENDS;                                         \
  linux_check aes_gcm_dec_final_##ENDS;
FOR_EACH_WIDTH(DECLARE)

#define ROW(XTS, GCM, ENDS)                                                    \
  {{aes_xts_encrypt_##XTS, aes_xts_decrypt_##XTS},                             \
   {aes_gcm_enc_update_##GCM, aes_gcm_dec_update_##GCM},                       \
   aes_gcm_precompute_##GCM,                                                   \
   aes_gcm_aad_update_##ENDS,                                                  \
   aes_gcm_enc_final_##ENDS,                                                   \
   aes_gcm_dec_final_##ENDS},
static const struct linux_routines {
  linux_xts *xts[2];
  linux_gcm *gcm[2];
  linux_powers *powers;
  linux_aad *aad;
  linux_sign *sign;
  linux_check *check;
} linux_routines[] = {FOR_EACH_WIDTH(ROW)};

/* All is done in place, except that GCM decrypts `sealed`, whose tag holds. */
static _Alignas(4096) uint8_t data[64 * 1024], sealed[sizeof data];
static uint8_t master[32], raw[64], iv[16], aad[AAD_SIZE], tag[16];
static struct onsoc_aes_key key;
static struct linux_key linux_keys[2];
static EVP_CIPHER_CTX *context;

static bool is_xts(enum mode mode) { return mode <= SECTORS_DECRYPT; }
static bool is_gcm(enum mode mode) { return mode / 2 == GCM_ENCRYPT / 2; }
static bool decrypts(enum mode mode) { return mode % 2; }

static size_t unit_size(enum mode mode, size_t size) {
  return mode / 2 == SECTORS_ENCRYPT / 2 ? SECTOR : size;
}

static uint8_t *iv_of_unit(uint8_t *copy, size_t number) {
  unsigned __int128 integer;
  memcpy(&integer, iv, sizeof iv);
  integer += number;
  return memcpy(copy, &integer, sizeof iv);
}

static void set_up(int contender, enum mode mode, size_t size) {
  for (size_t i = 0; i != sizeof raw; ++i)
    raw[i] = i;
  memset(data, 1, size);
  memset(iv, 2, sizeof iv);
  aesni_set_key(&linux_keys[0], raw, 32);
  aesni_set_key(&linux_keys[1], raw + 32, 32);
  if (contender <= LINUX_128 && is_gcm(mode))
    linux_routines[LINUX_128 - contender].powers(linux_keys);

  const EVP_CIPHER *cipher = is_xts(mode)   ? EVP_aes_256_xts()
                             : is_gcm(mode) ? EVP_aes_256_gcm()
                             : mode == CTR  ? EVP_aes_256_ctr()
                                            : EVP_aes_256_cbc();
  EVP_CIPHER_CTX_free(context);
  context = EVP_CIPHER_CTX_new();
  if (!EVP_CipherInit_ex(context, cipher, NULL, raw, iv, !decrypts(mode)) ||
      !EVP_CIPHER_CTX_set_padding(context, 0) ||
      (is_xts(mode) ? onsoc_aes_xts_setkey(&key, master, raw, 64)
                    : onsoc_aes_setkey(&key, master, raw, 32)) ||
      (mode == GCM_DECRYPT &&
       onsoc_aes_gcm_encrypt(&key, master, sealed, data, size, iv, aad,
                             AAD_SIZE, tag)))
    errx(1, "cannot set the keys");
  if (mode == GCM_DECRYPT)
    memset(data, 0, size);
}

static bool run_linux_gcm(const struct linux_routines *routines, bool decrypt,
                          size_t size) {
  uint32_t counter[4] = {2};
  for (size_t word = 0; word != 3; ++word) {
    memcpy(&counter[3 - word], iv + 4 * word, 4);
    counter[3 - word] = __builtin_bswap32(counter[3 - word]);
  }
  uint8_t digest[16] = {0};
  routines->aad(linux_keys, digest, aad, AAD_SIZE);
  routines->gcm[decrypt](linux_keys, counter, digest, decrypt ? sealed : data,
                         data, size);
  if (decrypt)
    return routines->check(linux_keys, counter, digest, AAD_SIZE, size, tag,
                           sizeof tag);
  routines->sign(linux_keys, counter, digest, AAD_SIZE, size);
  return true;
}

static bool run_linux(const struct linux_routines *routines, enum mode mode,
                      size_t size) {
  if (is_gcm(mode))
    return run_linux_gcm(routines, decrypts(mode), size);
  if (mode == CTR) {
    aes_ctr_enc_256_avx_by8(data, iv, linux_keys, data, size);
  } else if (!is_xts(mode)) {
    (decrypts(mode) ? aesni_cbc_dec : aesni_cbc_enc)(linux_keys, data, data,
                                                     size, iv);
  } else {
    uint8_t tweak[sizeof iv];
    size_t unit = unit_size(mode, size);
    for (size_t at = 0, number = 0; at != size; at += unit) {
      aes_xts_encrypt_iv(&linux_keys[1], iv_of_unit(tweak, number++));
      routines->xts[decrypts(mode)](linux_keys, data + at, data + at, unit,
                                    tweak);
    }
  }
  return true;
}

static bool run_openssl_gcm(bool decrypt, size_t size) {
  int written;
  return EVP_CipherInit_ex(context, NULL, NULL, NULL, iv, -1) &&
         EVP_CipherUpdate(context, NULL, &written, aad, AAD_SIZE) &&
         EVP_CipherUpdate(context, data, &written, decrypt ? sealed : data,
                          size) &&
         (!decrypt || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG,
                                          sizeof tag, tag)) &&
         EVP_CipherFinal_ex(context, NULL, &written);
}

/* While it is timed, OpenSSL is spared setting the IV of each XTS unit. */
static bool run_openssl(enum mode mode, size_t size, bool timed) {
  if (is_gcm(mode))
    return run_openssl_gcm(decrypts(mode), size);
  int written;
  uint8_t next[sizeof iv];
  size_t unit = unit_size(mode, size);
  for (size_t at = 0; at != size; at += unit)
    if (!(timed || EVP_CipherInit_ex(context, NULL, NULL, NULL,
                                     iv_of_unit(next, at / unit), -1)) ||
        !EVP_CipherUpdate(context, data + at, &written, data + at, unit))
      return false;
  return true;
}

#define IN_PLACE &key, master, data, data
/* A back end's XTS takes one more argument than the library's. */
#define RUN_ONSOC(PREFIX, ...)                                                 \
  switch (mode) {                                                              \
  case XTS_ENCRYPT:                                                            \
    return PREFIX(xts_encrypt)(IN_PLACE, size, __VA_ARGS__);                   \
  case XTS_DECRYPT:                                                            \
    return PREFIX(xts_decrypt)(IN_PLACE, size, __VA_ARGS__);                   \
  case SECTORS_ENCRYPT:                                                        \
    return PREFIX(xts_encrypt_sectors)(IN_PLACE, SECTOR, size / SECTOR, iv);   \
  case SECTORS_DECRYPT:                                                        \
    return PREFIX(xts_decrypt_sectors)(IN_PLACE, SECTOR, size / SECTOR, iv);   \
  case GCM_ENCRYPT:                                                            \
    return PREFIX(gcm_encrypt)(IN_PLACE, size, iv, aad, AAD_SIZE, tag);        \
  case GCM_DECRYPT:                                                            \
    return PREFIX(gcm_decrypt)(&key, master, data, sealed, size, iv, aad,      \
                               AAD_SIZE, tag);                                 \
  case CBC_ENCRYPT:                                                            \
    return PREFIX(cbc_encrypt)(IN_PLACE, size, iv);                            \
  case CBC_DECRYPT:                                                            \
    return PREFIX(cbc_decrypt)(IN_PLACE, size, iv);                            \
  default:                                                                     \
    return PREFIX(ctr)(IN_PLACE, size, iv);                                    \
  }
#define OF_BACKEND(ROUTINE) backend->ROUTINE
#define OF_LIBRARY(ROUTINE) onsoc_aes_##ROUTINE

static int run_backend(const struct backend *backend, enum mode mode,
                       size_t size) {
  RUN_ONSOC(OF_BACKEND, iv, 0)
}

static int run_library(enum mode mode, size_t size) {
  RUN_ONSOC(OF_LIBRARY, iv)
}

static void run(int contender, enum mode mode, size_t size, bool timed) {
  bool done;
  if (contender >= 0)
    done = !run_backend(&onsoc_aes_backends[contender], mode, size);
  else if (contender == ONSOC)
    done = !run_library(mode, size);
  else if (contender == OPENSSL)
    done = run_openssl(mode, size, timed);
  else
    done = run_linux(&linux_routines[LINUX_128 - contender], mode, size);
  if (!done)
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
  set_up(contender, mode, size);
  run(contender, mode, size, false);
  return data;
}

/* Seconds a call, in the fastest of some bursts too short to be preempted. */
double measure(int contender, enum mode mode, size_t size) {
  set_up(contender, mode, size);
  size_t calls = 4 * sizeof data / size;
  double best = INFINITY;
  for (int burst = 0; burst != 10; ++burst) {
    double start = now();
    for (size_t call = 0; call != calls; ++call)
      run(contender, mode, size, true);
    best = fmin(best, now() - start);
  }
  return best / calls;
}
