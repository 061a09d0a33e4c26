#include <sys/random.h>

#define get_random_bytes getentropy
#define get_random_bytes_wait getentropy
