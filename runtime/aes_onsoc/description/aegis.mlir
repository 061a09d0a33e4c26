// AEGIS-256 (draft-irtf-cfrg-aegis-aead) on whole blocks, with a tag of 16 bytes.
//
// A block costs six independent AES rounds, which encrypt and authenticate it
// at once. There is no key schedule, so it suits a few registers.

!block = !aes.secret

func.func private @aegis_update(%s0: !block, %s1: !block, %s2: !block, %s3: !block, %s4: !block, %s5: !block, %input: !block)
    -> (!block, !block, !block, !block, !block, !block) {
  %mixed = aes.xor %s0, %input
  %t0 = aes.round %s5, %mixed
  // In this order, each result can take the register of its second operand.
  %t5 = aes.round %s4, %s5
  %t4 = aes.round %s3, %s4
  %t3 = aes.round %s2, %s3
  %t2 = aes.round %s1, %s2
  %t1 = aes.round %s0, %s1
  return %t0, %t1, %t2, %t3, %t4, %t5 : !block, !block, !block, !block, !block, !block
}

func.func private @aegis_start(%low: !block, %high: !block, %nonce: !aes.buffer<public>)
    -> (!block, !block, !block, !block, !block, !block) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %c256 = arith.constant 256 : index
  %nonce_low = aes.load %nonce[%c0] : !aes.buffer<public>
  %nonce_high = aes.load %nonce[%c16] : !aes.buffer<public>
  // The Fibonacci numbers, modulo 256.
  %first = aes.constant [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 121, 98]
  %second = aes.constant [219, 61, 24, 85, 109, 194, 47, 241, 32, 17, 49, 66, 115, 181, 40, 221]
  %i0 = aes.xor %low, %nonce_low
  %i1 = aes.xor %high, %nonce_high
  %i4 = aes.xor %low, %first
  %i5 = aes.xor %high, %second

  // Absorbs the key, and the key plus the nonce, four times over.
  %r:8 = scf.for %at = %c0 to %c256 step %c16
      iter_args(%s0 = %i0, %s1 = %i1, %s2 = %second, %s3 = %first, %s4 = %i4, %s5 = %i5, %half = %low, %other = %high)
      -> (!block, !block, !block, !block, !block, !block, !block, !block) {
    %pass = arith.andi %at, %c32 : index
    %with_nonce = arith.cmpi ne, %pass, %c0 : index
    %input = scf.if %with_nonce -> !block {
      %offset = arith.andi %at, %c16 : index
      %addend = aes.load %nonce[%offset] : !aes.buffer<public>
      %sum = aes.xor %half, %addend
      scf.yield %sum : !block
    } else {
      scf.yield %half : !block
    }
    %t:6 = func.call @aegis_update(%s0, %s1, %s2, %s3, %s4, %s5, %input)
        : (!block, !block, !block, !block, !block, !block, !block) -> (!block, !block, !block, !block, !block, !block)
    scf.yield %t#0, %t#1, %t#2, %t#3, %t#4, %t#5, %other, %half : !block, !block, !block, !block, !block, !block, !block, !block
  }
  return %r#0, %r#1, %r#2, %r#3, %r#4, %r#5 : !block, !block, !block, !block, !block, !block
}

// Writes the whole message, and returns its tag.
func.func private @aegis(%decrypt: i1, %low: !block, %high: !block, %nonce: !aes.buffer<public>,
                         %aad: !aes.buffer<secret>, %aad_length: index,
                         %out: !aes.buffer<output>, %in: !aes.buffer<secret>, %length: index) -> !block {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c16 = arith.constant 16 : index
  %i:6 = func.call @aegis_start(%low, %high, %nonce)
      : (!block, !block, !aes.buffer<public>) -> (!block, !block, !block, !block, !block, !block)

  %h:6 = scf.for unsigned %at = %c0 to %aad_length step %c16
      iter_args(%s0 = %i#0, %s1 = %i#1, %s2 = %i#2, %s3 = %i#3, %s4 = %i#4, %s5 = %i#5)
      -> (!block, !block, !block, !block, !block, !block) {
    %input = aes.load %aad[%at] : !aes.buffer<secret>
    %t:6 = func.call @aegis_update(%s0, %s1, %s2, %s3, %s4, %s5, %input)
        : (!block, !block, !block, !block, !block, !block, !block) -> (!block, !block, !block, !block, !block, !block)
    scf.yield %t#0, %t#1, %t#2, %t#3, %t#4, %t#5 : !block, !block, !block, !block, !block, !block
  }

  %m:6 = scf.for unsigned %at = %c0 to %length step %c16
      iter_args(%s0 = %h#0, %s1 = %h#1, %s2 = %h#2, %s3 = %h#3, %s4 = %h#4, %s5 = %h#5)
      -> (!block, !block, !block, !block, !block, !block) {
    %product = aes.and %s2, %s3
    %with1 = aes.xor %product, %s1
    %with4 = aes.xor %with1, %s4
    %stream = aes.xor %with4, %s5
    %input = aes.load %in[%at] : !aes.buffer<secret>
    %output = aes.xor %stream, %input
    aes.store %output, %out[%at] : !aes.buffer<output>
    %plain = arith.select %decrypt, %output, %input : !block
    %t:6 = func.call @aegis_update(%s0, %s1, %s2, %s3, %s4, %s5, %plain)
        : (!block, !block, !block, !block, !block, !block, !block) -> (!block, !block, !block, !block, !block, !block)
    scf.yield %t#0, %t#1, %t#2, %t#3, %t#4, %t#5 : !block, !block, !block, !block, !block, !block
  }

  %lengths = func.call @bit_lengths(%aad_length, %length) : (index, index) -> !block
  %ending = aes.xor %m#3, %lengths
  %e:6 = scf.for %count = %c0 to %c7 step %c1
      iter_args(%s0 = %m#0, %s1 = %m#1, %s2 = %m#2, %s3 = %m#3, %s4 = %m#4, %s5 = %m#5)
      -> (!block, !block, !block, !block, !block, !block) {
    %t:6 = func.call @aegis_update(%s0, %s1, %s2, %s3, %s4, %s5, %ending)
        : (!block, !block, !block, !block, !block, !block, !block) -> (!block, !block, !block, !block, !block, !block)
    scf.yield %t#0, %t#1, %t#2, %t#3, %t#4, %t#5 : !block, !block, !block, !block, !block, !block
  }
  %sum1 = aes.xor %e#0, %e#1
  %sum2 = aes.xor %sum1, %e#2
  %sum3 = aes.xor %sum2, %e#3
  %sum4 = aes.xor %sum3, %e#4
  %tag = aes.xor %sum4, %e#5
  return %tag : !block
}

func.func private @aegis_unwrap(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %aad_length: index, %length: index)
    -> (i1, i32, !block, !block) {
  %c96 = arith.constant 96 : index
  %aes256 = arith.constant 32 : i32
  %either = arith.ori %aad_length, %length : index
  %whole, %rest, %exact = func.call @split(%either) : (index) -> (index, index, i1)
  %format = aes.load_integer %key[%c96] : i32, !aes.buffer<public>
  %is_long_key = arith.cmpi eq, %format, %aes256 : i32
  %valid = arith.andi %exact, %is_long_key : i1
  %proceed, %status, %size, %low, %high = func.call @unwrap_one(%key, %master, %valid)
      : (!aes.buffer<public>, !aes.buffer<onchip>, i1) -> (i1, i32, index, !block, !block)
  return %proceed, %status, %low, %high : i1, i32, !block, !block
}

func.func @aegis_encrypt(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                         %in: !aes.buffer<secret>, %length: index, %nonce: !aes.buffer<public>,
                         %aad: !aes.buffer<secret>, %aad_length: index, %tag: !aes.buffer<output>) -> i32 {
  %c0 = arith.constant 0 : index
  %decrypt = arith.constant false
  %proceed, %status, %low, %high = func.call @aegis_unwrap(%key, %master, %aad_length, %length)
      : (!aes.buffer<public>, !aes.buffer<onchip>, index, index) -> (i1, i32, !block, !block)
  scf.if %proceed {
    %computed = func.call @aegis(%decrypt, %low, %high, %nonce, %aad, %aad_length, %out, %in, %length)
        : (i1, !block, !block, !aes.buffer<public>, !aes.buffer<secret>, index, !aes.buffer<output>, !aes.buffer<secret>, index) -> !block
    %unwanted = aes.is_null %tag : !aes.buffer<output>
    scf.if %unwanted {
    } else {
      aes.store %computed, %tag[%c0] : !aes.buffer<output>
    }
  }
  return %status : i32
}

// The right tag never leaves the registers: for a forged message, it would be the forgery's own.
func.func @aegis_decrypt(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %out: !aes.buffer<output>,
                         %in: !aes.buffer<secret>, %length: index, %nonce: !aes.buffer<public>,
                         %aad: !aes.buffer<secret>, %aad_length: index, %tag: !aes.buffer<public>) -> i32 {
  %c0 = arith.constant 0 : index
  %decrypt = arith.constant true
  %zero = arith.constant 0 : i32
  %ebadmsg = arith.constant -74 : i32
  %proceed, %status, %low, %high = func.call @aegis_unwrap(%key, %master, %aad_length, %length)
      : (!aes.buffer<public>, !aes.buffer<onchip>, index, index) -> (i1, i32, !block, !block)
  %result = scf.if %proceed -> i32 {
    %computed = func.call @aegis(%decrypt, %low, %high, %nonce, %aad, %aad_length, %out, %in, %length)
        : (i1, !block, !block, !aes.buffer<public>, !aes.buffer<secret>, index, !aes.buffer<output>, !aes.buffer<secret>, index) -> !block
    %given = aes.load %tag[%c0] : !aes.buffer<public>
    %genuine = aes.reveal_equal %computed, %given
    %verdict = arith.select %genuine, %zero, %ebadmsg : i32
    scf.yield %verdict : i32
  } else {
    scf.yield %status : i32
  }
  return %result : i32
}
