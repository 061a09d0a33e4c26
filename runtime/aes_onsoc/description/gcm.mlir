// GCM (SP 800-38D), with a nonce of 12 bytes and a tag of 16.
//
// GHASH is computed in POLYVAL's field (RFC 8452, appendix A), in which a block
// has its bytes reversed. A digest here still lacks its last multiplication.

func.func private @hash_key(%schedule: !aes.schedule) -> !aes.secret {
  %zero = aes.constant [0]
  %block = func.call @encrypt(%schedule, %zero) : (!aes.schedule, !aes.secret) -> !aes.secret
  %h = func.call @reverse(%block) : (!aes.secret) -> !aes.secret
  // The other field needs H times x.
  %tops = aes.shuffle %h [3, 3, 1, 3]
  %masks = aes.shift signed_right %tops by 31 within 32
  %terms = aes.constant [1, 0, 1, 0xc2000000]
  %carries = aes.and %masks, %terms
  %halves = aes.shift left %h by 1 within 64
  %key = aes.xor %halves, %carries
  return %key : !aes.secret
}

// Counter 1 hides the tag, and the message starts at 2.
func.func private @gcm_counter(%nonce: !aes.buffer<public>, %number: i32) -> !aes.secret {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : i128
  %loaded = aes.load_integer big_endian %nonce[%c0] : i96, !aes.buffer<public>
  %widened = arith.extui %loaded : i96 to i128
  %upper = arith.shli %widened, %c32 : i128
  %lower = arith.extui %number : i32 to i128
  %integer = arith.ori %upper, %lower : i128
  %counter = aes.from_integer %integer : i128
  return %counter : !aes.secret
}

func.func private @tag_pad(%schedule: !aes.schedule, %nonce: !aes.buffer<public>) -> !aes.secret {
  %one = arith.constant 1 : i32
  %counter = func.call @gcm_counter(%nonce, %one) : (!aes.buffer<public>, i32) -> !aes.secret
  %pad = func.call @key_stream(%schedule, %counter) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %pad : !aes.secret
}

func.func private @hash_block(%h: !aes.secret, %digest: !aes.secret, %reversed: !aes.secret) -> !aes.secret {
  %product = aes.dot %digest, %h
  %next = aes.xor %product, %reversed
  return %next : !aes.secret
}

// The bytes after the whole blocks, if there are any, padded with zeros.
func.func private @hash_tail(%h: !aes.secret, %digest: !aes.secret, %data: !aes.buffer<secret>, %length: index) -> !aes.secret {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %whole, %rest, %exact = func.call @split(%length) : (index) -> (index, index, i1)
  %result = scf.if %exact -> !aes.secret {
    scf.yield %digest : !aes.secret
  } else {
    %last = arith.subi %length, %c1 : index
    %zero = aes.constant [0]
    %reversed = scf.for unsigned %back = %c0 to %rest step %c1 iter_args(%block = %zero) -> !aes.secret {
      %at = arith.subi %last, %back : index
      %byte = aes.load byte %data[%at] : !aes.buffer<secret>
      %next = func.call @shift_in(%block, %byte) : (!aes.secret, !aes.secret) -> !aes.secret
      scf.yield %next : !aes.secret
    }
    %next = func.call @hash_block(%h, %digest, %reversed) : (!aes.secret, !aes.secret, !aes.secret) -> !aes.secret
    scf.yield %next : !aes.secret
  }
  return %result : !aes.secret
}

func.func private @hash(%h: !aes.secret, %digest: !aes.secret, %data: !aes.buffer<secret>, %length: index) -> !aes.secret {
  %c0 = arith.constant 0 : index
  %whole, %rest, %exact = func.call @split(%length) : (index) -> (index, index, i1)
  %blocks = aes.for_blocks %at = %c0 to %whole hashing(%digest by %h) {
    %block = aes.load %data[%at] : !aes.buffer<secret>
    %reversed = func.call @reverse(%block) : (!aes.secret) -> !aes.secret
    aes.hash %reversed
    aes.yield
  }
  %result = func.call @hash_tail(%h, %blocks, %data, %length) : (!aes.secret, !aes.secret, !aes.buffer<secret>, index) -> !aes.secret
  return %result : !aes.secret
}

// The tag, before its pad.
func.func private @finish_hash(%h: !aes.secret, %digest: !aes.secret) -> !aes.secret {
  %product = aes.dot %digest, %h
  %hash = func.call @reverse(%product) : (!aes.secret) -> !aes.secret
  return %hash : !aes.secret
}

// Ends the hash with the two lengths.
func.func private @hash_lengths(%h: !aes.secret, %digest: !aes.secret, %aad_length: index, %length: index) -> !aes.secret {
  %lengths = func.call @bit_lengths(%length, %aad_length) : (index, index) -> !aes.secret
  %in_hardware = func.call @has_aes_instructions() : () -> i1
  %hash = scf.if %in_hardware -> !aes.secret {
    // A square more, but only one product waits for the digest.
    %square = aes.dot %h, %h
    %early = aes.dot %lengths, %h
    %late = aes.dot %digest, %square
    %sum = aes.xor %early, %late
    %at_once = func.call @reverse(%sum) : (!aes.secret) -> !aes.secret
    scf.yield %at_once : !aes.secret
  } else {
    %last = func.call @hash_block(%h, %digest, %lengths) : (!aes.secret, !aes.secret, !aes.secret) -> !aes.secret
    %in_turn = func.call @finish_hash(%h, %last) : (!aes.secret, !aes.secret) -> !aes.secret
    scf.yield %in_turn : !aes.secret
  }
  return %hash : !aes.secret
}

func.func private @hash_message(%h: !aes.secret, %aad: !aes.buffer<secret>, %aad_length: index,
                                %text: !aes.buffer<secret>, %length: index) -> !aes.secret {
  %empty = aes.constant [0]
  %header = func.call @hash(%h, %empty, %aad, %aad_length) : (!aes.secret, !aes.secret, !aes.buffer<secret>, index) -> !aes.secret
  %digest = func.call @hash(%h, %header, %text, %length) : (!aes.secret, !aes.secret, !aes.buffer<secret>, index) -> !aes.secret
  %hash = func.call @hash_lengths(%h, %digest, %aad_length, %length) : (!aes.secret, !aes.secret, index, index) -> !aes.secret
  return %hash : !aes.secret
}

func.func private @gcm_crypt(%schedule: !aes.schedule, %nonce: !aes.buffer<public>,
                             %out: !aes.buffer<output>, %in: !aes.buffer<secret>, %length: index) {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i32
  %whole, %rest, %exact = func.call @split(%length) : (index) -> (index, index, i1)
  %first = func.call @gcm_counter(%nonce, %two) : (!aes.buffer<public>, i32) -> !aes.secret
  %last = func.call @ctr_blocks(%schedule, %first, %out, %in, %c0, %whole)
      : (!aes.schedule, !aes.secret, !aes.buffer<output>, !aes.buffer<secret>, index, index) -> !aes.secret
  func.call @ctr_tail(%schedule, %last, %out, %in, %length) : (!aes.schedule, !aes.secret, !aes.buffer<output>, !aes.buffer<secret>, index) -> ()
  return
}

// Encrypts the blocks up to %whole, and hashes all but the last 512 bytes. The
// hash trails by that much, so that it never waits for the cipher, and the CPU
// does both at once. Returns the next counter, the digest, and the bytes hashed.
func.func private @stitch(%schedule: !aes.schedule, %first: !aes.secret, %h: !aes.secret, %digest: !aes.secret,
                          %out: !aes.buffer<output>, %in: !aes.buffer<secret>, %whole: index) -> (!aes.secret, !aes.secret, index) {
  %c0 = arith.constant 0 : index
  %lead = arith.constant 512 : index
  %ahead = func.call @ctr_blocks(%schedule, %first, %out, %in, %c0, %lead)
      : (!aes.schedule, !aes.secret, !aes.buffer<output>, !aes.buffer<secret>, index, index) -> !aes.secret
  %text = aes.read_back %out
  %later_out = aes.advance %out by %lead : !aes.buffer<output>
  %later_in = aes.advance %in by %lead : !aes.buffer<secret>
  %hashed = arith.subi %whole, %lead : index
  %last, %result = aes.for_blocks %at = %c0 to %hashed carrying(%counter = %ahead) hashing(%digest by %h) {
    %cipher = aes.load %text[%at] : !aes.buffer<secret>
    %reversed = func.call @reverse(%cipher) : (!aes.secret) -> !aes.secret
    aes.hash %reversed
    func.call @ctr_block(%schedule, %counter, %later_out, %later_in, %at)
        : (!aes.schedule, !aes.secret, !aes.buffer<output>, !aes.buffer<secret>, index) -> ()
    %next = aes.count %counter by 1
    aes.yield %next
  }
  return %last, %result, %hashed : !aes.secret, !aes.secret, index
}

func.func private @gcm_stitched(%schedule: !aes.schedule, %nonce: !aes.buffer<public>, %aad: !aes.buffer<secret>, %aad_length: index,
                                %out: !aes.buffer<output>, %in: !aes.buffer<secret>, %length: index) -> !aes.secret {
  %c0 = arith.constant 0 : index
  %c2048 = arith.constant 2048 : index
  %two = arith.constant 2 : i32
  %h = func.call @hash_key(%schedule) : (!aes.schedule) -> !aes.secret
  %empty = aes.constant [0]
  %header = func.call @hash(%h, %empty, %aad, %aad_length) : (!aes.secret, !aes.secret, !aes.buffer<secret>, index) -> !aes.secret

  %whole, %rest, %exact = func.call @split(%length) : (index) -> (index, index, i1)
  %first = func.call @gcm_counter(%nonce, %two) : (!aes.buffer<public>, i32) -> !aes.secret
  // A short message does not repay a second set of powers of H.
  %is_long = arith.cmpi uge, %whole, %c2048 : index
  %last, %so_far, %hashed = scf.if %is_long -> (!aes.secret, !aes.secret, index) {
    %after:3 = func.call @stitch(%schedule, %first, %h, %header, %out, %in, %whole)
        : (!aes.schedule, !aes.secret, !aes.secret, !aes.secret, !aes.buffer<output>, !aes.buffer<secret>, index) -> (!aes.secret, !aes.secret, index)
    scf.yield %after#0, %after#1, %after#2 : !aes.secret, !aes.secret, index
  } else {
    %counter = func.call @ctr_blocks(%schedule, %first, %out, %in, %c0, %whole)
        : (!aes.schedule, !aes.secret, !aes.buffer<output>, !aes.buffer<secret>, index, index) -> !aes.secret
    scf.yield %counter, %header, %c0 : !aes.secret, !aes.secret, index
  }
  func.call @ctr_tail(%schedule, %last, %out, %in, %length) : (!aes.schedule, !aes.secret, !aes.buffer<output>, !aes.buffer<secret>, index) -> ()

  %pad = func.call @tag_pad(%schedule, %nonce) : (!aes.schedule, !aes.buffer<public>) -> !aes.secret
  %text = aes.read_back %out
  %unhashed = aes.advance %text by %hashed : !aes.buffer<secret>
  %left = arith.subi %length, %hashed : index
  %digest = func.call @hash(%h, %so_far, %unhashed, %left) : (!aes.secret, !aes.secret, !aes.buffer<secret>, index) -> !aes.secret
  %hash = func.call @hash_lengths(%h, %digest, %aad_length, %length) : (!aes.secret, !aes.secret, index, index) -> !aes.secret
  %tag = aes.xor %hash, %pad
  return %tag : !aes.secret
}

// In a longer message, the counter would come round to the tag's.
func.func private @gcm_takes(%length: index) -> i1 {
  %most = arith.constant 0xfffffffe0 : i64
  %bytes = arith.index_castui %length : index to i64
  %valid = arith.cmpi ule, %bytes, %most : i64
  return %valid : i1
}

func.func @gcm_encrypt(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                       %in: !aes.buffer<secret>, %length: index, %nonce: !aes.buffer<public>,
                       %aad: !aes.buffer<secret>, %aad_length: index, %tag: !aes.buffer<output>) -> i32 {
  %c0 = arith.constant 0 : index
  %valid = func.call @gcm_takes(%length) : (index) -> i1
  %proceed, %status, %size, %low, %high = func.call @unwrap_one(%key, %master, %valid)
      : (!aes.buffer<public>, !aes.buffer<onchip>, i1) -> (i1, i32, index, !aes.secret, !aes.secret)
  scf.if %proceed {
    %schedule = func.call @schedule(%size, %low, %high) : (index, !aes.secret, !aes.secret) -> !aes.schedule
    %roomy = func.call @has_spare_registers() : () -> i1
    %computed = scf.if %roomy -> !aes.secret {
      %stitched = func.call @gcm_stitched(%schedule, %nonce, %aad, %aad_length, %out, %in, %length)
          : (!aes.schedule, !aes.buffer<public>, !aes.buffer<secret>, index, !aes.buffer<output>, !aes.buffer<secret>, index) -> !aes.secret
      scf.yield %stitched : !aes.secret
    } else {
      func.call @gcm_crypt(%schedule, %nonce, %out, %in, %length)
          : (!aes.schedule, !aes.buffer<public>, !aes.buffer<output>, !aes.buffer<secret>, index) -> ()
      %pad = func.call @tag_pad(%schedule, %nonce) : (!aes.schedule, !aes.buffer<public>) -> !aes.secret
      %h = func.call @hash_key(%schedule) : (!aes.schedule) -> !aes.secret
      %text = aes.read_back %out
      %hash = func.call @hash_message(%h, %aad, %aad_length, %text, %length)
          : (!aes.secret, !aes.buffer<secret>, index, !aes.buffer<secret>, index) -> !aes.secret
      %afterwards = aes.xor %hash, %pad
      scf.yield %afterwards : !aes.secret
    }
    aes.store %computed, %tag[%c0] : !aes.buffer<output>
  }
  return %status : i32
}

// Checks the tag first, so that no plaintext of a forgery is ever in memory.
func.func @gcm_decrypt(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                       %in: !aes.buffer<secret>, %length: index, %nonce: !aes.buffer<public>,
                       %aad: !aes.buffer<secret>, %aad_length: index, %tag: !aes.buffer<public>) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %ebadmsg = arith.constant -74 : i32
  %valid = func.call @gcm_takes(%length) : (index) -> i1
  %proceed, %status, %size, %low, %high = func.call @unwrap_one(%key, %master, %valid)
      : (!aes.buffer<public>, !aes.buffer<onchip>, i1) -> (i1, i32, index, !aes.secret, !aes.secret)
  %result = scf.if %proceed -> i32 {
    %first = func.call @schedule(%size, %low, %high) : (index, !aes.secret, !aes.secret) -> !aes.schedule
    %pad = func.call @tag_pad(%first, %nonce) : (!aes.schedule, !aes.buffer<public>) -> !aes.secret
    %h = func.call @hash_key(%first) : (!aes.schedule) -> !aes.secret
    %given = aes.load %tag[%c0] : !aes.buffer<public>
    %opened = aes.xor %pad, %given
    // With 16 registers, the hash needs this one.
    %parked = aes.park %opened
    %hash = func.call @hash_message(%h, %aad, %aad_length, %in, %length)
        : (!aes.secret, !aes.buffer<secret>, index, !aes.buffer<secret>, index) -> !aes.secret
    %expected = aes.unpark %parked
    %genuine = aes.reveal_equal %hash, %expected
    scf.if %genuine {
      // If the hash needed the registers, the key is expanded again.
      %low_again = aes.opaque %low
      %high_again = aes.opaque %high
      %second = func.call @schedule(%size, %low_again, %high_again) : (index, !aes.secret, !aes.secret) -> !aes.schedule
      %roomy = func.call @has_spare_registers() : () -> i1
      %schedule = arith.select %roomy, %first, %second : !aes.schedule
      func.call @gcm_crypt(%schedule, %nonce, %out, %in, %length)
          : (!aes.schedule, !aes.buffer<public>, !aes.buffer<output>, !aes.buffer<secret>, index) -> ()
    }
    %verdict = arith.select %genuine, %zero, %ebadmsg : i32
    scf.yield %verdict : i32
  } else {
    scf.yield %status : i32
  }
  return %result : i32
}

// A piece of the hash, for callers that cannot pass a message whole. Between
// pieces the digest is in %state, under a pad. <onsoc/aes_backend.h> has the rest.
func.func @gcm_hash(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %state: !aes.buffer<output>,
                    %in: !aes.buffer<secret>, %length: index, %piece: !aes.buffer<public>) -> i32 {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %c48 = arith.constant 48 : index
  %zero = arith.constant 0 : i32
  %flag_first = arith.constant 1 : i32
  %flag_last = arith.constant 2 : i32
  %flag_check = arith.constant 4 : i32
  %ebadmsg = arith.constant -74 : i32
  %any_length = arith.constant true
  %proceed, %status, %size, %low, %high = func.call @unwrap_one(%key, %master, %any_length)
      : (!aes.buffer<public>, !aes.buffer<onchip>, i1) -> (i1, i32, index, !aes.secret, !aes.secret)
  %result = scf.if %proceed -> i32 {
    %schedule = func.call @schedule(%size, %low, %high) : (index, !aes.secret, !aes.secret) -> !aes.schedule
    %old_salt = aes.load %piece[%c0] : !aes.buffer<public>
    %new_salt = aes.load %piece[%c16] : !aes.buffer<public>
    %old_pad = func.call @encrypt(%schedule, %old_salt) : (!aes.schedule, !aes.secret) -> !aes.secret
    %new_pad = func.call @encrypt(%schedule, %new_salt) : (!aes.schedule, !aes.secret) -> !aes.secret
    %h = func.call @hash_key(%schedule) : (!aes.schedule) -> !aes.secret

    %flags = aes.load_integer %piece[%c48] : i32, !aes.buffer<public>
    %is_first = func.call @has_flag(%flags, %flag_first) : (i32, i32) -> i1
    %before = scf.if %is_first -> !aes.secret {
      %empty = aes.constant [0]
      scf.yield %empty : !aes.secret
    } else {
      %sealed = aes.load %state[%c0] : !aes.buffer<output>
      %opened = aes.xor %sealed, %old_pad
      scf.yield %opened : !aes.secret
    }
    %after = func.call @hash(%h, %before, %in, %length) : (!aes.secret, !aes.secret, !aes.buffer<secret>, index) -> !aes.secret

    %is_last = func.call @has_flag(%flags, %flag_last) : (i32, i32) -> i1
    %verdict = scf.if %is_last -> i32 {
      %hash = func.call @finish_hash(%h, %after) : (!aes.secret, !aes.secret) -> !aes.secret
      %whole_tag = aes.xor %hash, %new_pad
      %mask = aes.load %piece[%c32] : !aes.buffer<public>
      %tag = aes.and %whole_tag, %mask
      %is_check = func.call @has_flag(%flags, %flag_check) : (i32, i32) -> i1
      %checked = scf.if %is_check -> i32 {
        %c52 = arith.constant 52 : index
        %given = aes.load %piece[%c52] : !aes.buffer<public>
        %genuine = aes.reveal_equal %tag, %given
        %answer = arith.select %genuine, %zero, %ebadmsg : i32
        scf.yield %answer : i32
      } else {
        aes.store %tag, %state[%c0] : !aes.buffer<output>
        scf.yield %zero : i32
      }
      scf.yield %checked : i32
    } else {
      %sealed = aes.xor %after, %new_pad
      aes.store %sealed, %state[%c0] : !aes.buffer<output>
      scf.yield %zero : i32
    }
    scf.yield %verdict : i32
  } else {
    scf.yield %status : i32
  }
  return %result : i32
}

func.func private @has_flag(%flags: i32, %flag: i32) -> i1 {
  %masked = arith.andi %flags, %flag : i32
  %has = arith.cmpi eq, %masked, %flag : i32
  return %has : i1
}
