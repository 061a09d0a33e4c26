// RUN: %for-backend armv7_neon %s | onsoc-aes-opt --aes-lower-to-llvm | FileCheck %s
// RUN: sed 's/temporaries 1/temporaries 0/' %s > %t.mlir
// RUN: %for-backend armv7_neon %t.mlir | not onsoc-aes-opt --aes-lower-to-llvm 2>&1 | FileCheck %s --check-prefix=FULL
// RUN: sed 's/aes.not/aes.opaque/' %s > %t.mlir
// RUN: %for-backend armv7_neon %t.mlir | not onsoc-aes-opt --aes-lower-to-llvm 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: sed 's/aes.outputs %last/aes.outputs %last, %z/' %s > %t.mlir
// RUN: not onsoc-aes-opt %t.mlir 2>&1 | FileCheck %s --check-prefix=ARITY

// Each blend overwrites the operand that dies there: the set one, the clear one, the mask.
// CHECK:      %[[ALL:.*]] = llvm.inline_asm has_side_effects
// CHECK-SAME: "veor ${3:q}, ${0:q}, ${1:q}\0A
// CHECK-SAME: vbif ${3:q}, ${1:q}, ${2:q}\0A
// CHECK-SAME: vbit ${1:q}, ${0:q}, ${2:q}\0A
// CHECK-SAME: vmvn ${0:q}, ${0:q}\0A
// CHECK-SAME: vbsl ${2:q}, ${3:q}, ${1:q}\0A
// CHECK-SAME: vorn ${0:q}, ${2:q}, ${0:q}\0A"
// CHECK-SAME: "=w,=w,=w,=w,0,1,2" %arg0, %arg1, %arg2
// CHECK:      %[[RESULT:.*]] = llvm.extractvalue %[[ALL]][0]
// CHECK:      llvm.return %[[RESULT]]

// FULL:  error: 'aes.xor' op finds no free register
// OTHER: error: 'aes.opaque' op is no gate
// ARITY: error: 'aes.circuit' op must take its inputs and output its results
func.func @gates(%a: !aes.secret, %b: !aes.secret, %c: !aes.secret) -> !aes.secret {
  %result = aes.circuit %a, %b, %c temporaries 1 -> !aes.secret {
  ^bb0(%x: !aes.secret, %y: !aes.secret, %z: !aes.secret):
    %sum = aes.xor %x, %y
    %first = aes.blend %z ? %sum : %y
    %second = aes.blend %z ? %x : %y
    %inverted = aes.not %x
    %both = aes.blend %z ? %first : %second
    %last = aes.or_not %both, %inverted
    aes.outputs %last
  }
  return %result : !aes.secret
}
