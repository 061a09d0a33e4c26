// Each file here uses one operation as a program would. Stock Clang compiles
// it, and it handles addresses only, so whatever leaks is the library's doing.

#ifndef ONSOC_SOAK_LIBRARIES_CALL_H
#define ONSOC_SOAK_LIBRARIES_CALL_H

#include <stddef.h>
#include <stdint.h>

// `in` holds a message of `size` bytes, and these.
enum { NONCE = 0x3000, EXTRA_DATA = 0x3040, EXTRA_SIZE = 21 };
// `secret` holds a key and then a tag. `out` gets a text and then a tag.
enum { TAG = 0x3000 };

// Returns 0 if the library reports success. Contexts go in `state`.
long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size);

// Where random bytes will not do, makes them valid input. `in` must not come to
// depend on `secret`. It is compiled only with -DPREPARE.
void prepare(uint8_t *in, uint8_t *secret, size_t size);

// The leak test compares the registers here.
void between_calls(void);

#endif
