// RUN: %for-backend vaes_avx2 %s | onsoc-aes-opt --aes-interleave-blocks | FileCheck %s
// RUN: %for-backend armv8_ce %s | onsoc-aes-opt --aes-interleave-blocks | FileCheck %s --check-prefix=CHAINED
// RUN: %for-backend vaes_avx512 %s | onsoc-aes-opt --aes-interleave-blocks | FileCheck %s --check-prefix=FOUR

// CHECK-LABEL: @xts
// CHECK:      %[[SECOND:.*]] = aes.times_x %arg1 by 1
// CHECK-NEXT: aes.lanes %arg1, %[[SECOND]] [0, 1]
// CHECK:      scf.for unsigned {{.*}} step %c64{{.*}} iter_args(%[[TWEAK:[a-z0-9]*]] =
// CHECK:        aes.times_x %[[TWEAK]] by 2 : !aes.secret<2>
// CHECK-COUNT-2: aes.rounds
// CHECK:        %[[COPY:.*]] = aes.opaque %[[TWEAK]]
// CHECK:        aes.times_x %[[COPY]] by 2
// CHECK:        aes.times_x %[[COPY]] by 4
// CHECK-COUNT-2: aes.store {{.*}} !aes.secret<2>
// CHECK:      scf.for unsigned {{.*}} step %c32
// CHECK:      aes.lanes %{{.*}} [0] : !aes.secret<2> -> !aes.secret
// CHECK:      scf.for unsigned {{.*}} step %c16

// CHAINED-LABEL: @xts
// CHAINED: %[[COPY:.*]] = aes.opaque
// CHAINED: %[[SECOND:.*]] = aes.times_x %[[COPY]] by 1
// CHAINED: aes.times_x %[[SECOND]] by 1

// FOUR-LABEL: @xts
// FOUR:      %[[ALL:.*]] = aes.lanes %arg1 [0, 0, 0, 0]
// FOUR-NEXT: aes.stagger %[[ALL]] from 0
func.func @xts(%schedule: !aes.schedule, %initial: !aes.secret, %in: !aes.buffer<secret>, %out: !aes.buffer<output>, %from: index, %to: index) {
  aes.for_blocks %at = %from to %to carrying(%tweak = %initial) attributes {vectors = 2 : i32} {
    %plain = aes.load %in[%at] : !aes.buffer<secret>
    %input = aes.xor %tweak, %plain
    %output = func.call @encrypt(%schedule, %input) : (!aes.schedule, !aes.secret) -> !aes.secret
    %cipher = aes.xor %output, %tweak
    aes.store %cipher, %out[%at] : !aes.buffer<output>
    %next = aes.times_x %tweak by 1
    aes.yield %next
  }
  return
}

// In place, the previous blocks must be loaded again before anything is stored.
// CHECK-LABEL: @cbc_decrypt
// CHECK:      iter_args(%[[PREVIOUS:[a-z0-9]*]] =
// CHECK-COUNT-2: aes.rounds
// CHECK:        %[[FIRST:.*]] = aes.load
// CHECK-NEXT:   aes.lanes %[[PREVIOUS]], %[[FIRST]] [0, 1]
// CHECK-NOT:    aes.store
// CHECK:        arith.constant 16
// CHECK-NOT:    aes.store
// CHECK:        arith.constant 48
// CHECK:        %[[LAST:.*]] = aes.load {{.*}} : !aes.buffer<secret>{{$}}
// CHECK-NEXT:   aes.store
// CHECK-NEXT:   aes.store
// CHECK-NEXT:   scf.yield %[[LAST]]
func.func @cbc_decrypt(%schedule: !aes.schedule, %iv: !aes.secret, %in: !aes.buffer<secret>, %out: !aes.buffer<output>, %from: index, %to: index) {
  aes.for_blocks %at = %from to %to carrying(%previous = %iv) attributes {vectors = 2 : i32} {
    %cipher = aes.load %in[%at] : !aes.buffer<secret>
    %output = func.call @decrypt(%schedule, %cipher) : (!aes.schedule, !aes.secret) -> !aes.secret
    %plain = aes.xor %output, %previous
    aes.store %plain, %out[%at] : !aes.buffer<output>
    aes.yield %cipher
  }
  return
}

// A load after a store may see it, so the loop stays as it is.
// CHECK-LABEL: @reads_back
// CHECK:     scf.for unsigned {{.*}} step %c16
// CHECK-NOT: scf.for
// CHECK:     return
func.func @reads_back(%schedule: !aes.schedule, %out: !aes.buffer<output>, %from: index, %to: index) {
  aes.for_blocks %at = %from to %to attributes {vectors = 2 : i32} {
    %one = aes.constant [1]
    aes.store %one, %out[%at] : !aes.buffer<output>
    %input = aes.load %out[%at] : !aes.buffer<output>
    %output = func.call @encrypt(%schedule, %input) : (!aes.schedule, !aes.secret) -> !aes.secret
    aes.store %output, %out[%at] : !aes.buffer<output>
    aes.yield
  }
  return
}

// If the loop carries every tweak, each starts straight from the first.
// FOUR-LABEL: @every_tweak
// FOUR:      aes.stagger %[[ALL:.*]] from 0
// FOUR-NEXT: aes.stagger %[[ALL]] from 4
// FOUR-NEXT: aes.stagger %[[ALL]] from 8
// FOUR-NEXT: aes.stagger %[[ALL]] from 12
// FOUR-NEXT: scf.for
func.func @every_tweak(%initial: !aes.secret, %out: !aes.buffer<output>, %from: index, %to: index) {
  aes.for_blocks %at = %from to %to carrying(%tweak = %initial) attributes {vectors = 4 : i32, kept = 3 : i32} {
    %copy = aes.opaque %tweak
    aes.store %copy, %out[%at] : !aes.buffer<output>
    %next = aes.times_x %tweak by 1
    aes.yield %next
  }
  return
}
