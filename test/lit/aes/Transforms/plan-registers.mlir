// RUN: %for-backend vaes_avx512 %s | onsoc-aes-opt --aes-plan-registers | FileCheck %s --check-prefix=ROOMY
// RUN: %for-backend vaes_avx2 %s | onsoc-aes-opt --aes-plan-registers | FileCheck %s --check-prefix=PACKED
// RUN: %for-backend aesni %s | onsoc-aes-opt --aes-plan-registers | FileCheck %s --check-prefix=DERIVED
// RUN: %for-backend ssse3 %s | onsoc-aes-opt --aes-plan-registers | FileCheck %s --check-prefix=ROLLED
// RUN: %for-backend armv7_neon %s | onsoc-aes-opt --aes-plan-registers | FileCheck %s --check-prefix=CRAMPED
// RUN: %for-backend vaes_avx2 %s | onsoc-aes-opt --aes-plan-registers=vectors=2 | FileCheck %s --check-prefix=FORCED
// RUN: %for-backend vaes_avx2 %s | onsoc-aes-opt --aes-plan-registers=vectors=15 | FileCheck %s --check-prefix=PACKED
// RUN: %for-backend z80 %s | not onsoc-aes-opt --aes-plan-registers 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: error: the back end must be one of vaes_avx512

// ROOMY:   aes.schedule {{.*}} held 15{{$}}
// ROOMY:   aes.for_blocks {{.*}} {kept = 3 : i32, vectors = 4 : i32}
// PACKED:  aes.schedule {{.*}} held 15 pairs 7{{$}}
// PACKED:  aes.for_blocks {{.*}} {kept = 1 : i32, vectors = 4 : i32}
// DERIVED: aes.schedule {{.*}} held 4{{$}}
// DERIVED: aes.for_blocks {{.*}}vectors = 4 : i32}
// ROLLED:  aes.schedule {{.*}} @backward rolled{{$}}
// CRAMPED: aes.for_blocks {{.*}} {kept = 0 : i32, vectors = 8 : i32}
// FORCED:  aes.schedule {{.*}} held 15 pairs 5{{$}}
// FORCED:  aes.for_blocks {{.*}}vectors = 2 : i32}
func.func @xts(%key: !aes.secret, %in: !aes.buffer<secret>, %out: !aes.buffer<output>, %from: index, %to: index) {
  %size = arith.constant 32 : index
  %schedule = aes.schedule %size, %key, %key forward @forward backward @backward
  aes.for_blocks %at = %from to %to carrying(%tweak = %key) {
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

// Each block waits for the last, so the registers all go to round keys.
// DERIVED-LABEL: @cbc_encrypt
// DERIVED: aes.schedule {{.*}} held 11{{$}}
// DERIVED: aes.for_blocks {{.*}}vectors = 1 : i32}
func.func @cbc_encrypt(%key: !aes.secret, %from: index, %to: index, %out: !aes.buffer<output>) {
  %size = arith.constant 16 : index
  %schedule = aes.schedule %size, %key, %key forward @forward backward @backward
  aes.for_blocks %at = %from to %to carrying(%previous = %key) {
    %cipher = func.call @encrypt(%schedule, %previous) : (!aes.schedule, !aes.secret) -> !aes.secret
    aes.store %cipher, %out[%at] : !aes.buffer<output>
    aes.yield %cipher
  }
  return
}

// A key that is used once is not worth a register.
// ROOMY-LABEL: @once
// ROOMY: aes.schedule {{.*}} @backward{{$}}
func.func @once(%key: !aes.secret) -> !aes.secret {
  %size = arith.constant 32 : index
  %schedule = aes.schedule %size, %key, %key forward @forward backward @backward
  %result = func.call @encrypt(%schedule, %key) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %result : !aes.secret
}
