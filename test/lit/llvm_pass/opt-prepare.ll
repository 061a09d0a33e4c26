; RUN: %opt -passes=onsoc-prepare -S %s | FileCheck %s

target triple = "x86_64-linux-gnu"

; CHECK-LABEL: define {{.*}}i32 @twice(
; CHECK-NOT: alloca
; CHECK: call void @onsoc.needs.the.onsoc.backend()
define i32 @twice(i32 %key) "onsoc"="(secret) -> secret" {
  %slot = alloca i32
  store i32 %key, ptr %slot
  %copy = load i32, ptr %slot
  %sum = add i32 %copy, %copy
  ret i32 %sum
}
