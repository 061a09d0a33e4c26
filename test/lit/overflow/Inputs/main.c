/* Prints what `work` makes of each length. */

#include <stddef.h>
#include <stdio.h>

int work(unsigned char *out, const unsigned char *key, const unsigned char *in, size_t size);

int main(void) {
  static _Alignas(16) unsigned char out[512], key[512], in[512];
  for (size_t i = 0; i < sizeof in; i++)
    key[i] = i * 37 + 11, in[i] = i * i + 3;
  for (size_t size = 0; size < 300; size += size < 70 ? 1 : 19) {
    unsigned sum = work(out, key, in, size);
    for (size_t i = 0; i < sizeof out; i++)
      sum = sum * 31 + out[i];
    printf("%zu %x\n", size, sum);
  }
}
