// RUN: split-file %s %t
// RUN: %for-backend vaes_avx2 %t/placed.mlir | onsoc-aes-opt --aes-place-round-keys | FileCheck %s
// RUN: %for-backend aesni %t/both.mlir | not onsoc-aes-opt --aes-place-round-keys 2>&1 | FileCheck %s --check-prefix=BOTH
// RUN: %for-backend armv8_neon %t/eight.mlir | onsoc-aes-opt --aes-fuse-rounds --aes-place-round-keys | FileCheck %s --check-prefix=SLICED --implicit-check-not=aes.round
// RUN: %for-backend armv7_neon %t/eight.mlir | onsoc-aes-opt --aes-fuse-rounds --aes-place-round-keys | FileCheck %s --check-prefix=CRAMPED --implicit-check-not=aes.park
// RUN: %for-backend ssse3 %t/eight.mlir | onsoc-aes-opt --aes-fuse-rounds --aes-place-round-keys | FileCheck %s --check-prefix=WHOLE --implicit-check-not=aes.blend
// RUN: sed 's/ rewind @rewind//' %t/eight.mlir > %t/one-way.mlir
// RUN: %for-backend armv7_neon %t/one-way.mlir | not onsoc-aes-opt --aes-place-round-keys 2>&1 | FileCheck %s --check-prefix=ONE-WAY

//--- placed.mlir
// Two keys share a register, a third has its own, and the rest are derived.
// CHECK-LABEL: @mixed
// CHECK:      %[[ONE:.*]]:2 = call @forward(%c16, %c0,
// CHECK:      %[[TWO:.*]]:2 = call @forward(%c16, %c1,
// CHECK:      %[[PAIR:.*]] = aes.lanes %arg0, %[[ONE]]#0 [0, 1]
// CHECK:      %[[THREE:.*]]:2 = call @forward(%c16, %c2,
// CHECK:      %[[LOW:.*]] = aes.lanes %[[PAIR]] [0]
// CHECK-NEXT: aes.xor %arg1, %[[LOW]]
// CHECK-NEXT: %[[HIGH:.*]] = aes.lanes %[[PAIR]] [1]
// CHECK-NEXT: aes.round %{{.*}}, %[[HIGH]]
// CHECK-NEXT: aes.round %{{.*}}, %[[TWO]]#0
// CHECK-NEXT: aes.round %{{.*}}, %[[THREE]]#0
// CHECK:      %[[FOUR:.*]]:2 = call @forward(%c16, %c3{{.*}}, %[[THREE]]#0, %[[THREE]]#1)
// CHECK-NEXT: aes.round %{{.*}}, %[[FOUR]]#0
// CHECK-COUNT-5: aes.round %
// CHECK-NOT:  aes.round %
// CHECK:      aes.round last
func.func @mixed(%key: !aes.secret, %block: !aes.secret) -> !aes.secret {
  %size = arith.constant 16 : index
  %schedule = aes.schedule %size, %key, %key forward @forward backward @backward held 3 pairs 1
  %result = func.call @encrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %result : !aes.secret
}

// If there are resident keys enough, the first two are among them.
// CHECK-LABEL: @packs_the_middle
// CHECK:      %[[PAIR:.*]] = aes.lanes %{{.*}}#0, %{{.*}}#0 [0, 1]
// CHECK:      aes.xor %arg1, %arg0
// CHECK-NEXT: aes.round %
// CHECK-NEXT: aes.lanes %[[PAIR]] [0]
func.func @packs_the_middle(%key: !aes.secret, %block: !aes.secret) -> !aes.secret {
  %size = arith.constant 16 : index
  %schedule = aes.schedule %size, %key, %key forward @forward backward @backward held 11 pairs 1
  %result = func.call @encrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %result : !aes.secret
}

// A key that is held is unmixed once, not at each use.
// CHECK-LABEL: @held_inverse
// CHECK-COUNT-9: aes.inverse_mix_columns
// CHECK-NOT:     aes.inverse_mix_columns
// CHECK-NOT:     @backward
// CHECK:         return
func.func @held_inverse(%key: !aes.secret, %block: !aes.secret) -> !aes.secret {
  %size = arith.constant 16 : index
  %schedule = aes.schedule %size, %key, %key forward @forward backward @backward held 11
  %once = func.call @decrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
  %twice = func.call @decrypt(%schedule, %once) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %twice : !aes.secret
}

// CHECK-LABEL: @rolled_inverse
// CHECK:      %[[END:.*]]:2 = scf.for
// CHECK-NEXT:   call @forward(%arg0,
// CHECK:      memref.store %[[END]]#0, %[[START:.*]][]
// CHECK:      %[[KEY:.*]] = memref.load %[[START]][]
// CHECK:      aes.xor %arg2, %[[KEY]]
// CHECK:      scf.while
// CHECK:        call @backward(%arg0,
// CHECK:      } do {
// CHECK:        aes.inverse_mix_columns
// CHECK-NEXT:   aes.round inverse %
// CHECK:      aes.round inverse last
func.func @rolled_inverse(%size: index, %key: !aes.secret, %block: !aes.secret) -> !aes.secret {
  %schedule = aes.schedule %size, %key, %key forward @forward backward @backward rolled
  %result = func.call @decrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %result : !aes.secret
}

//--- eight.mlir
func.func private @rewind(index, !aes.secret, !aes.secret) -> (!aes.secret, !aes.secret)

// Eight blocks are bitsliced with NEON. Each transposition has 24 blends.
// SLICED-COUNT-24: aes.blend
// SLICED:          scf.while
// SLICED:          } do {
// SLICED-COUNT-27: aes.{{and|or}} %
// SLICED-NOT:      aes.circuit
// SLICED:          scf.yield
// SLICED-NOT:      call @rewind
// With 16 registers the S-box is a circuit, and the one window is rewound.
// CRAMPED:         %[[LAST:.*]]:11 = scf.while
// CRAMPED-COUNT-2: aes.circuit {{.*}} temporaries 5
// CRAMPED:         %[[FIRST:.*]]:2 = call @rewind(%arg0, %[[LAST]]#1, %[[LAST]]#2)
// CRAMPED-NEXT:    memref.store %[[FIRST]]#0
// CRAMPED-NEXT:    memref.store %[[FIRST]]#1
// ONE-WAY: error: 'aes.schedule' op needs a rewind function on this back end
// Without NEON they stay in the tower: a round has nine lookups for each, and two for its key.
// WHOLE:           } do {
// WHOLE-COUNT-74:  aes.lookup
// WHOLE-NOT:       aes.lookup
// WHOLE:           scf.yield
func.func @eight(%size: index, %key: !aes.secret, %block: !aes.secret) -> (!aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret) {
  %schedule = aes.schedule %size, %key, %key forward @forward backward @backward rewind @rewind rolled
  %r0 = func.call @encrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
  %r1 = func.call @encrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
  %r2 = func.call @encrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
  %r3 = func.call @encrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
  %r4 = func.call @encrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
  %r5 = func.call @encrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
  %r6 = func.call @encrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
  %r7 = func.call @encrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7 : !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret, !aes.secret
}

//--- both.mlir
// BOTH: error: 'aes.schedule' op is used by two different ciphers
func.func @both(%size: index, %key: !aes.secret) -> !aes.secret {
  %schedule = aes.schedule %size, %key, %key forward @forward backward @backward rolled
  %cipher = func.call @encrypt(%schedule, %key) : (!aes.schedule, !aes.secret) -> !aes.secret
  %plain = func.call @decrypt(%schedule, %cipher) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %plain : !aes.secret
}
