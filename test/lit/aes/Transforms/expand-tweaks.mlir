// RUN: %for-backend aesni %s | onsoc-aes-opt --aes-expand-tweaks | FileCheck %s --implicit-check-not=times_x --implicit-check-not=carryless
// RUN: %for-backend armv8_ce %s | onsoc-aes-opt --aes-expand-tweaks | FileCheck %s --check-prefix=STEPS --implicit-check-not=carryless

// CHECK-LABEL: @by_one
// CHECK: aes.shift signed_right %{{.*}} by 31 within 32
// CHECK: aes.constant [135, 1]
// CHECK: aes.shift left %arg0 by 1 within 64
func.func @by_one(%tweak: !aes.secret) -> !aes.secret {
  %product = aes.times_x %tweak by 1
  return %product : !aes.secret
}

// CHECK-LABEL: @by_bytes
// CHECK: aes.shuffle %arg0 [14, 15, -1,
// CHECK: aes.carryless_multiply
// CHECK: aes.shuffle %arg0 [-1, -1, 0, 1,
// STEPS-LABEL: @by_bytes
// STEPS-COUNT-16: aes.shift left %{{.*}} by 1
// STEPS-NOT: aes.shift
// STEPS: return
func.func @by_bytes(%tweak: !aes.secret) -> !aes.secret {
  %product = aes.times_x %tweak by 16
  return %product : !aes.secret
}

// One multiplication serves three products, of a tweak and of its copy.
// CHECK-LABEL: @shared
// CHECK: aes.constant [4, 16, 0, 0, 4, 16, 0, 0]
// CHECK: aes.carryless_multiply
// CHECK: %[[CARRIES:.*]] = aes.shuffle %{{.*}} [0, 3]
// CHECK: aes.shuffle %[[CARRIES]] [0, -1, -1, -1, 4, -1, -1, -1]
// CHECK: %[[COPY:.*]] = aes.opaque
// CHECK: aes.shuffle %[[CARRIES]] [0, -1, -1, -1, 4, -1, -1, -1]
// CHECK: aes.shift left %[[COPY]] by 2
// CHECK: aes.shuffle %[[CARRIES]] [1, -1, -1, -1, 5, -1, -1, -1]
// CHECK: aes.shift left %[[COPY]] by 4
func.func @shared(%tweak: !aes.secret) -> (!aes.secret, !aes.secret, !aes.secret) {
  %before = aes.times_x %tweak by 2
  %copy = aes.opaque %tweak
  %after = aes.times_x %copy by 2
  %next = aes.times_x %copy by 4
  return %before, %after, %next : !aes.secret, !aes.secret, !aes.secret
}
