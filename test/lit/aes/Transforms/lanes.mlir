// RUN: %for-backend vaes_avx512 %s | onsoc-aes-opt --aes-fuse-rounds --aes-place-round-keys | FileCheck %s

// Two blocks share a register, and the key is expanded in both lanes.
// CHECK-LABEL: @two_blocks
// CHECK:      aes.lanes %arg0 [0, 0]
// CHECK:      %[[BOTH:.*]] = aes.lanes %arg1, %arg2 [0, 1]
// CHECK-NEXT: aes.xor %[[BOTH]]
// CHECK:      %[[NEXT:.*]]:2 = call @forward_x2(
// CHECK-NEXT: aes.round %{{.*}}, %[[NEXT]]#0 : !aes.secret<2>
func.func @two_blocks(%key: !aes.secret, %a: !aes.secret, %b: !aes.secret) -> (!aes.secret, !aes.secret) {
  %size = arith.constant 16 : index
  %schedule = aes.schedule %size, %key, %key forward @forward backward @backward
  %x = func.call @encrypt(%schedule, %a) : (!aes.schedule, !aes.secret) -> !aes.secret
  %y = func.call @encrypt(%schedule, %b) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %x, %y : !aes.secret, !aes.secret
}

// A key that is used once rides in the second lane of one that is held.
// CHECK-LABEL: @passenger
// CHECK:     aes.lanes %arg0, %arg1 [0, 1]
// CHECK-NOT: call @forward(
// CHECK:     %[[DONE:.*]] = aes.round last {{.*}} : !aes.secret<2>
// CHECK-NOT: call @forward(
// CHECK:     %[[TWEAK:.*]] = aes.lanes %[[DONE]] [1]
// CHECK-NEXT: aes.xor %[[TWEAK]]
func.func @passenger(%key: !aes.secret, %other: !aes.secret, %iv: !aes.secret) -> !aes.secret {
  %size = arith.constant 16 : index
  %once = aes.schedule %size, %other, %other forward @forward backward @backward
  %held = aes.schedule %size, %key, %key forward @forward backward @backward held 11
  %tweak = func.call @encrypt(%once, %iv) : (!aes.schedule, !aes.secret) -> !aes.secret
  %result = func.call @encrypt(%held, %tweak) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %result : !aes.secret
}
