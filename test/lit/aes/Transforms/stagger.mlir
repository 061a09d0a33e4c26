// RUN: %for-backend vaes_avx512 %s | onsoc-aes-opt --aes-expand-tweaks | FileCheck %s
// RUN: %for-backend vaes_avx512 %s | onsoc-aes-opt --aes-expand-tweaks --aes-lower-to-llvm | FileCheck %s --check-prefix=LLVM

// CHECK:      %[[CARRIES:.*]] = aes.shift_lanes right %{{.*}} by [28, 27, 26, 25]
// CHECK-NEXT: aes.constant [134, 0]
// CHECK-NEXT: aes.carryless_multiply %[[CARRIES]]
// CHECK-NEXT: aes.shift_lanes left %arg0 by [4, 5, 6, 7]

// LLVM:      dense<[4, 4, 5, 5, 6, 6, 7, 7]> : vector<8xi64>
// LLVM-NEXT: llvm.shl
func.func @stagger(%tweak: !aes.secret<4>) -> !aes.secret<4> {
  %tweaks = aes.stagger %tweak from 4 : !aes.secret<4>
  return %tweaks : !aes.secret<4>
}
