// RUN: %for-backend armv8_neon %s | onsoc-aes-opt --aes-share-constants | FileCheck %s --check-prefix=ONCE --implicit-check-not=aes.constant
// RUN: %for-backend armv7_neon %s | onsoc-aes-opt --aes-share-constants | FileCheck %s --check-prefix=TWICE
// RUN: %for-backend ssse3 %s | onsoc-aes-opt --aes-share-constants | FileCheck %s --check-prefix=TWICE

func.func private @make() -> (!aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret)
func.func private @use(!aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret)

// Thirteen values are alive between the two uses. With the reserve, that leaves
// a register out of 32, but not out of 16.
// ONCE: aes.constant
// TWICE-COUNT-2: aes.constant
func.func @crowded(%out: !aes.buffer<output>, %at: index) {
  %first = aes.constant [7]
  aes.store %first, %out[%at] : !aes.buffer<output>
  %v:13 = call @make() : () -> (!aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret)
  call @use(%v#0, %v#1, %v#2, %v#3, %v#4, %v#5, %v#6, %v#7, %v#8, %v#9, %v#10, %v#11, %v#12)
      : (!aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret) -> ()
  %second = aes.constant [7]
  aes.store %second, %out[%at] : !aes.buffer<output>
  return
}
