#include <linux/types.h>

// Not constant-time. Only the self-test reaches it.
#define crypto_memneq memcmp
