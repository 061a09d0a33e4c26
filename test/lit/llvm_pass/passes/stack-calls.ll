; RUN: llc -mtriple=aarch64-linux-gnu -stop-after=finalize-isel %s -o %t.mir
; RUN: %llc -mtriple=aarch64-linux-gnu -run-pass=onsoc-find-stack-calls -onsoc-trace=all %t.mir -o /dev/null 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=passes

declare void @few([8 x i64])
declare void @many([8 x i64], i64)

; CHECK: calls passes arguments to 'many' on the stack
define void @calls() "onsoc-shielded" {
  call void @few([8 x i64] zeroinitializer)
  call void @many([8 x i64] zeroinitializer, i64 0)
  call void @few([8 x i64] zeroinitializer)
  ret void
}

; CHECK: in_place passes arguments to 'many' on the stack
define void @in_place([8 x i64] %registers, i64 %slot) "onsoc-shielded" {
  tail call void @many([8 x i64] %registers, i64 1)
  ret void
}
