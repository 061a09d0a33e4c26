// RUN: %for-backend aesni %s | onsoc-aes-opt --aes-specialize-key-sizes | FileCheck %s
// RUN: %for-backend ssse3 %s | onsoc-aes-opt --aes-specialize-key-sizes | FileCheck %s --check-prefix=SHARED

// What comes before the size is needed is not copied.
// CHECK:      aes.load
// CHECK-NEXT: %[[RESULT:.*]] = scf.index_switch %arg0
// CHECK-NEXT: case 16 {
// CHECK:        aes.schedule %c16
// CHECK:      case 24 {
// CHECK:        aes.schedule %c24
// CHECK:      default {
// CHECK:        aes.schedule %c32
// CHECK-NOT:  aes.schedule %
// CHECK:      return %[[RESULT]]

// SHARED-NOT: scf.index_switch
// SHARED:     aes.schedule %arg0
func.func @any_size(%size: index, %keys: !aes.buffer<secret>, %at: index) -> !aes.secret {
  %key = aes.load %keys[%at] : !aes.buffer<secret>
  %schedule = aes.schedule %size, %key, %key forward @forward backward @backward
  %result = func.call @encrypt(%schedule, %key) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %result : !aes.secret
}
