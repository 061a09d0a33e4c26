// RUN: split-file %s %t
// RUN: %for-backend aesni %t/common.mlir | onsoc-aes-opt --aes-lower-to-llvm='prefix=p_ irqs-off' | FileCheck %s --check-prefixes=CHECK,X86
// RUN: %for-backend armv8_ce %t/common.mlir | onsoc-aes-opt --aes-lower-to-llvm='prefix=p_ irqs-off' | FileCheck %s --check-prefixes=CHECK,AARCH64
// RUN: %for-backend armv7_neon %t/common.mlir | onsoc-aes-opt --aes-lower-to-llvm='prefix=p_ irqs-off' | FileCheck %s --check-prefixes=CHECK,ARM
// RUN: %for-backend aesni %t/rounds.mlir | onsoc-aes-opt --aes-lower-to-llvm | FileCheck %s --check-prefix=AESNI
// RUN: %for-backend armv8_ce %t/rounds.mlir | onsoc-aes-opt --aes-lower-to-llvm | FileCheck %s --check-prefix=CRYPTO
// RUN: %for-backend armv7_neon %t/rounds.mlir | not onsoc-aes-opt --aes-lower-to-llvm 2>&1 | FileCheck %s --check-prefix=MISSING

//--- common.mlir
// CHECK: llvm.mlir.global internal constant @constants("\07\00
// CHECK: llvm.func hidden @p_routine(
// X86-SAME: %arg2: i64)
// ARM-SAME: %arg2: i32)
// CHECK-SAME: passthrough = {{\[}}["onsoc", "(secret*, output*, public) irqs-off"], "onsoc-scheduled"]
// X86:     llvm.inline_asm has_side_effects "movq %dr0, %rax{{.*}}xorl %eax, %eax"
// AARCH64: llvm.inline_asm has_side_effects "mrs x9, dbgbvr0_el1{{.*}}mov x9, xzr"
// ARM:     llvm.inline_asm has_side_effects "mrc p14, 0, r3, c0, c4, 4{{.*}}mov r12, #0"
// CHECK-COUNT-2: llvm.call @onsoc.secret.v16i8
// CHECK:   llvm.load volatile %{{.*}} {alignment = 1 : i64}
// CHECK:   llvm.load volatile %{{.*}} {alignment = 16 : i64}
// X86:     "llvm.x86.ssse3.pshuf.b.128"
// AARCH64: "llvm.aarch64.neon.tbl1"
// ARM-COUNT-2: "llvm.arm.neon.vtbl2"
// Only the one bit is declassified.
// CHECK:      %[[BIT:.*]] = llvm.zext %{{.*}} : i1 to i32
// CHECK-NEXT: llvm.call @onsoc.declassify.i32(%[[BIT]])
func.func @routine(%in: !aes.buffer<secret>, %out: !aes.buffer<output>, %at: index) -> i1 {
  %low, %high = aes.debug_registers
  %block = aes.load %in[%at] : !aes.buffer<secret>
  %table = aes.constant [7]
  %entries = aes.lookup %table[%block]
  aes.store %entries, %out[%at] : !aes.buffer<output>
  %equal = aes.reveal_equal %low, %high
  return %equal : i1
}

//--- rounds.mlir
// AESNI: "llvm.x86.aesni.aesenc"
// AESNI: "llvm.x86.aesni.aesenclast"

// Each AESE takes the key that the round before it would have added.
// CRYPTO:      "llvm.aarch64.crypto.aese"(%arg0, %arg1)
// CRYPTO-NEXT: %[[MIXED:.*]] = llvm.call_intrinsic "llvm.aarch64.crypto.aesmc"
// CRYPTO:      %[[LAST:.*]] = llvm.call_intrinsic "llvm.aarch64.crypto.aese"(%[[MIXED]], %arg2)
// CRYPTO-NEXT: llvm.xor %[[LAST]], %arg3

// MISSING: error: failed to legalize operation 'aes.round'
func.func @rounds(%block: !aes.secret, %k0: !aes.secret, %k1: !aes.secret, %k2: !aes.secret) -> !aes.secret {
  %first = aes.xor %block, %k0
  %middle = aes.round %first, %k1
  %last = aes.round last %middle, %k2
  return %last : !aes.secret
}
