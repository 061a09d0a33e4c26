// RUN: onsoc-aes-opt --canonicalize %s | FileCheck %s

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0
func.func @identities(%block: !aes.secret) -> !aes.secret {
  %zero = aes.constant [0]
  %sum = aes.xor %zero, %block
  %same = aes.lanes %sum [0] : !aes.secret -> !aes.secret
  return %same : !aes.secret
}

// Hoisting or merging constants would change what the registers have to hold.
// CHECK-LABEL: @constants_stay
// CHECK-NEXT: aes.constant [1]
// CHECK-NEXT: aes.and
// CHECK-NEXT: aes.constant [1]
func.func @constants_stay(%block: !aes.secret) -> !aes.secret {
  %one = aes.constant [1]
  %masked = aes.and %block, %one
  %again = aes.constant [1]
  %sum = aes.xor %masked, %again
  return %sum : !aes.secret
}

// CHECK-LABEL: @parks_only_around_a_loop
// CHECK: %[[PARKED:.*]] = aes.park %arg0
// CHECK: iter_args(%{{.*}} = %arg0)
// CHECK-NEXT: aes.unpark %[[PARKED]]
func.func @parks_only_around_a_loop(%block: !aes.secret, %count: index) -> !aes.secret {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %parked = aes.park %block
  %first = aes.unpark %parked
  %last = scf.for %done = %c0 to %count step %c1 iter_args(%sum = %first) -> !aes.secret {
    %again = aes.unpark %parked
    %next = aes.round %sum, %again
    scf.yield %next : !aes.secret
  }
  return %last : !aes.secret
}

// CHECK-LABEL: @parks_across_a_loop
// CHECK: aes.park
// CHECK: scf.for
// CHECK: aes.unpark
func.func @parks_across_a_loop(%block: !aes.secret, %from: index, %to: index, %step: index) -> (!aes.secret, !aes.secret) {
  %parked = aes.park %block
  %last = scf.for %done = %from to %to step %step iter_args(%state = %block) -> !aes.secret {
    %next = aes.round %state, %state
    scf.yield %next : !aes.secret
  }
  %again = aes.unpark %parked
  return %last, %again : !aes.secret, !aes.secret
}
