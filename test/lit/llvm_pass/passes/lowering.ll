; Each lowering step, alone.
; RUN: %opt -S -passes=onsoc-harden %s | FileCheck %s --check-prefix=HARDEN
; RUN: %opt -S -passes=onsoc-expand-divisions %s | FileCheck %s --check-prefix=DIVIDE
; RUN: %opt -S -passes=onsoc-reorder %s | FileCheck %s --check-prefix=REORDER
; RUN: %opt -S -passes=onsoc-rematerialise %s | FileCheck %s --check-prefix=REREAD
; RUN: %opt -S -passes=onsoc-emit-records %s | FileCheck %s --check-prefix=RECORD
; RUN: %opt -S -passes=onsoc-fence %s | FileCheck %s --check-prefix=FENCE
; RUN: %opt -disable-output -passes=onsoc-fence -onsoc-trace=fence %s 2>&1 | FileCheck %s --check-prefix=TRACE
; RUN: not %opt -disable-output -passes=onsoc-harden -mtriple=mips-linux-gnu %s 2>&1 | FileCheck %s --check-prefix=MIPS

; TRACE: onsoc-fence: gives
; MIPS: error: 'choose' cannot be confined for 'mips

target triple = "x86_64-unknown-linux-gnu"

; HARDEN-LABEL: @choose(
; HARDEN-NOT: select i1 %hidden
; HARDEN: select i1 %open
define i32 @choose(i1 %hidden, i1 %open, i32 %a) "onsoc-shielded" "onsoc"="(secret, public, public) -> secret" {
  %first = select i1 %hidden, i32 %a, i32 5
  %second = select i1 %open, i32 %first, i32 7
  ret i32 %second
}

; DIVIDE-LABEL: @divide(
; DIVIDE-NOT: udiv i128
; DIVIDE: udiv i64
define i64 @divide(i128 %a, i128 %b, i64 %c) "onsoc-shielded" {
  %wide = udiv i128 %a, %b
  %low = trunc i128 %wide to i64
  %narrow = udiv i64 %low, %c
  ret i64 %narrow
}

; Two rows of a long multiplication become two columns.
; REORDER-LABEL: @rows(
; REORDER: %ax = mul
; REORDER-NEXT: %by = mul
; REORDER-NEXT: %low = add
; REORDER-NEXT: %bx = mul
; REORDER-NEXT: %ay = mul
; REORDER-NEXT: %high = add
define i128 @rows(i64 %a0, i64 %b0, i64 %x0, i64 %y0) "onsoc-shielded" "onsoc"="(secret, secret, secret, secret) -> secret" {
  %a = zext i64 %a0 to i128
  %b = zext i64 %b0 to i128
  %x = zext i64 %x0 to i128
  %y = zext i64 %y0 to i128
  %ax = mul i128 %a, %x
  %bx = mul i128 %b, %x
  %by = mul i128 %b, %y
  %low = add i128 %ax, %by
  %ay = mul i128 %a, %y
  %high = add i128 %bx, %ay
  %both = xor i128 %low, %high
  %left = xor i128 %a, %b
  %right = xor i128 %x, %y
  %factors = xor i128 %left, %right
  %all = xor i128 %both, %factors
  ret i128 %all
}

; REORDER-LABEL: @schedule(
; REORDER: %a = mul
; REORDER-NEXT: store i64 %a
; REORDER-NEXT: %b = mul
; FENCE-LABEL: @schedule(
; FENCE: br label
define void @schedule(ptr %out, i64 %key) #0 "onsoc"="(output*, secret)" {
  %a = mul i64 %key, 3
  %b = mul i64 %key, 5
  %c = mul i64 %key, 7
  %d = mul i64 %key, 9
  %e = mul i64 %key, 11
  %f = mul i64 %key, 13
  store i64 %a, ptr %out
  store i64 %b, ptr %out
  store i64 %c, ptr %out
  store i64 %d, ptr %out
  store i64 %e, ptr %out
  store i64 %f, ptr %out
  ret void
}

; The store may overlap the key, so only the first use reads it again.
; REREAD-LABEL: @reread(
; REREAD: {{^}}before:
; REREAD-NEXT: load volatile i64, ptr %key
; REREAD: {{^}}after:
; REREAD-NEXT: ret i64 %word
define i64 @reread(ptr %out, ptr %key) #0 "onsoc"="(output*, secret*) -> secret" {
  %word = load i64, ptr %key
  br label %before
before:
  store i64 %word, ptr %out
  br label %after
after:
  ret i64 %word
}

declare i64 @onsoc.secret.0(i64)

; RECORD-LABEL: @declared(
; RECORD-NEXT: call void asm {{.*}}function 3 {{.*}} !srcloc ![[FUNCTION:[0-9]+]]
; RECORD-NEXT: call i64 asm {{.*}}mark secret $0{{.*}} !srcloc ![[MARK:[0-9]+]]
; RECORD: ![[FUNCTION]] = !{i64 0, !"onsoc.function"}
; RECORD: ![[MARK]] = !{i64 0, !"onsoc.mark.secret"}
define i64 @declared(i64 %value) "onsoc-shielded" "onsoc-declaration"="3" "onsoc-unit"=".Lunit" {
  %marked = call i64 @onsoc.secret.0(i64 %value)
  ret i64 %marked
}

attributes #0 = { "onsoc-shielded" "onsoc-strategy"="thrift" }
