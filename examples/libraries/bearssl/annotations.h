// BearSSL: AES-GCM from aes_ct and ghash_ctmul32, which are constant-time.

#include <bearssl.h>
#include <onsoc.h>

// Between calls, the expanded key is in its owner's memory.
ONSOC_STATE_FIELD(br_aes_ct_ctr_keys, skey);
void br_aes_ct_ctr_init(br_aes_ct_ctr_keys *ctx, ONSOC_SECRET const void *key,
                        size_t len);
uint32_t br_aes_ct_ctr_run(const br_aes_ct_ctr_keys *ctx, const void *iv,
                           uint32_t cc, ONSOC_OUTPUT void *data, size_t len);

// GCM's counter is secret too: unless the IV has 12 bytes, it is a hash of it.
ONSOC_STATE_FIELD(br_gcm_context, h);
ONSOC_STATE_FIELD(br_gcm_context, j0_1);
ONSOC_STATE_FIELD(br_gcm_context, j0_2);
ONSOC_STATE_FIELD(br_gcm_context, jc);
ONSOC_STATE_FIELD(br_gcm_context, buf);
ONSOC_STATE_FIELD(br_gcm_context, y);
void br_gcm_run(br_gcm_context *ctx, int encrypt, ONSOC_OUTPUT void *data,
                size_t len);
void br_gcm_get_tag(br_gcm_context *ctx, ONSOC_OUTPUT void *tag);
void br_gcm_get_tag_trunc(br_gcm_context *ctx, ONSOC_OUTPUT void *tag,
                          size_t len);

// Whether a tag is right is published.
ONSOC_OUTPUT uint32_t br_gcm_check_tag(br_gcm_context *ctx,
                                       ONSOC_SECRET const void *tag);
ONSOC_OUTPUT uint32_t br_gcm_check_tag_trunc(br_gcm_context *ctx,
                                             ONSOC_SECRET const void *tag,
                                             size_t len);
