// test/aes checks the tables, by their results.
// RUN: %for-backend armv8_neon %s | onsoc-aes-opt --aes-expand-to-permutes | FileCheck %s --implicit-check-not=aes.round --implicit-check-not=aes.load
// RUN: %for-backend ssse3 %s | onsoc-aes-opt --aes-expand-to-permutes | FileCheck %s --check-prefix=X86
// RUN: %for-backend armv7_neon %s | onsoc-aes-opt --aes-expand-to-permutes | FileCheck %s --check-prefix=HALVES
// RUN: %for-backend aesni %s | onsoc-aes-opt --aes-expand-to-permutes | FileCheck %s --check-prefix=NATIVE --implicit-check-not=aes.lookup

// HALVES-NOT: lower_half
// CHECK-LABEL: @last
// CHECK:         aes.shift right %arg0 by 4 within 8
// CHECK-COUNT-2: aes.lookup
// CHECK:         aes.shuffle %{{.*}} [0, 5, 10, 15, 4, 9, 14, 3, 8, 13, 2, 7, 12, 1, 6, 11]
// CHECK-COUNT-7: aes.lookup
// CHECK-NOT:     aes.lookup
// CHECK:         aes.constant [99, 99,
// CHECK:         aes.xor %{{.*}}, %arg1
// X86:    aes.shift right %arg0 by 4 within 16
// NATIVE: aes.round last
func.func @last(%state: !aes.secret, %key: !aes.secret) -> !aes.secret {
  %result = aes.round last %state, %key
  return %result : !aes.secret
}

// Three times a byte is the sum of its two other multiples.
// CHECK-LABEL: @middle
// CHECK-COUNT-11: aes.lookup
// CHECK-NOT:      aes.lookup
// CHECK:          return
func.func @middle(%state: !aes.secret, %key: !aes.secret) -> !aes.secret {
  %result = aes.round %state, %key
  return %result : !aes.secret
}

// CHECK-LABEL: @unmix
// CHECK:         aes.shuffle %{{.*}} [1, 0, 3, 2, 5, 4, 7, 6]
// CHECK:         aes.constant [0, 14, 28, 18, 56, 54, 36, 42, 112, 126, 108, 98, 72, 70, 84, 90]
// CHECK-COUNT-2: aes.shuffle
// CHECK-NOT:     aes.shuffle
// CHECK:         return
func.func @unmix(%key: !aes.secret) -> !aes.secret {
  %result = aes.inverse_mix_columns %key
  return %result : !aes.secret
}

// ARMv7 substitutes one of four equal columns, with half the instructions.
// HALVES-LABEL:   @one_word
// HALVES-COUNT-9: aes.lookup lower_half
// HALVES:         aes.shuffle %{{.*}} [0, 0, 0, 0]
func.func @one_word(%words: !aes.secret, %key: !aes.secret) -> !aes.secret {
  %word = aes.shuffle %words [3, 3, 3, 3]
  %result = aes.round last %word, %key
  return %result : !aes.secret
}
