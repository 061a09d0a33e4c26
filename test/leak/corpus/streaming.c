// A toy HMAC behind init, update and final: copies of run-time lengths into a
// buffer.

// entry: toy_hmac(output*, public*, 45, secret*, 11)
// expect: confined

#include "../prelude.h"

enum { BLOCK_SIZE = 32, DIGEST_SIZE = 16 };

struct hash {
  u32 state[4];
  u8 buffer[BLOCK_SIZE];
  size_t used;
};

static void compress(struct hash *hash) {
  u32 *s = hash->state;
  for (int i = 0; i < 16; i++)
    s[i % 4] +=
        rotl_u32(s[(i + 1) % 4] ^ load_u32(hash->buffer + 4 * (i % 8)), 7);
  hash->used = 0;
}

static void update(struct hash *hash, const u8 *bytes, size_t size) {
  while (size) {
    const size_t room = BLOCK_SIZE - hash->used,
                 part = size < room ? size : room;
    __builtin_memcpy(hash->buffer + hash->used, bytes, part);
    hash->used += part, bytes += part, size -= part;
    if (hash->used == BLOCK_SIZE)
      compress(hash);
  }
}

static void init(struct hash *hash, const u8 *key, size_t key_size, u8 pad) {
  u8 block[BLOCK_SIZE] = {0};
  __builtin_memcpy(block, key, key_size);
  for (int i = 0; i < BLOCK_SIZE; i++)
    block[i] ^= pad;
  *hash = (struct hash){.state = {1}};
  update(hash, block, sizeof block);
}

static void final(struct hash *hash, u8 *digest) {
  hash->buffer[hash->used++] = 0x80;
  __builtin_memset(hash->buffer + hash->used, 0, BLOCK_SIZE - hash->used);
  compress(hash);
  __builtin_memcpy(digest, hash->state, DIGEST_SIZE);
  wipe_behind_barrier(hash, sizeof *hash);
}

void toy_hmac(ONSOC_OUTPUT u8 *tag, const u8 *message, size_t size,
              ONSOC_SECRET const u8 *key, size_t key_size) {
  if (key_size > BLOCK_SIZE)
    return;
  struct hash hash;
  u8 inner[DIGEST_SIZE];
  init(&hash, key, key_size, 0x36);
  update(&hash, message, size);
  final(&hash, inner);
  init(&hash, key, key_size, 0x5c);
  update(&hash, inner, sizeof inner);
  final(&hash, tag);
}
