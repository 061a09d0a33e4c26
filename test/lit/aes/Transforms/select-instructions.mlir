// RUN: %for-backend aesni %s | onsoc-aes-opt --aes-select-instructions | FileCheck %s --check-prefixes=CHECK,AESNI
// RUN: %for-backend armv8_ce %s | onsoc-aes-opt --aes-select-instructions | FileCheck %s --check-prefixes=CHECK,ARM

// CHECK-LABEL: @shuffles
// CHECK-NEXT: aes.shuffle %arg0 [3, 3, 3, 3]
// CHECK-NEXT: aes.shuffle %0 [-1, 0, 1, 2, 3, 4, 5, 6]
// CHECK-NEXT: %[[MASK:.*]] = aes.constant [0, 1, -1, -1, -1, -1, -1, -1, 8, 9, -1, -1, -1, -1, -1, -1]
// CHECK-NEXT: aes.lookup %1[%[[MASK]]]
func.func @shuffles(%block: !aes.secret) -> !aes.secret {
  %words = aes.shuffle %block [3, 3, 3, 3]
  %slid = aes.shuffle %words [-1, 0, 1, 2, 3, 4, 5, 6]
  %masked = aes.shuffle %slid [0, -1, -1, -1, 4, -1, -1, -1]
  return %masked : !aes.secret
}

// CHECK-LABEL: @neighbours
// AESNI: aes.lookup
// ARM-NEXT: aes.shuffle
func.func @neighbours(%block: !aes.secret) -> !aes.secret {
  %exchanged = aes.shuffle %block [1, 0, 3, 2, 5, 4, 7, 6]
  return %exchanged : !aes.secret
}

// CHECK-LABEL: @last_round
// AESNI-NEXT: %[[KEY:.*]] = aes.xor %arg1, %arg2
// AESNI-NEXT: aes.round last %arg0, %[[KEY]]
// ARM-NEXT:   aes.round last %arg0, %arg1
func.func @last_round(%state: !aes.secret, %key: !aes.secret, %tweak: !aes.secret) -> !aes.secret {
  %output = aes.round last %state, %key
  %result = aes.xor %output, %tweak
  return %result : !aes.secret
}

// CHECK-LABEL: @sum_of_sums
// CHECK-NEXT: aes.xor
// AESNI-NEXT: aes.opaque
// CHECK-NEXT: aes.xor
// CHECK-NEXT: return
func.func @sum_of_sums(%a: !aes.secret, %b: !aes.secret, %c: !aes.secret) -> !aes.secret {
  %two = aes.xor %a, %b
  %three = aes.xor %two, %c
  return %three : !aes.secret
}
