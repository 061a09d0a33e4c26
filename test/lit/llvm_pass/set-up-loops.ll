; A loop that only fills a local with public data is unrolled, and folds away.
; One as long that writes the caller's memory stays.
; RUN: %opt -passes=onsoc-prepare -S %s | FileCheck %s

; CHECK-LABEL: define void @fill(
; CHECK-NOT: {{alloca|phi}}
; CHECK: mul i32 %{{.*}}, 189
; CHECK: phi
; CHECK: ret void

target triple = "x86_64-pc-linux-gnu"

define void @fill(ptr %out, ptr %key, ptr %table) "onsoc"="(output*, secret*, public)" {
entry:
  %local = alloca [100 x i32]
  br label %own

own:
  %i = phi i32 [ 0, %entry ], [ %i.next, %own ]
  %own.slot = getelementptr i32, ptr %local, i32 %i
  %own.value = mul i32 %i, 3
  store i32 %own.value, ptr %own.slot
  %i.next = add i32 %i, 1
  %own.done = icmp eq i32 %i.next, 100
  br i1 %own.done, label %use, label %own

use:
  %chosen = getelementptr i32, ptr %local, i32 63
  %factor = load i32, ptr %chosen
  %word = load i32, ptr %key
  %mixed = mul i32 %word, %factor
  store i32 %mixed, ptr %out
  br label %other

other:
  %j = phi i32 [ 0, %use ], [ %j.next, %other ]
  %other.slot = getelementptr i32, ptr %table, i32 %j
  %other.value = mul i32 %j, 3
  store i32 %other.value, ptr %other.slot
  %j.next = add i32 %j, 1
  %other.done = icmp eq i32 %j.next, 100
  br i1 %other.done, label %exit, label %other

exit:
  ret void
}
