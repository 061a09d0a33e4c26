// RUN: %for-backend aesni %s | onsoc-aes-opt --aes-fuse-rounds | FileCheck %s --implicit-check-not=aes.rounds

// CHECK-LABEL: @independent
// CHECK: %[[BOTH:.*]]:2 = aes.rounds ascending %arg0 (%arg1, %arg2)
// CHECK: return %[[BOTH]]#0, %[[BOTH]]#1
func.func @independent(%schedule: !aes.schedule, %a: !aes.secret, %b: !aes.secret) -> (!aes.secret, !aes.secret) {
  %x = func.call @encrypt(%schedule, %a) : (!aes.schedule, !aes.secret) -> !aes.secret
  %y = func.call @encrypt(%schedule, %b) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %x, %y : !aes.secret, !aes.secret
}

// CHECK-LABEL: @dependent
// CHECK-COUNT-2: aes.rounds
func.func @dependent(%schedule: !aes.schedule, %a: !aes.secret) -> !aes.secret {
  %x = func.call @encrypt(%schedule, %a) : (!aes.schedule, !aes.secret) -> !aes.secret
  %y = func.call @encrypt(%schedule, %x) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %y : !aes.secret
}

// CHECK-LABEL: @other_key_or_cipher
// CHECK-COUNT-3: aes.rounds
func.func @other_key_or_cipher(%one: !aes.schedule, %other: !aes.schedule, %a: !aes.secret) -> (!aes.secret, !aes.secret, !aes.secret) {
  %x = func.call @encrypt(%one, %a) : (!aes.schedule, !aes.secret) -> !aes.secret
  %y = func.call @encrypt(%other, %a) : (!aes.schedule, !aes.secret) -> !aes.secret
  %z = func.call @decrypt(%other, %a) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %x, %y, %z : !aes.secret, !aes.secret, !aes.secret
}
