// RUN: %for-backend aesni %s | onsoc-aes-opt --aes-select-instructions | FileCheck %s --check-prefixes=CHECK,AESNI
// RUN: %for-backend armv8_ce %s | onsoc-aes-opt --aes-select-instructions | FileCheck %s --check-prefixes=CHECK,ARM
// RUN: %for-backend vaes_avx512 %s | onsoc-aes-opt --aes-select-instructions | FileCheck %s --check-prefix=WIDE
// RUN: %for-backend vaes_avx2 %s | onsoc-aes-opt --aes-select-instructions | FileCheck %s --check-prefix=PACKED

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

// CHECK-LABEL: @round_constant
// CHECK: aes.xor %arg0, %0
// WIDE-LABEL: @round_constant
// WIDE-NEXT: %[[SHIFTED:.*]] = aes.shuffle
// WIDE-NEXT: %[[CONSTANT:.*]] = aes.round_constant
// WIDE-NEXT: %[[EARLY:.*]] = aes.xor %arg0, %[[CONSTANT]]
// WIDE-NEXT: aes.xor %[[EARLY]], %[[SHIFTED]]
func.func @round_constant(%words: !aes.secret, %number: index) -> !aes.secret {
  %shifted = aes.shuffle %words [-1, 0]
  %sums = aes.xor %words, %shifted
  %constant = aes.round_constant %number
  %key = aes.xor %sums, %constant
  return %key : !aes.secret
}

// The last round's key and the next tweak need not wait for the rounds.
// CHECK-LABEL: @works_ahead
// CHECK: scf.for
// CHECK-NEXT: aes.round %
// WIDE-LABEL: @works_ahead
// WIDE: scf.for
// WIDE-NEXT: aes.xor
// WIDE-NEXT: aes.shift
// WIDE-NEXT: aes.round %
// WIDE-NEXT: aes.round last
// WIDE-NEXT: aes.store
func.func @works_ahead(%key: !aes.secret<4>, %out: !aes.buffer<output>, %from: index, %to: index, %step: index) {
  scf.for %at = %from to %to step %step iter_args(%tweak = %key) -> !aes.secret<4> {
    %middle = aes.round %tweak, %key : !aes.secret<4>
    %last = aes.round last %middle, %key : !aes.secret<4>
    %output = aes.xor %last, %tweak : !aes.secret<4>
    %next = aes.shift left %tweak by 1 within 64 : !aes.secret<4>
    aes.store %output, %out[%at] : !aes.buffer<output>, !aes.secret<4>
    scf.yield %next : !aes.secret<4>
  }
  return
}

// Nor need the input, unless it comes after a store or a hash has the registers.
// WIDE-LABEL: @loads_early
// WIDE: scf.for
// WIDE-NEXT: aes.load
// WIDE-NEXT: aes.xor
// WIDE-NEXT: aes.round %
// WIDE-NEXT: aes.round last
// WIDE-NEXT: aes.store
// WIDE-NEXT: aes.load
// WIDE: scf.for
// WIDE-NEXT: aes.carryless_multiply
// WIDE-NEXT: aes.round %
// WIDE-NEXT: aes.load
func.func @loads_early(%key: !aes.secret<4>, %out: !aes.buffer<output>, %from: index, %to: index, %step: index) {
  scf.for %at = %from to %to step %step {
    %middle = aes.round %key, %key : !aes.secret<4>
    %stream = aes.round last %middle, %key : !aes.secret<4>
    %input = aes.load %out[%at] : !aes.buffer<output>, !aes.secret<4>
    %output = aes.xor %stream, %input : !aes.secret<4>
    aes.store %output, %out[%at] : !aes.buffer<output>, !aes.secret<4>
    %again = aes.load %out[%at] : !aes.buffer<output>, !aes.secret<4>
  }
  scf.for %at = %from to %to step %step {
    %product = aes.carryless_multiply %key, %key : !aes.secret<4>
    %middle = aes.round %key, %key : !aes.secret<4>
    %input = aes.load %out[%at] : !aes.buffer<output>, !aes.secret<4>
  }
  return
}

// Beside rounds, even 32 registers are too few to put off a hash's sums.
// WIDE-LABEL: @stitched
// WIDE: aes.carryless_multiply
// WIDE-NEXT: aes.xor
// WIDE-NEXT: aes.opaque
func.func @stitched(%h: !aes.secret, %from: index, %to: index, %step: index) {
  scf.for %at = %from to %to step %step iter_args(%digest = %h) -> !aes.secret {
    %block = aes.round %digest, %h
    %product = aes.carryless_multiply %digest, %h
    %partial = aes.xor %digest, %product
    %next = aes.xor %partial, %block
    scf.yield %next : !aes.secret
  }
  return
}

// Both keys of a pair are unpacked at once, unless tweaks have the registers.
// PACKED-LABEL: @unpacks_together
// PACKED: scf.for
// PACKED-NEXT: aes.lanes %arg0 [0, 0]
// PACKED-NEXT: aes.lanes %arg0 [1, 1]
// PACKED: scf.for
// PACKED-NEXT: aes.lanes %arg0 [0, 0]
// PACKED-NEXT: aes.round
// PACKED-NEXT: aes.lanes %arg0 [1, 1]
func.func @unpacks_together(%pair: !aes.secret<2>, %from: index, %to: index, %step: index) {
  scf.for %at = %from to %to step %step {
    %first = aes.lanes %pair [0, 0] : !aes.secret<2> -> !aes.secret<2>
    %state = aes.round %pair, %first : !aes.secret<2>
    %second = aes.lanes %pair [1, 1] : !aes.secret<2> -> !aes.secret<2>
    %next = aes.round %state, %second : !aes.secret<2>
  }
  scf.for %at = %from to %to step %step {
    %first = aes.lanes %pair [0, 0] : !aes.secret<2> -> !aes.secret<2>
    %state = aes.round %pair, %first : !aes.secret<2>
    %second = aes.lanes %pair [1, 1] : !aes.secret<2> -> !aes.secret<2>
    %next = aes.round %state, %second : !aes.secret<2>
    %carries = aes.carryless_multiply %pair, %pair : !aes.secret<2>
  }
  return
}
