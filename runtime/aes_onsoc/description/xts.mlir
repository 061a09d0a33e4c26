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

func.func private @xts_unit(%decrypt: i1, %schedule: !aes.schedule, %initial: !aes.secret,
                            %out: !aes.buffer<output>, %in: !aes.buffer<secret>, %length: index) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %whole, %rest, %exact = func.call @split(%length) : (index) -> (index, index, i1)
  %all_but_last = arith.subi %whole, %c16 : index
  %end = arith.select %exact, %whole, %all_but_last : index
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
  return
}

// The first tweak of the unit that is %unit + %ahead after the one that %iv names.
func.func private @first_tweak(%schedule: !aes.schedule, %iv: !aes.buffer<public>, %unit: index, %ahead: index) -> !aes.secret {
  %c0 = arith.constant 0 : index
  %origin = aes.load_integer %iv[%c0] : i128, !aes.buffer<public>
  %sum = arith.addi %unit, %ahead : index
  %distance = arith.index_castui %sum : index to i128
  %number = arith.addi %origin, %distance : i128
  %block = aes.from_integer %number : i128
  %tweak = func.call @encrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %tweak : !aes.secret
}

// %count units, of which the first is number %first and at byte %start. Where
// there is room for their tweaks, four share each expansion of the tweak key.
// Elsewhere that key is parked. If %count is a constant 1, the loop, the parking
// and three tweaks fold away.
func.func private @xts(%decrypt: i1, %key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                       %in: !aes.buffer<secret>, %length: index, %iv: !aes.buffer<public>, %first_block: i32,
                       %first: index, %start: index, %count: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0 : i32
  %format_xts = arith.constant 0x100 : i32
  %long_enough = arith.cmpi uge, %length, %c16 : index
  %proceed, %status, %size, %k:4 = func.call @unwrap(%key, %master, %format_xts, %long_enough)
      : (!aes.buffer<public>, !aes.buffer<onchip>, i32, i1) -> (i1, i32, index, !aes.secret, !aes.secret, !aes.secret, !aes.secret)
  %result = scf.if %proceed -> i32 {
    %schedule = func.call @schedule(%size, %k#0, %k#1) : (index, !aes.secret, !aes.secret) -> !aes.schedule
    %parked_low = aes.park %k#2
    %parked_high = aes.park %k#3
    %roomy = func.call @has_spare_registers() : () -> i1
    %last_place = arith.select %roomy, %c3, %c0 : index
    %none = aes.constant [0]
    scf.for unsigned %done = %c0 to %count step %c1 iter_args(%from = %start, %q0 = %none, %q1 = %none, %q2 = %none)
        -> (index, !aes.secret, !aes.secret, !aes.secret) {
      %place = arith.andi %done, %last_place : index
      %used_up = arith.cmpi eq, %place, %c0 : index
      %queue:4 = scf.if %used_up -> (!aes.secret, !aes.secret, !aes.secret, !aes.secret) {
        %fetched_low = aes.unpark %parked_low
        %fetched_high = aes.unpark %parked_high
        %low = arith.select %roomy, %k#2, %fetched_low : !aes.secret
        %high = arith.select %roomy, %k#3, %fetched_high : !aes.secret
        %tweak_schedule = func.call @schedule(%size, %low, %high) : (index, !aes.secret, !aes.secret) -> !aes.schedule
        %unit = arith.addi %first, %done : index
        %t0 = func.call @first_tweak(%tweak_schedule, %iv, %unit, %c0) : (!aes.schedule, !aes.buffer<public>, index, index) -> !aes.secret
        %t1 = func.call @first_tweak(%tweak_schedule, %iv, %unit, %c1) : (!aes.schedule, !aes.buffer<public>, index, index) -> !aes.secret
        %t2 = func.call @first_tweak(%tweak_schedule, %iv, %unit, %c2) : (!aes.schedule, !aes.buffer<public>, index, index) -> !aes.secret
        %t3 = func.call @first_tweak(%tweak_schedule, %iv, %unit, %c3) : (!aes.schedule, !aes.buffer<public>, index, index) -> !aes.secret
        scf.yield %t0, %t1, %t2, %t3 : !aes.secret, !aes.secret, !aes.secret, !aes.secret
      } else {
        scf.yield %q0, %q1, %q2, %q2 : !aes.secret, !aes.secret, !aes.secret, !aes.secret
      }
      %skips = arith.cmpi ne, %first_block, %zero : i32
      %initial = scf.if %skips -> !aes.secret {
        %later = func.call @skip_blocks(%queue#0, %first_block) : (!aes.secret, i32) -> !aes.secret
        scf.yield %later : !aes.secret
      } else {
        scf.yield %queue#0 : !aes.secret
      }
      %unit_out = aes.advance %out by %from : !aes.buffer<output>
      %unit_in = aes.advance %in by %from : !aes.buffer<secret>
      func.call @xts_unit(%decrypt, %schedule, %initial, %unit_out, %unit_in, %length)
          : (i1, !aes.schedule, !aes.secret, !aes.buffer<output>, !aes.buffer<secret>, index) -> ()
      %next = arith.addi %from, %length : index
      scf.yield %next, %queue#1, %queue#2, %queue#3 : index, !aes.secret, !aes.secret, !aes.secret
    }
    scf.yield %zero : i32
  } else {
    scf.yield %status : i32
  }
  return %result : i32
}

// Without AES instructions no register is free for the tweak key, and unwrapping
// it for each unit costs little beside the rounds.
func.func private @xts_sectors(%decrypt: i1, %key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                               %in: !aes.buffer<secret>, %length: index, %count: index, %iv: !aes.buffer<public>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0 : i32
  %einval = arith.constant -22 : i32
  %has_aes = func.call @has_aes_instructions() : () -> i1
  // Without a branch on this, the verifier cannot tell that the units are apart.
  // It is signed, since a longer step would lead backwards.
  %long_enough = arith.cmpi sge, %length, %c16 : index
  %result = scf.if %long_enough -> i32 {
    %outcome = scf.if %has_aes -> i32 {
      %status = func.call @xts(%decrypt, %key, %master, %out, %in, %length, %iv, %zero, %c0, %c0, %count)
          : (i1, !aes.buffer<public>, !aes.buffer<onchip>, !aes.buffer<output>, !aes.buffer<secret>, index, !aes.buffer<public>, i32, index, index, index) -> i32
      scf.yield %status : i32
    } else {
      %last:3 = scf.while (%earlier = %zero, %unit = %c0, %start = %c0) : (i32, index, index) -> (i32, index, index) {
        %succeeded = arith.cmpi eq, %earlier, %zero : i32
        %any_left = arith.cmpi ult, %unit, %count : index
        %more = arith.andi %succeeded, %any_left : i1
        scf.condition(%more) %earlier, %unit, %start : i32, index, index
      } do {
      ^bb0(%earlier: i32, %unit: index, %start: index):
        %status = func.call @xts(%decrypt, %key, %master, %out, %in, %length, %iv, %zero, %unit, %start, %c1)
            : (i1, !aes.buffer<public>, !aes.buffer<onchip>, !aes.buffer<output>, !aes.buffer<secret>, index, !aes.buffer<public>, i32, index, index, index) -> i32
        %next_unit = arith.addi %unit, %c1 : index
        %next_start = arith.addi %start, %length : index
        scf.yield %status, %next_unit, %next_start : i32, index, index
      }
      scf.yield %last#0 : i32
    }
    scf.yield %outcome : i32
  } else {
    scf.yield %einval : i32
  }
  return %result : i32
}

func.func @xts_encrypt(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                       %in: !aes.buffer<secret>, %length: index, %iv: !aes.buffer<public>, %first_block: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %decrypt = arith.constant false
  %status = func.call @xts(%decrypt, %key, %master, %out, %in, %length, %iv, %first_block, %c0, %c0, %c1)
      : (i1, !aes.buffer<public>, !aes.buffer<onchip>, !aes.buffer<output>, !aes.buffer<secret>, index, !aes.buffer<public>, i32, index, index, index) -> i32
  return %status : i32
}

func.func @xts_encrypt_sectors(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                               %in: !aes.buffer<secret>, %length: index, %count: index, %iv: !aes.buffer<public>) -> i32 {
  %decrypt = arith.constant false
  %status = func.call @xts_sectors(%decrypt, %key, %master, %out, %in, %length, %count, %iv)
      : (i1, !aes.buffer<public>, !aes.buffer<onchip>, !aes.buffer<output>, !aes.buffer<secret>, index, index, !aes.buffer<public>) -> i32
  return %status : i32
}

func.func @xts_decrypt(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                       %in: !aes.buffer<secret>, %length: index, %iv: !aes.buffer<public>, %first_block: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %decrypt = arith.constant true
  %status = func.call @xts(%decrypt, %key, %master, %out, %in, %length, %iv, %first_block, %c0, %c0, %c1)
      : (i1, !aes.buffer<public>, !aes.buffer<onchip>, !aes.buffer<output>, !aes.buffer<secret>, index, !aes.buffer<public>, i32, index, index, index) -> i32
  return %status : i32
}

func.func @xts_decrypt_sectors(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                               %in: !aes.buffer<secret>, %length: index, %count: index, %iv: !aes.buffer<public>) -> i32 {
  %decrypt = arith.constant true
  %status = func.call @xts_sectors(%decrypt, %key, %master, %out, %in, %length, %count, %iv)
      : (i1, !aes.buffer<public>, !aes.buffer<onchip>, !aes.buffer<output>, !aes.buffer<secret>, index, index, !aes.buffer<public>) -> i32
  return %status : i32
}
