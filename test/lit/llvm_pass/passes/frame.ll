; RUN: llc -mtriple=x86_64-linux-gnu -stop-after=prologepilog %s -o %t.mir
; RUN: %llc -mtriple=x86_64-linux-gnu -run-pass=onsoc-measure-frame -onsoc-trace=all %t.mir -o /dev/null 2>&1 \
; RUN:   | FileCheck %s

declare void @use(ptr)

; CHECK: empty needs 8 bytes
define void @empty() "onsoc-shielded" {
  ret void
}

; CHECK: red_zone needs 72 bytes
define void @red_zone() "onsoc-shielded" {
  %local = alloca [8 x i64], align 8
  store volatile i64 0, ptr %local
  ret void
}

; The return address, the frame pointer, 64 bytes of slack, and the frame rounded up.
; CHECK: realigned needs 256 bytes
define void @realigned() "onsoc-shielded" {
  %local = alloca [128 x i8], align 64
  call void @use(ptr %local)
  ret void
}

; CHECK: dynamic needs a dynamic number of bytes
define void @dynamic(i64 %size) "onsoc-shielded" {
  %local = alloca i8, i64 %size
  call void @use(ptr %local)
  ret void
}
