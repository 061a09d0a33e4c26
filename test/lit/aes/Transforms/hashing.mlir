// RUN: %for-backend vaes_avx2 %s | onsoc-aes-opt --aes-interleave-blocks | FileCheck %s
// RUN: %for-backend aesni %s | onsoc-aes-opt --aes-interleave-blocks | FileCheck %s --check-prefix=ONE
// RUN: %for-backend vaes_avx512 %s | onsoc-aes-opt --aes-interleave-blocks | FileCheck %s --check-prefix=FOUR
// RUN: %for-backend aesni %s | onsoc-aes-opt --aes-plan-registers | FileCheck %s --check-prefix=PLAN

// Two registers of digests take turns, so each is multiplied for two batches.
// CHECK-LABEL: @hash
// CHECK:      scf.if
// CHECK:        %[[H:.*]] = aes.lanes %arg1 [0, 0]
// CHECK-NEXT:   %[[H2:.*]] = aes.dot %[[H]], %[[H]]
// CHECK-NEXT:   %[[H4:.*]] = aes.dot %[[H2]], %[[H2]]
// CHECK-NEXT:   %[[H8:.*]] = aes.dot %[[H4]], %[[H4]]
// CHECK:        %[[LAST:.*]]:2 = scf.for {{.*}} iter_args(%[[OLDER:[a-z0-9]*]] = %{{.*}}, %[[NEWER:[a-z0-9]*]] =
// CHECK:          %[[FIRST:.*]] = aes.load
// CHECK-NEXT:     aes.dot %[[FIRST]], %[[H2]]
// CHECK:          aes.dot %[[OLDER]], %[[H8]]
// CHECK:          scf.yield %[[NEWER]],
// CHECK:        %[[AGAIN:.*]] = aes.dot %[[H2]], %[[H2]]
// CHECK-NEXT:   aes.dot %[[LAST]]#0, %[[AGAIN]]
// CHECK-NEXT:   %[[LANES:.*]] = aes.xor %{{.*}}, %[[LAST]]#1
// CHECK:        %[[LOW:.*]] = aes.lanes %[[LANES]] [0]
// CHECK-NEXT:   aes.dot %[[LOW]], %arg1

// ONE-LABEL: @hash
// ONE: %[[H2:.*]] = aes.dot %arg1, %arg1
// ONE-NEXT: scf.for {{.*}} iter_args(%[[DIGEST:[a-z0-9]*]] = %arg0)
// ONE: aes.dot %[[DIGEST]], %[[H2]]

// Four lanes are joined by halves.
// FOUR-LABEL: @hash
// FOUR: aes.lanes %{{.*}} [2, 3]
// FOUR: aes.dot {{.*}} : !aes.secret<2>
// FOUR: aes.lanes %{{.*}} [1]
// FOUR: aes.dot %{{.*}}, %arg1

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
