/*===- driver.c - Run one back end on requests from standard input --------===*/

/* Usage: driver [BACKEND]
 *
 * BACKEND is a name, or `api` for <onsoc/aes.h>. With none, it prints the one
 * that the library chooses, and for each whether the CPU runs it and whether it
 * passes the self-test. driver.py has the other end of the protocol. */

#include "runtime/aes_onsoc/library/backends.h"

#include <onsoc/aes.h>

#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum routine {
  WRAP,
  XTS_WRAP,
  ECB_ENCRYPT,
  ECB_DECRYPT,
  CBC_ENCRYPT,
  CBC_DECRYPT,
  CTR,
  XTS_ENCRYPT,
  XTS_DECRYPT,
  XTS_ENCRYPT_SECTORS,
  XTS_DECRYPT_SECTORS,
  GCM_ENCRYPT,
  GCM_DECRYPT,
  /* Only back ends have these. For CCM, `iv` is the tag, and the input starts
   * with the three formatted blocks. */
  DERIVE,
  CCM_TAG,
  CCM_CHECK,
  /* `tag` is its state, and the associated data its piece. */
  GCM_HASH,
  /* The associated data starts with the nonce. */
  AEGIS_ENCRYPT,
  AEGIS_DECRYPT
};

/* `size` bytes of input follow, and `aad_size` of associated data. */
struct request {
  uint32_t routine, size, first_block, count, aad_size, excess;
  /* The distances of the buffers' ends from an unmapped page. */
  uint8_t in_gap, out_gap;
  /* `at_start` measures from their starts to the page before instead. */
  uint8_t in_place, at_start;
  uint8_t master[32], iv[16], tag[16];
  struct onsoc_aes_key key;
};

/* The output buffer follows, with its gap. */
struct reply {
  int32_t status;
  uint8_t iv[16], tag[16];
  struct onsoc_aes_key key;
};

enum { CAPACITY = 17 << 20, GUARD = 1 << 16, UNTOUCHED = 0xa5 };

static uint8_t *map_between_guards(void) {
  uint8_t *all = mmap(NULL, CAPACITY + 2 * GUARD, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (all == MAP_FAILED ||
      mprotect(all + GUARD, CAPACITY, PROT_READ | PROT_WRITE))
    err(1, "mmap");
  return all + GUARD;
}

/* The size of one sector or message, as the routine is told it. */
static size_t unit_size(const struct request *r) {
  return (r->count ? r->size / r->count : r->size) +
         ((uint64_t)r->excess << 32);
}

#define SECTORS &r->key, r->master, out, in, unit_size(r), r->count, r->iv
#define GCM                                                                    \
  &r->key, r->master, out, in, unit_size(r), r->iv, aad, r->aad_size, r->tag
#define AEGIS                                                                  \
  &r->key, r->master, out, in, r->size, aad, aad + 32, r->aad_size - 32, r->tag

static int call_api(struct request *r, uint8_t *out, const uint8_t *in,
                    const uint8_t *aad) {
  switch (r->routine) {
  case WRAP:
    return onsoc_aes_setkey(&r->key, r->master, in, r->size);
  case XTS_WRAP:
    return onsoc_aes_xts_setkey(&r->key, r->master, in, r->size);
  case ECB_ENCRYPT:
    return onsoc_aes_ecb_encrypt(&r->key, r->master, out, in, r->size);
  case ECB_DECRYPT:
    return onsoc_aes_ecb_decrypt(&r->key, r->master, out, in, r->size);
  case CBC_ENCRYPT:
    return onsoc_aes_cbc_encrypt(&r->key, r->master, out, in, r->size, r->iv);
  case CBC_DECRYPT:
    return onsoc_aes_cbc_decrypt(&r->key, r->master, out, in, r->size, r->iv);
  case CTR:
    return onsoc_aes_ctr(&r->key, r->master, out, in, r->size, r->iv);
  case XTS_ENCRYPT:
    return onsoc_aes_xts_encrypt(&r->key, r->master, out, in, r->size, r->iv);
  case XTS_DECRYPT:
    return onsoc_aes_xts_decrypt(&r->key, r->master, out, in, r->size, r->iv);
  case XTS_ENCRYPT_SECTORS:
    return onsoc_aes_xts_encrypt_sectors(SECTORS);
  case XTS_DECRYPT_SECTORS:
    return onsoc_aes_xts_decrypt_sectors(SECTORS);
  case GCM_ENCRYPT:
    return onsoc_aes_gcm_encrypt(GCM);
  case GCM_DECRYPT:
    return onsoc_aes_gcm_decrypt(GCM);
  }
  errx(1, "no routine %u", r->routine);
}

static int call_backend(const struct backend *b, struct request *r,
                        uint8_t *out, const uint8_t *in, const uint8_t *aad) {
  switch (r->routine) {
  case WRAP:
    return b->wrap(&r->key, r->master, in, r->size);
  case XTS_WRAP:
    return b->wrap(&r->key, r->master, in, r->size / 2 | ONSOC_AES_FORMAT_XTS);
  case ECB_ENCRYPT:
    return b->ecb_encrypt(&r->key, r->master, out, in, r->size);
  case ECB_DECRYPT:
    return b->ecb_decrypt(&r->key, r->master, out, in, r->size);
  case CBC_ENCRYPT:
    return b->cbc_encrypt(&r->key, r->master, out, in, r->size, r->iv);
  case CBC_DECRYPT:
    return b->cbc_decrypt(&r->key, r->master, out, in, r->size, r->iv);
  case CTR:
    return b->ctr(&r->key, r->master, out, in, r->size, r->iv);
  case XTS_ENCRYPT:
    return b->xts_encrypt(&r->key, r->master, out, in, r->size, r->iv,
                          r->first_block);
  case XTS_DECRYPT:
    return b->xts_decrypt(&r->key, r->master, out, in, r->size, r->iv,
                          r->first_block);
  case XTS_ENCRYPT_SECTORS:
    return b->xts_encrypt_sectors(SECTORS);
  case XTS_DECRYPT_SECTORS:
    return b->xts_decrypt_sectors(SECTORS);
  case GCM_ENCRYPT:
    return b->gcm_encrypt(GCM);
  case GCM_DECRYPT:
    return b->gcm_decrypt(GCM);
  case GCM_HASH:
    return b->gcm_hash(&r->key, r->master, r->tag, in, r->size,
                       (const void *)aad);
  case AEGIS_ENCRYPT:
    return b->aegis_encrypt(AEGIS);
  case AEGIS_DECRYPT:
    return b->aegis_decrypt(AEGIS);
  case DERIVE:
    return b->derive(&r->key, r->master, in);
  case CCM_TAG:
  case CCM_CHECK:
    return b->ccm_tag(&r->key, r->master, r->iv, in + 48, r->size - 48, in,
                      r->routine == CCM_CHECK);
  }
  errx(1, "no routine %u", r->routine);
}

static uint8_t *place(uint8_t *area, const struct request *r, size_t gap) {
  return area + (r->at_start ? gap : CAPACITY - gap - r->size);
}

/* A null `backend` is the API. */
static void serve(const struct backend *backend) {
  uint8_t *in_area = map_between_guards(), *out_area = map_between_guards();
  uint8_t *aad_area = map_between_guards();
  struct request r;
  while (fread(&r, sizeof r, 1, stdin) == 1) {
    if (r.size > CAPACITY - UINT8_MAX || r.aad_size > CAPACITY)
      errx(1, "the request is too large");
    uint8_t *out = place(out_area, &r, r.out_gap);
    uint8_t *in = r.in_place ? out : place(in_area, &r, r.in_gap);
    uint8_t *watched = r.at_start ? out_area : out;
    memset(watched, UNTOUCHED, r.size + r.out_gap);
    uint8_t *aad = aad_area + (r.at_start ? 0 : CAPACITY - r.aad_size);
    if (fread(in, 1, r.size, stdin) != r.size ||
        fread(aad, 1, r.aad_size, stdin) != r.aad_size)
      errx(1, "the request is cut short");

    struct reply reply;
    reply.status = backend ? call_backend(backend, &r, out, in, aad)
                           : call_api(&r, out, in, aad);
    memcpy(reply.iv, r.iv, sizeof r.iv);
    memcpy(reply.tag, r.tag, sizeof r.tag);
    reply.key = r.key;
    fwrite(&reply, sizeof reply, 1, stdout);
    fwrite(watched, 1, r.size + r.out_gap, stdout);
  }
}

static void report(void) {
  puts(onsoc_aes_backend() ? onsoc_aes_backend() : "none");
  for (enum backend_id id = 0; id != BACKEND_COUNT; ++id) {
    const struct backend *backend = &onsoc_aes_backends[id];
    printf("%s %s\n", backend->name,
           !onsoc_aes_cpu_runs(id)               ? "absent"
           : onsoc_aes_passes_self_test(backend) ? "passes"
                                                 : "fails");
  }
}

static const struct backend *find_backend(const char *name) {
  for (enum backend_id id = 0; id != BACKEND_COUNT; ++id)
    if (!strcmp(name, onsoc_aes_backends[id].name))
      return &onsoc_aes_backends[id];
  errx(1, "no back end %s", name);
}

int main(int argc, char **argv) {
  if (argc == 1)
    report();
  else
    serve(strcmp(argv[1], "api") ? find_backend(argv[1]) : NULL);
  return 0;
}
