; Any front end can annotate, and what it gets wrong is an error.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: onsoc-cc -Wno-override-module -O2 -c good.ll && onsoc-verify good.o
; RUN: not onsoc-cc -Wno-override-module -O2 -c leak.ll 2>&1 | FileCheck %s --check-prefix=LEAK
; RUN: not onsoc-cc -Wno-override-module -O2 -c bad.ll 2>&1 | FileCheck %s --check-prefix=BAD

; LEAK: error: a secret {{.*}}is stored through 'log'
; BAD: error: invalid annotation on 'misspelt': 'secrt' is not a kind of argument
; BAD: error: invalid annotation on 'short': 1 kinds for 2 arguments
; BAD: error: invalid annotation on 'word': argument 1 is not a pointer

;--- good.ll
declare i32 @onsoc.declassify.i32(i32)

define void @f(ptr %log, ptr %context) "onsoc"="(public, secret*[4:8])" {
  %id = load i32, ptr %context
  %at = getelementptr i8, ptr %context, i64 4
  %key = load i32, ptr %at
  %tag = call i32 @onsoc.declassify.i32(i32 %key)
  %sum = add i32 %id, %tag
  store i32 %sum, ptr %log
  ret void
}
;--- leak.ll
define void @f(ptr %log, ptr %context) "onsoc"="(public, secret*[4:8])" {
  %both = load i64, ptr %context
  store i64 %both, ptr %log
  ret void
}
;--- bad.ll
declare void @misspelt(i32) "onsoc"="(secrt)"
declare void @short(i32, i32) "onsoc"="(secret)"
declare void @word(i32) "onsoc"="(output*)"
