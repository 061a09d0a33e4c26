// RUN: %for-backend aesni %s | onsoc-aes-opt --aes-expand-dots | FileCheck %s --implicit-check-not=aes.dot --implicit-check-not=carryless
// RUN: %for-backend vaes_avx2 %s | onsoc-aes-opt --aes-expand-dots | FileCheck %s --check-prefix=SHIFTS
// RUN: %for-backend ssse3 %s | onsoc-aes-opt --aes-expand-dots | FileCheck %s --check-prefix=BITS --implicit-check-not=aes.dot --implicit-check-not=carryless
// RUN: %for-backend armv7_neon %s | onsoc-aes-opt --aes-expand-dots | FileCheck %s --check-prefix=BYTES --implicit-check-not=aes.dot --implicit-check-not=carryless

// Four multiplications for each product, and two for the one reduction.
// CHECK-LABEL: @sum
// CHECK-COUNT-10: aes.carryless_multiply
// BITS-LABEL: @sum
// BITS-COUNT-4: scf.for
func.func @sum(%a: !aes.secret, %b: !aes.secret, %h: !aes.secret) -> !aes.secret {
  %first = aes.dot %a, %h
  %plus = aes.xor %first, %b
  %second = aes.dot %b, %h
  %sum = aes.xor %plus, %second
  return %sum : !aes.secret
}

// A product with another use is reduced by itself.
// CHECK-LABEL: @shared
// CHECK-COUNT-12: aes.carryless_multiply
func.func @shared(%a: !aes.secret, %b: !aes.secret, %h: !aes.secret) -> (!aes.secret, !aes.secret) {
  %first = aes.dot %a, %h
  %second = aes.dot %b, %h
  %sum = aes.xor %first, %second
  return %sum, %second : !aes.secret, !aes.secret
}

// A loop that only hashes takes three for each product. The halves of its two powers are added
// before it, in one register.
// CHECK-LABEL: @karatsuba
// CHECK: %[[HALVES:.*]] = aes.xor
// CHECK-NEXT: scf.for
// CHECK: aes.carryless_multiply %{{.*}}, %[[HALVES]]
// CHECK-COUNT-2: aes.carryless_multiply
// CHECK: aes.carryless_multiply %{{.*}}, upper %[[HALVES]]
// CHECK-COUNT-4: aes.carryless_multiply
// With wide multiplications, its reduction takes none.
// SHIFTS-LABEL: @karatsuba
// SHIFTS-COUNT-6: aes.carryless_multiply
// SHIFTS-NOT: aes.carryless_multiply
// SHIFTS-COUNT-6: aes.shift
// SHIFTS-NOT: aes.carryless_multiply
// SHIFTS: return
func.func @karatsuba(%a: !aes.secret, %h: !aes.secret, %h2: !aes.secret, %count: index) -> !aes.secret {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %done = %c0 to %count step %c1 iter_args(%digest = %a) -> !aes.secret {
    %first = aes.dot %a, %h
    %second = aes.dot %digest, %h2
    %sum = aes.xor %first, %second
    scf.yield %sum : !aes.secret
  }
  return %last : !aes.secret
}

// NEON multiplies a byte by the other factor's even bytes, and by its odd ones.
// CHECK-LABEL: @one
// CHECK-COUNT-6: aes.carryless_multiply
// BYTES-LABEL: @one
// BYTES: scf.for
// BYTES: aes.multiply_bytes %
// BYTES: aes.multiply_bytes upper
// BYTES-NOT: scf.for
// BYTES: return
func.func @one(%a: !aes.secret, %h: !aes.secret) -> !aes.secret {
  %product = aes.dot %a, %h
  return %product : !aes.secret
}

// A square has no middle term.
// CHECK-LABEL: @square
// CHECK-COUNT-4: aes.carryless_multiply
func.func @square(%h: !aes.secret) -> !aes.secret {
  %product = aes.dot %h, %h
  return %product : !aes.secret
}
