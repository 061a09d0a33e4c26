; One switch over all 200 cells would leave 200 phis of 200 operands each, on which LLVM's
; coalescer takes minutes.
; RUN: %opt -passes=onsoc-split-locals -S %s | FileCheck %s

; CHECK-COUNT-13: switch i64
; CHECK-NOT:      switch

target triple = "aarch64-unknown-linux-gnu"

define i32 @scatter(i32 %key, i64 %at) "onsoc-shielded" "onsoc"="(secret, public) -> secret" {
  %table = alloca [200 x i32]
  %word = getelementptr inbounds [200 x i32], ptr %table, i64 0, i64 %at
  store i32 %key, ptr %word
  %first = load i32, ptr %table
  ret i32 %first
}
