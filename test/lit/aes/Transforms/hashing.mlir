// RUN: %for-backend vaes_avx2 %s | onsoc-aes-opt --aes-interleave-blocks | FileCheck %s
// RUN: %for-backend aesni %s | onsoc-aes-opt --aes-plan-registers | FileCheck %s --check-prefix=PLAN

// CHECK-LABEL: @hash
// CHECK:      scf.if
// CHECK:        %[[SQUARE:.*]] = aes.dot %arg1, %arg1
// CHECK-NEXT:   %[[H2:.*]] = aes.lanes %[[SQUARE]] [0, 0]
// CHECK-NEXT:   %[[H4:.*]] = aes.dot %[[H2]], %[[H2]]
// CHECK:        %[[LANES:.*]] = scf.for {{.*}} iter_args(%[[DIGESTS:[a-z0-9]*]] =
// CHECK:          %[[FIRST:.*]] = aes.load
// CHECK-NEXT:     aes.dot %[[FIRST]], %[[H2]]
// CHECK:          aes.dot %[[DIGESTS]], %[[H4]]
// CHECK:        %[[LOW:.*]] = aes.lanes %[[LANES]] [0]
// CHECK-NEXT:   aes.dot %[[LOW]], %arg1

// PLAN-LABEL: @hash
// PLAN: hashing(%arg0 by %arg1) attributes {{.*}}vectors = 4 : i32}
func.func @hash(%digest: !aes.secret, %h: !aes.secret, %in: !aes.buffer<secret>, %from: index, %to: index) -> !aes.secret {
  %result = aes.for_blocks %at = %from to %to hashing(%digest by %h) attributes {vectors = 2 : i32} {
    %block = aes.load %in[%at] : !aes.buffer<secret>
    aes.hash %block
    aes.yield
  }
  return %result : !aes.secret
}

// What is needed after the loop takes registers from it.
// PLAN-LABEL: @crowded
// PLAN: aes.for_blocks {{.*}}vectors = 4 : i32}
func.func @crowded(%digest: !aes.secret, %h: !aes.secret, %other: !aes.secret, %in: !aes.buffer<secret>, %from: index, %to: index)
    -> (!aes.secret, !aes.secret, !aes.secret) {
  %result = aes.for_blocks %at = %from to %to hashing(%digest by %h) {
    %block = aes.load %in[%at] : !aes.buffer<secret>
    aes.hash %block
    aes.yield
  }
  return %result, %digest, %other : !aes.secret, !aes.secret, !aes.secret
}
