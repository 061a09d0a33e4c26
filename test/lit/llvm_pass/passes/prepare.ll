; Each step that reshapes a function, alone.
; DEFINE: %{run} = %opt -S %s -passes
; RUN: %{run}=onsoc-mark-addresses | FileCheck %s --check-prefix=ADDRESS
; RUN: %{run}=onsoc-name-variables | FileCheck %s --check-prefix=NAME
; RUN: %{run}=onsoc-mark-members | FileCheck %s --check-prefix=MARK
; RUN: %{run}=onsoc-mark-members,onsoc-split-members | FileCheck %s --check-prefix=MEMBER
; RUN: %{run}=onsoc-mark-members,onsoc-drop-member-markers | FileCheck %s --check-prefix=UNMARK
; RUN: %{run}=onsoc-simplify-lengths | FileCheck %s --check-prefix=LENGTH
; RUN: %{run}=onsoc-unmerge | FileCheck %s --check-prefix=UNMERGE
; RUN: %{run}=onsoc-recognise-blocks | FileCheck %s --check-prefix=RECOGNISE
; RUN: %{run}=onsoc-expand-short-blocks | FileCheck %s --check-prefix=SHORT
; RUN: %{run}=onsoc-expand-long-blocks | FileCheck %s --check-prefix=LONG
; RUN: %{run}=onsoc-expand-neon | FileCheck %s --check-prefix=NEON
; RUN: %{run}=onsoc-drop-wipe-barriers | FileCheck %s --check-prefix=BARRIER
; RUN: %{run}=onsoc-inline-wipes | FileCheck %s --check-prefix=WIPE
; RUN: %{run}=onsoc-recognise-fill-loops | FileCheck %s --check-prefix=FILL
; RUN: %{run}=onsoc-unroll | FileCheck %s --check-prefix=UNROLL
; RUN: %{run}=onsoc-drop-burners | FileCheck %s --check-prefix=BURN
; RUN: %{run}=onsoc-resolve-addresses | FileCheck %s --check-prefix=RESOLVE
; RUN: %{run}=onsoc-drop-redundant-markers | FileCheck %s --check-prefix=REDUNDANT
; RUN: %{run}=onsoc-keep-work-out-of-outputs | FileCheck %s --check-prefix=PARK
; RUN: %{run}=onsoc-split-locals | FileCheck %s --check-prefix=CELL
; RUN: %{run}=onsoc-pack-bytes | FileCheck %s --check-prefix=PACK
; RUN: %{run}=onsoc-flatten | FileCheck %s --check-prefix=FLATTEN
; RUN: %{run}=onsoc-clamp-public-stores | FileCheck %s --check-prefix=CLAMP
; RUN: %{run}=onsoc-inline-all-wipes | FileCheck %s --check-prefix=WIPE
; RUN: %{run}=onsoc-drop-all-burners | FileCheck %s --check-prefix=BURN

target triple = "aarch64-unknown-linux-gnu"

%context = type { [24 x i8], i64 }

@master = external global i32 "onsoc"="secret*"

; ADDRESS-LABEL: @global(
; ADDRESS: %[[MARKED:.*]] = call ptr @onsoc.pointer.secret(ptr @master)
; ADDRESS: load i32, ptr %[[MARKED]]
define i32 @global() {
  %key = load i32, ptr @master
  ret i32 %key
}

; NAME-LABEL: @members(
; NAME: %c = alloca {{.*}} !onsoc.variable
; NAME: store i8 %key, {{.*}} !onsoc.field ![[BUFFER:[0-9]+]]
; NAME: ![[BUFFER]] = !{!"buffer"}
; MARK-LABEL: @members(
; MARK: call ptr @onsoc.member(ptr %buffer)
; MEMBER-LABEL: @members(
; MEMBER: %c.member = alloca [24 x i8]
; UNMARK-LABEL: @members(
; UNMARK-NOT: call
; UNMARK: ret i64
; CELL-LABEL: @members(
; CELL: %c.cell = alloca i64
; CELL: select
define i64 @members(i8 %key, i64 %at) "onsoc"="(secret, public)" {
  %c = alloca %context
  %buffer = getelementptr %context, ptr %c, i32 0, i32 0
  %slot = getelementptr i8, ptr %buffer, i64 %at
  store i8 %key, ptr %slot
  %used = getelementptr %context, ptr %c, i32 0, i32 1
  %count = load i64, ptr %used
  ret i64 %count
}

; RECOGNISE-LABEL: @blocks(
; RECOGNISE: call void @llvm.memmove
; SHORT-LABEL: @blocks(
; SHORT: load i64
; SHORT: @llvm.memcpy{{.*}} i64 %size
; LONG-LABEL: @blocks(
; LONG-NOT: @llvm.memcpy
; LONG: call ptr @memmove
define void @blocks(ptr %out, ptr %key, i64 %size) "onsoc"="(output*, secret*, public)" {
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %key, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %key, i64 %size, i1 false)
  call ptr @memmove(ptr %out, ptr %key, i64 %size)
  ret void
}

; NEON-LABEL: @vectors(
; NEON-COUNT-2: store <4 x i32>
define void @vectors(<4 x i32> %key) "onsoc"="(secret)" {
  %pair = alloca [8 x i32]
  call void @llvm.aarch64.neon.st1x2.v4i32.p0(<4 x i32> %key, <4 x i32> %key, ptr %pair)
  ret void
}

; BARRIER-LABEL: @barriers(
; BARRIER: store i8 %key
; BARRIER-NEXT: @llvm.memset{{.*}}(ptr align 1 %bytes, i8 0, i64 20, i1 false)
; BARRIER-NEXT: @explicit_bzero(ptr %other
; WIPE-LABEL: @barriers(
; WIPE: @llvm.memset{{.*}}(ptr align 1 %other, i8 0, i64 4, i1 true)
define i8 @barriers(i8 %key, ptr %other) "onsoc"="(secret, public) -> secret" {
  %bytes = alloca [20 x i8]
  store volatile i8 %key, ptr %bytes
  call void asm sideeffect "", "r,~{memory}"(ptr %bytes)
  call void @explicit_bzero(ptr %bytes, i64 20)
  call void @explicit_bzero(ptr %other, i64 4)
  ret i8 %key
}

; PACK-LABEL: @bytes(
; PACK-COUNT-5: alloca i32
define void @bytes(i8 %key) "onsoc"="(secret)" {
  %bytes = alloca [20 x i8]
  store i8 %key, ptr %bytes
  ret void
}

; The loop tests first, so its last trip stores nothing.
; FILL-LABEL: @fill(
; FILL: @llvm.memset{{.*}}(ptr align 1 %words, i8 -1, i64 12, i1 false)
; FILL-NOT: store
; FILL: ret void
; UNROLL-LABEL: @fill(
; UNROLL-COUNT-3: store i32 -1
define void @fill(i32 %key) "onsoc"="(secret)" {
entry:
  %words = alloca [4 x i32]
  store i32 %key, ptr %words
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i64 %i, 3
  br i1 %more, label %body, label %done
body:
  %word = getelementptr i32, ptr %words, i64 %i
  store i32 -1, ptr %word
  %next = add i64 %i, 1
  br label %test
done:
  ret void
}

define void @burner(i64 noundef %depth) {
  %area = alloca i8, i64 %depth
  call void @explicit_bzero(ptr %area, i64 %depth)
  ret void
}

; BURN-LABEL: @burns(
; BURN-NEXT: ret i32
define i32 @burns(i32 %key) "onsoc"="(secret) -> secret" {
  call void @burner(i64 100)
  ret i32 %key
}

; RESOLVE-LABEL: @marked_local(
; RESOLVE: %word = load i32, ptr %local
; RESOLVE-NEXT: call i32 @onsoc.secret.{{.*}}(i32 %word)
define i32 @marked_local() {
  %local = alloca i32
  %marked = call ptr @onsoc.pointer.state(ptr %local)
  %word = load i32, ptr %marked
  ret i32 %word
}

; REDUNDANT-LABEL: @marked_twice(
; REDUNDANT-NEXT: call i32 @onsoc.secret.i32(i32 %open)
; REDUNDANT-NEXT: add i32 %key,
define i32 @marked_twice(i32 %key, i32 %open) "onsoc"="(secret, public) -> secret" {
  %a = call i32 @onsoc.secret.i32(i32 %key)
  %b = call i32 @onsoc.secret.i32(i32 %open)
  %sum = add i32 %a, %b
  ret i32 %sum
}

; PARK-LABEL: @parks(
; PARK: %parked = alloca [4 x i8]
; PARK-NOT: ptr %out, align
; PARK: call void @llvm.trap()
; PARK: load i32, ptr %in
; PARK: store i32 %result, ptr %out
define void @parks(ptr %out, i32 %key, ptr %in) "onsoc"="(output*, secret, public)" {
  store i32 %key, ptr %out
  %text = load i32, ptr %in
  %back = load i32, ptr %out
  %result = mul i32 %back, %text
  store i32 %result, ptr %out
  ret void
}

; FLATTEN-LABEL: @choice(
; FLATTEN: select i1 %hidden, i32 %twice, i32 %a
define i32 @choice(i1 %hidden, i32 %a) "onsoc"="(secret, public) -> secret" {
entry:
  br i1 %hidden, label %then, label %join
then:
  %twice = add i32 %a, %a
  br label %join
join:
  %chosen = phi i32 [ %twice, %then ], [ %a, %entry ]
  ret i32 %chosen
}

; CLAMP-LABEL: @public_array(
; CLAMP: @llvm.umin.i64(i64 %{{.*}}, i64 12)
; CLAMP-NOT: umin
; CLAMP: ret void
define void @public_array(i64 %at) {
  %words = alloca [4 x i32]
  %anywhere = getelementptr i32, ptr %words, i64 %at
  store i32 0, ptr %anywhere
  %masked = and i64 %at, 3
  %within = getelementptr i32, ptr %words, i64 %masked
  store i32 0, ptr %within
  ret void
}

; LENGTH-LABEL: @lengths(
; LENGTH: %rest = sub nuw i64 %size, %part
; LENGTH: %reversed = sub i64 %part, %size
; LENGTH: more:
; LENGTH-NEXT: ret i64 %room
; LENGTH: done:
; LENGTH-NEXT: ret i64 %part
define i64 @lengths(i64 %size, i64 %room) {
  %part = call i64 @llvm.umin.i64(i64 %room, i64 %size)
  %rest = sub i64 %size, %part
  %reversed = sub i64 %part, %size
  %is.all = icmp uge i64 %part, %size
  br i1 %is.all, label %done, label %more
more:
  ret i64 %part
done:
  ret i64 %part
}

; UNMERGE-LABEL: @local_or_output(
; UNMERGE-COUNT-2: store i8 %key
define void @local_or_output(ptr %out, i8 %key, i1 %last) "onsoc"="(output*, secret, public)" {
entry:
  %block = alloca [8 x i8]
  br i1 %last, label %own, label %join
own:
  br label %join
join:
  %to = phi ptr [ %out, %entry ], [ %block, %own ]
  store i8 %key, ptr %to
  ret void
}

; Either way the pointer is in the local, so nothing is duplicated.
; UNMERGE-LABEL: @walked_local(
; UNMERGE: store i8 %key
; UNMERGE-NOT: store
; UNMERGE: define
define void @walked_local(i8 %key, i1 %more) "onsoc"="(secret, public)" {
entry:
  %block = alloca [8 x i8]
  br i1 %more, label %walk, label %join
walk:
  %at = phi ptr [ %block, %entry ], [ %next, %walk ]
  %next = getelementptr i8, ptr %at, i64 1
  br i1 %more, label %walk, label %join
join:
  %to = phi ptr [ %block, %entry ], [ %next, %walk ]
  store i8 %key, ptr %to
  ret void
}

; Its upper words may be public, so they stay apart. A read has four to a case.
; CELL-LABEL: @partly_secret(
; CELL-COUNT-8: alloca i32
; CELL: switch
; CELL-NEXT: i64 0, label
; CELL-NEXT: ]
define i8 @partly_secret(i64 %key, i64 %at) "onsoc"="(secret, public) -> secret" {
  %block = alloca [32 x i8], align 8
  store i64 %key, ptr %block
  %slot = getelementptr i8, ptr %block, i64 %at
  %byte = load i8, ptr %slot
  ret i8 %byte
}

declare ptr @memmove(ptr, ptr, i64)
declare void @explicit_bzero(ptr, i64)
declare ptr @onsoc.pointer.state(ptr)
declare i32 @onsoc.secret.i32(i32)
