// XTS with ciphertext stealing (IEEE 1619), a block at a time.

func.func private @xts_block(%decrypt: i1, %schedule: !aes.schedule, %tweak: !aes.secret, %block: !aes.secret) -> !aes.secret {
  %input = aes.xor %tweak, %block
  %output = func.call @cipher(%decrypt, %schedule, %input) : (i1, !aes.schedule, !aes.secret) -> !aes.secret
  %result = aes.xor %output, %tweak
  return %result : !aes.secret
}

// Ciphertext stealing, for the last whole block, at %at, and the bytes after it.
// They are swapped in a register, so each output byte is written once and never read.
func.func private @steal(%decrypt: i1, %schedule: !aes.schedule, %tweak: !aes.secret,
                         %out: !aes.buffer<output>, %in: !aes.buffer<secret>, %at: index, %length: index) {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %next_tweak = aes.times_x %tweak by 1
  %first_tweak = arith.select %decrypt, %next_tweak, %tweak : !aes.secret
  %second_tweak = arith.select %decrypt, %tweak, %next_tweak : !aes.secret

  %input = aes.load %in[%at] : !aes.buffer<secret>
  %stolen = func.call @xts_block(%decrypt, %schedule, %first_tweak, %input) : (i1, !aes.schedule, !aes.secret, !aes.secret) -> !aes.secret
  %tail = arith.addi %at, %c16 : index
  %exchanged = scf.for unsigned %offset = %tail to %length step %c1 iter_args(%block = %stolen) -> !aes.secret {
    %byte = aes.load byte %in[%offset] : !aes.buffer<secret>
    aes.store byte %block, %out[%offset] : !aes.buffer<output>
    %next = func.call @shift_in(%block, %byte) : (!aes.secret, !aes.secret) -> !aes.secret
    scf.yield %next : !aes.secret
  }
  %rest = arith.subi %length, %tail : index
  %padded = scf.for unsigned %count = %rest to %c16 step %c1 iter_args(%block = %exchanged) -> !aes.secret {
    %next = func.call @shift_in(%block, %block) : (!aes.secret, !aes.secret) -> !aes.secret
    scf.yield %next : !aes.secret
  }
  %output = func.call @xts_block(%decrypt, %schedule, %second_tweak, %padded) : (i1, !aes.schedule, !aes.secret, !aes.secret) -> !aes.secret
  aes.store %output, %out[%at] : !aes.buffer<output>
  return
}

func.func private @xts(%decrypt: i1, %key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                       %in: !aes.buffer<secret>, %length: index, %iv: !aes.buffer<public>, %first_block: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %format_xts = arith.constant 0x100 : i32
  %long_enough = arith.cmpi uge, %length, %c16 : index
  %proceed, %status, %size, %k:4 = func.call @unwrap(%key, %master, %format_xts, %long_enough)
      : (!aes.buffer<public>, !aes.buffer<onchip>, i32, i1) -> (i1, i32, index, !aes.secret, !aes.secret, !aes.secret, !aes.secret)
  scf.if %proceed {
    %tweak_schedule = func.call @schedule(%size, %k#2, %k#3) : (index, !aes.secret, !aes.secret) -> !aes.schedule
    %unit = aes.load %iv[%c0] : !aes.buffer<public>
    %origin = func.call @encrypt(%tweak_schedule, %unit) : (!aes.schedule, !aes.secret) -> !aes.secret
    %initial = func.call @skip_blocks(%origin, %first_block) : (!aes.secret, i32) -> !aes.secret

    %schedule = func.call @schedule(%size, %k#0, %k#1) : (index, !aes.secret, !aes.secret) -> !aes.schedule
    %whole, %rest, %exact = func.call @split(%length) : (index) -> (index, index, i1)
    %last = arith.subi %whole, %c16 : index
    %end = arith.select %exact, %whole, %last : index
    %final = aes.for_blocks %at = %c0 to %end carrying(%tweak = %initial) {
      %input = aes.load %in[%at] : !aes.buffer<secret>
      %output = func.call @xts_block(%decrypt, %schedule, %tweak, %input) : (i1, !aes.schedule, !aes.secret, !aes.secret) -> !aes.secret
      aes.store %output, %out[%at] : !aes.buffer<output>
      %next = aes.times_x %tweak by 1
      aes.yield %next
    }

    %has_tail = arith.cmpi ne, %rest, %c0 : index
    scf.if %has_tail {
      func.call @steal(%decrypt, %schedule, %final, %out, %in, %end, %length)
          : (i1, !aes.schedule, !aes.secret, !aes.buffer<output>, !aes.buffer<secret>, index, index) -> ()
    }
  }
  return %status : i32
}

func.func @xts_encrypt(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                       %in: !aes.buffer<secret>, %length: index, %iv: !aes.buffer<public>, %first_block: i32) -> i32 {
  %decrypt = arith.constant false
  %status = func.call @xts(%decrypt, %key, %master, %out, %in, %length, %iv, %first_block)
      : (i1, !aes.buffer<public>, !aes.buffer<onchip>, !aes.buffer<output>, !aes.buffer<secret>, index, !aes.buffer<public>, i32) -> i32
  return %status : i32
}

func.func @xts_decrypt(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                       %in: !aes.buffer<secret>, %length: index, %iv: !aes.buffer<public>, %first_block: i32) -> i32 {
  %decrypt = arith.constant true
  %status = func.call @xts(%decrypt, %key, %master, %out, %in, %length, %iv, %first_block)
      : (i1, !aes.buffer<public>, !aes.buffer<onchip>, !aes.buffer<output>, !aes.buffer<secret>, index, !aes.buffer<public>, i32) -> i32
  return %status : i32
}
