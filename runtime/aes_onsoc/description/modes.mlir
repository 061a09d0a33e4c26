// ECB, CBC and CTR (SP 800-38A), a block at a time. The public functions are
// the routines of <onsoc/aes_backend.h>.

// Returns the bytes in whole blocks, the bytes left over, and whether none are.
func.func private @split(%length: index) -> (index, index, i1) {
  %c0 = arith.constant 0 : index
  %c15 = arith.constant 15 : index
  %rest = arith.andi %length, %c15 : index
  %whole = arith.subi %length, %rest : index
  %exact = arith.cmpi eq, %rest, %c0 : index
  return %whole, %rest, %exact : index, index, i1
}

// Two counts of bytes, as the little-endian halves of a block that count bits.
func.func private @bit_lengths(%first: index, %second: index) -> !aes.secret {
  %c3 = arith.constant 3 : i128
  %c67 = arith.constant 67 : i128
  %first_bytes = arith.index_castui %first : index to i128
  %second_bytes = arith.index_castui %second : index to i128
  %upper = arith.shli %second_bytes, %c67 : i128
  %lower = arith.shli %first_bytes, %c3 : i128
  %integer = arith.ori %upper, %lower : i128
  %lengths = aes.from_integer %integer : i128
  return %lengths : !aes.secret
}

func.func private @ecb(%decrypt: i1, %key: !aes.buffer<public>, %master: !aes.buffer<onchip>,
                       %out: !aes.buffer<output>, %in: !aes.buffer<secret>, %length: index) -> i32 {
  %c0 = arith.constant 0 : index
  %whole, %rest, %exact = func.call @split(%length) : (index) -> (index, index, i1)
  %proceed, %status, %size, %low, %high = func.call @unwrap_one(%key, %master, %exact)
      : (!aes.buffer<public>, !aes.buffer<onchip>, i1) -> (i1, i32, index, !aes.secret, !aes.secret)
  scf.if %proceed {
    %schedule = func.call @schedule(%size, %low, %high) : (index, !aes.secret, !aes.secret) -> !aes.schedule
    aes.for_blocks %at = %c0 to %length {
      %input = aes.load %in[%at] : !aes.buffer<secret>
      %output = func.call @cipher(%decrypt, %schedule, %input) : (i1, !aes.schedule, !aes.secret) -> !aes.secret
      aes.store %output, %out[%at] : !aes.buffer<output>
      aes.yield
    }
  }
  return %status : i32
}

func.func @ecb_encrypt(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>,
                       %out: !aes.buffer<output>, %in: !aes.buffer<secret>, %length: index) -> i32 {
  %decrypt = arith.constant false
  %status = func.call @ecb(%decrypt, %key, %master, %out, %in, %length)
      : (i1, !aes.buffer<public>, !aes.buffer<onchip>, !aes.buffer<output>, !aes.buffer<secret>, index) -> i32
  return %status : i32
}

func.func @ecb_decrypt(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>,
                       %out: !aes.buffer<output>, %in: !aes.buffer<secret>, %length: index) -> i32 {
  %decrypt = arith.constant true
  %status = func.call @ecb(%decrypt, %key, %master, %out, %in, %length)
      : (i1, !aes.buffer<public>, !aes.buffer<onchip>, !aes.buffer<output>, !aes.buffer<secret>, index) -> i32
  return %status : i32
}

func.func @cbc_encrypt(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                       %in: !aes.buffer<secret>, %length: index, %iv: !aes.buffer<output>) -> i32 {
  %c0 = arith.constant 0 : index
  %whole, %rest, %exact = func.call @split(%length) : (index) -> (index, index, i1)
  %proceed, %status, %size, %low, %high = func.call @unwrap_one(%key, %master, %exact)
      : (!aes.buffer<public>, !aes.buffer<onchip>, i1) -> (i1, i32, index, !aes.secret, !aes.secret)
  scf.if %proceed {
    %schedule = func.call @schedule(%size, %low, %high) : (index, !aes.secret, !aes.secret) -> !aes.schedule
    %initial = aes.load %iv[%c0] : !aes.buffer<output>
    %final = aes.for_blocks %at = %c0 to %length carrying(%previous = %initial) {
      %plain = aes.load %in[%at] : !aes.buffer<secret>
      %input = aes.xor %previous, %plain
      %cipher = func.call @encrypt(%schedule, %input) : (!aes.schedule, !aes.secret) -> !aes.secret
      aes.store %cipher, %out[%at] : !aes.buffer<output>
      aes.yield %cipher
    }
    aes.store %final, %iv[%c0] : !aes.buffer<output>
  }
  return %status : i32
}

func.func @cbc_decrypt(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                       %in: !aes.buffer<secret>, %length: index, %iv: !aes.buffer<output>) -> i32 {
  %c0 = arith.constant 0 : index
  %whole, %rest, %exact = func.call @split(%length) : (index) -> (index, index, i1)
  %proceed, %status, %size, %low, %high = func.call @unwrap_one(%key, %master, %exact)
      : (!aes.buffer<public>, !aes.buffer<onchip>, i1) -> (i1, i32, index, !aes.secret, !aes.secret)
  scf.if %proceed {
    %schedule = func.call @schedule(%size, %low, %high) : (index, !aes.secret, !aes.secret) -> !aes.schedule
    %initial = aes.load %iv[%c0] : !aes.buffer<output>
    %final = aes.for_blocks %at = %c0 to %length carrying(%previous = %initial) {
      %cipher = aes.load %in[%at] : !aes.buffer<secret>
      %output = func.call @decrypt(%schedule, %cipher) : (!aes.schedule, !aes.secret) -> !aes.secret
      %plain = aes.xor %output, %previous
      aes.store %plain, %out[%at] : !aes.buffer<output>
      aes.yield %cipher
    }
    aes.store %final, %iv[%c0] : !aes.buffer<output>
  }
  return %status : i32
}

func.func private @reverse(%block: !aes.secret) -> !aes.secret {
  %reversed = aes.shuffle %block [15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]
  return %reversed : !aes.secret
}

func.func private @key_stream(%schedule: !aes.schedule, %counter: !aes.secret) -> !aes.secret {
  %big_endian = func.call @reverse(%counter) : (!aes.secret) -> !aes.secret
  %stream = func.call @encrypt(%schedule, %big_endian) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %stream : !aes.secret
}

func.func private @ctr_block(%schedule: !aes.schedule, %counter: !aes.secret,
                             %out: !aes.buffer<output>, %in: !aes.buffer<secret>, %at: index) {
  %stream = func.call @key_stream(%schedule, %counter) : (!aes.schedule, !aes.secret) -> !aes.secret
  %input = aes.load %in[%at] : !aes.buffer<secret>
  %output = aes.xor %stream, %input
  aes.store %output, %out[%at] : !aes.buffer<output>
  return
}

// Only the counter's lowest word counts. Returns the next counter.
func.func private @ctr_blocks(%schedule: !aes.schedule, %first: !aes.secret,
                              %out: !aes.buffer<output>, %in: !aes.buffer<secret>, %from: index, %to: index) -> !aes.secret {
  %last = aes.for_blocks %at = %from to %to carrying(%counter = %first) {
    func.call @ctr_block(%schedule, %counter, %out, %in, %at) : (!aes.schedule, !aes.secret, !aes.buffer<output>, !aes.buffer<secret>, index) -> ()
    %next = aes.count %counter by 1
    aes.yield %next
  }
  return %last : !aes.secret
}

// The bytes after the whole blocks, if there are any.
func.func private @ctr_tail(%schedule: !aes.schedule, %counter: !aes.secret,
                            %out: !aes.buffer<output>, %in: !aes.buffer<secret>, %length: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %whole, %rest, %exact = func.call @split(%length) : (index) -> (index, index, i1)
  %has_tail = arith.cmpi ne, %rest, %c0 : index
  scf.if %has_tail {
    %block = func.call @key_stream(%schedule, %counter) : (!aes.schedule, !aes.secret) -> !aes.secret
    scf.for unsigned %at = %whole to %length step %c1 iter_args(%stream = %block) -> !aes.secret {
      %input = aes.load byte %in[%at] : !aes.buffer<secret>
      %output = aes.xor %stream, %input
      aes.store byte %output, %out[%at] : !aes.buffer<output>
      %next = func.call @shift_in(%stream, %stream) : (!aes.secret, !aes.secret) -> !aes.secret
      scf.yield %next : !aes.secret
    }
  }
  return
}

// The counter for the block that starts at or after byte %at.
func.func private @counter_at(%initial: i128, %at: index) -> i128 {
  %c4 = arith.constant 4 : i128
  %c15 = arith.constant 15 : i128
  %bytes = arith.index_castui %at : index to i128
  %rounded = arith.addi %bytes, %c15 : i128
  %blocks = arith.shrui %rounded, %c4 : i128
  %counter = arith.addi %initial, %blocks : i128
  return %counter : i128
}

// Where the counter's lowest word next wraps, or %whole if that comes first.
func.func private @end_of_run(%counter: i128, %from: index, %whole: index) -> index {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %highest = arith.constant -1 : i32
  // Both counts leave out the first block, so that they fit a 32-bit index.
  %word = arith.trunci %counter : i128 to i32
  %unused = arith.subi %highest, %word : i32
  %room = arith.index_castui %unused : i32 to index
  %left = arith.subi %whole, %from : index
  %blocks = arith.divui %left, %c16 : index
  %wanted = arith.subi %blocks, %c1 : index
  %least = arith.minui %room, %wanted : index
  %taken = arith.addi %least, %c1 : index
  %bytes = arith.muli %taken, %c16 : index
  %end = arith.addi %from, %bytes : index
  return %end : index
}

func.func @ctr(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
               %in: !aes.buffer<secret>, %length: index, %iv: !aes.buffer<public>) -> i32 {
  %c0 = arith.constant 0 : index
  %any_length = arith.constant true
  %proceed, %status, %size, %low, %high = func.call @unwrap_one(%key, %master, %any_length)
      : (!aes.buffer<public>, !aes.buffer<onchip>, i1) -> (i1, i32, index, !aes.secret, !aes.secret)
  scf.if %proceed {
    %whole, %rest, %exact = func.call @split(%length) : (index) -> (index, index, i1)
    %initial = aes.load_integer big_endian %iv[%c0] : i128, !aes.buffer<public>
    %final = func.call @counter_at(%initial, %length) : (i128, index) -> i128
    aes.store_integer big_endian %final, %iv[%c0] : i128, !aes.buffer<public>
    %schedule = func.call @schedule(%size, %low, %high) : (index, !aes.secret, !aes.secret) -> !aes.schedule

    // The counter is public, so its rare carries can stay out of the inner loop.
    scf.while (%done = %c0) : (index) -> index {
      %more = arith.cmpi ult, %done, %whole : index
      scf.condition(%more) %done : index
    } do {
    ^bb0(%from: index):
      %integer = func.call @counter_at(%initial, %from) : (i128, index) -> i128
      %to = func.call @end_of_run(%integer, %from, %whole) : (i128, index, index) -> index
      %first = aes.from_integer %integer : i128
      func.call @ctr_blocks(%schedule, %first, %out, %in, %from, %to)
          : (!aes.schedule, !aes.secret, !aes.buffer<output>, !aes.buffer<secret>, index, index) -> !aes.secret
      scf.yield %to : index
    }

    %integer = func.call @counter_at(%initial, %whole) : (i128, index) -> i128
    %last = aes.from_integer %integer : i128
    func.call @ctr_tail(%schedule, %last, %out, %in, %length) : (!aes.schedule, !aes.secret, !aes.buffer<output>, !aes.buffer<secret>, index) -> ()
  }
  return %status : i32
}

// Drops the first byte of %block, and appends the first byte of %source.
func.func private @shift_in(%block: !aes.secret, %source: !aes.secret) -> !aes.secret {
  %shifted = aes.shuffle %block, %source [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]
  return %shifted : !aes.secret
}
