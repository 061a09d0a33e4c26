; A parameter may be state in some of its bytes only.
; RUN: onsoc-cc -O2 -c %s -o %t.o
; RUN: sed 's/ptr %%hash ; target/ptr %%count/' %s > %t.ll
; RUN: not onsoc-cc -O2 -c %t.ll -o %t.o 2>&1 | FileCheck %s

; CHECK: error: {{.*}} is stored {{.*}}[store]

target triple = "x86_64-pc-linux-gnu"

%context = type { [8 x i8], i64, i32 }

define void @update(ptr %c, i8 %byte) "onsoc"="(secret-output*[0:8][16:20], secret)" {
  %block = getelementptr %context, ptr %c, i32 0, i32 0
  %count = getelementptr %context, ptr %c, i32 0, i32 1
  %hash = getelementptr %context, ptr %c, i32 0, i32 2
  %used = load i64, ptr %count
  %slot = getelementptr i8, ptr %block, i64 %used
  store i8 %byte, ptr %slot
  %again = load volatile i64, ptr %count
  %full = icmp eq i64 %again, 7
  br i1 %full, label %mix, label %done
mix:
  %word = load i32, ptr %block
  %old = load i32, ptr %hash
  %new = mul i32 %old, %word
  store i32 %new, ptr %hash ; target
  br label %done
done:
  ret void
}
