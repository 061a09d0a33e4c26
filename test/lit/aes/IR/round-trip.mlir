// RUN: onsoc-aes-opt %s | onsoc-aes-opt | FileCheck %s

func.func private @slide(index, index, !aes.secret, !aes.secret) -> (!aes.secret, !aes.secret)

// CHECK-LABEL: @structure
func.func @structure(%key: !aes.secret, %wide: !aes.secret<4>, %at: index) {
  %c16 = arith.constant 16 : index
  // CHECK: aes.schedule %c16, %arg0, %arg0 forward @slide backward @slide held 11 pairs 2
  %schedule = aes.schedule %c16, %key, %key forward @slide backward @slide held 11 pairs 2
  // CHECK: %{{.*}}:2 = aes.rounds descending %0 (%arg1, %arg1) : !aes.secret<4> first {
  %states:2 = aes.rounds descending %schedule (%wide, %wide) : !aes.secret<4> first {
  ^bb0(%s: !aes.secret, %k: !aes.secret):
    aes.yield %s
  } middle {
  ^bb0(%s: !aes.secret, %k: !aes.secret):
    // CHECK: aes.round inverse last %{{.*}}, %{{[a-z0-9]+$}}
    %next = aes.round inverse last %s, %k
    aes.yield %next
  } last {
  ^bb0(%s: !aes.secret, %k: !aes.secret):
    aes.yield %s
  }
  // CHECK: aes.for_blocks %{{.*}} = %arg2 to %c16 carrying(%{{.*}} = %arg0) attributes {vectors = 2 : i32} {
  %final = aes.for_blocks %offset = %at to %c16 carrying(%tweak = %key) attributes {vectors = 2 : i32} {
    %next = aes.times_x %tweak by 1
    aes.yield %next
  }
  return
}

// A type is written only where it has several lanes.
// CHECK-LABEL: @widths
// CHECK-NEXT: aes.load byte %arg0[%arg2] : !aes.buffer<secret>{{$}}
// CHECK-NEXT: aes.load %arg0[%arg2] : !aes.buffer<secret>, !aes.secret<2>
// CHECK-NEXT: aes.shuffle %0 [-1, 0]{{$}}
// CHECK-NEXT: aes.shuffle %1, %1 [1, 2] : !aes.secret<2>
// CHECK-NEXT: aes.lanes %0, %1 [0, 2] : !aes.secret, !aes.secret<2> -> !aes.secret<2>
// CHECK-NEXT: aes.store %4, %arg1[%arg2] : !aes.buffer<output>, !aes.secret<2>
func.func @widths(%in: !aes.buffer<secret>, %out: !aes.buffer<output>, %at: index) {
  %one = aes.load byte %in[%at] : !aes.buffer<secret>
  %two = aes.load %in[%at] : !aes.buffer<secret>, !aes.secret<2>
  %shifted = aes.shuffle %one [-1, 0]
  %rotated = aes.shuffle %two, %two [1, 2] : !aes.secret<2>
  %mixed = aes.lanes %one, %two [0, 2] : !aes.secret, !aes.secret<2> -> !aes.secret<2>
  aes.store %mixed, %out[%at] : !aes.buffer<output>, !aes.secret<2>
  return
}
