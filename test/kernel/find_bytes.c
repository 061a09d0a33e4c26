// Prints which of the byte strings on standard input (hex, one a line, of
// 2 to 64 bytes) occur in a file, at any alignment.

#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MaxNeedles = 8192, MaxSize = 64 };

static struct Needle {
  char Hex[2 * MaxSize + 1];
  unsigned char Bytes[MaxSize];
  size_t Size;
  bool Found;
  struct Needle *Next;
} Needles[MaxNeedles], *ByPrefix[1 << 16];

static unsigned prefix(const unsigned char *Bytes) {
  return Bytes[0] | Bytes[1] << 8;
}

int main(int Argc, char **Argv) {
  int File = Argc == 2 ? open(Argv[1], O_RDONLY) : -1;
  size_t Size = lseek(File, 0, SEEK_END);
  const unsigned char *Data = mmap(NULL, Size, PROT_READ, MAP_PRIVATE, File, 0);
  if (Data == MAP_FAILED)
    err(2, "cannot read the file");

  for (struct Needle *N = Needles; scanf("%128s", N->Hex) == 1; ++N) {
    if (N == &Needles[MaxNeedles - 1])
      errx(2, "too many strings");
    while (N->Hex[2 * N->Size] &&
           sscanf(&N->Hex[2 * N->Size], "%2hhx", &N->Bytes[N->Size]) == 1)
      ++N->Size;
    N->Next = ByPrefix[prefix(N->Bytes)];
    ByPrefix[prefix(N->Bytes)] = N;
  }

  for (size_t At = 0; At + 2 <= Size; ++At)
    for (struct Needle *N = ByPrefix[prefix(Data + At)]; N; N = N->Next)
      if (!N->Found && N->Size <= Size - At &&
          !memcmp(Data + At, N->Bytes, N->Size)) {
        N->Found = true;
        puts(N->Hex);
      }
  return 0;
}
