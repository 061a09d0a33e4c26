// struct onsoc_aes_key, a synthetic-IV construction. With E as AES-256 under
// the master key, and k[0..3] the first and last 16 bytes of two AES keys (or
// of one key, twice):
//
//    0  nonce       the CBC-MAC under E of format, k[0], ..., k[3]
//   16  check       E(nonce ^ format ^ wrapped[0] ^ ... ^ wrapped[3])
//   32  wrapped[i]  k[i] ^ E(nonce ^ 16 i)
//   96  format
//
// Unwrapping thus only encrypts, and all of its blocks at once.

func.func private @master_schedule(%master: !aes.buffer<onchip>) -> !aes.schedule {
  %c32 = arith.constant 32 : index
  %low, %high = aes.master_key %master
  %schedule = func.call @schedule(%c32, %low, %high) : (index, !aes.secret, !aes.secret) -> !aes.schedule
  return %schedule : !aes.schedule
}

// Returns the size of one key, and whether AES has keys of that size.
func.func private @key_size(%format: i32, %xts_flag: i32) -> (index, i1) {
  %c16 = arith.constant 16 : i32
  %c24 = arith.constant 24 : i32
  %c32 = arith.constant 32 : i32
  %bytes = arith.xori %format, %xts_flag : i32
  %is128 = arith.cmpi eq, %bytes, %c16 : i32
  %is192 = arith.cmpi eq, %bytes, %c24 : i32
  %is256 = arith.cmpi eq, %bytes, %c32 : i32
  %shorter = arith.ori %is128, %is192 : i1
  %valid = arith.ori %shorter, %is256 : i1
  %size = arith.index_castui %bytes : i32 to index
  return %size, %valid : index, i1
}

// One step of a CBC-MAC.
func.func private @absorb(%schedule: !aes.schedule, %mac: !aes.secret, %block: !aes.secret) -> !aes.secret {
  %input = aes.xor %mac, %block
  %next = func.call @encrypt(%schedule, %input) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %next : !aes.secret
}

// The pad for the block at offset %at of `wrapped`.
func.func private @pad(%schedule: !aes.schedule, %nonce: !aes.secret, %at: index) -> !aes.secret {
  %integer = arith.index_castui %at : index to i32
  %counter = aes.from_integer %integer : i32
  %input = aes.xor %nonce, %counter
  %pad = func.call @encrypt(%schedule, %input) : (!aes.schedule, !aes.secret) -> !aes.secret
  return %pad : !aes.secret
}

// The block of the raw keys that belongs at offset %at of `wrapped`.
func.func private @raw_block(%raw: !aes.buffer<secret>, %size: index, %second_key: index, %at: index) -> !aes.secret {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %is_second = arith.cmpi uge, %at, %c32 : index
  %start = arith.select %is_second, %second_key, %c0 : index
  %half = arith.andi %at, %c16 : index
  %is_high = arith.cmpi ne, %half, %c0 : index
  %high = arith.subi %size, %c16 : index
  %within = arith.select %is_high, %high, %c0 : index
  %offset = arith.addi %start, %within : index
  %block = aes.load %raw[%offset] : !aes.buffer<secret>
  return %block : !aes.secret
}

func.func @wrap(%key: !aes.buffer<output>, %master: !aes.buffer<onchip>, %raw: !aes.buffer<secret>, %format: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %c96 = arith.constant 96 : index
  %zero = arith.constant 0 : i32
  %einval = arith.constant -22 : i32
  %format_xts = arith.constant 0x100 : i32

  %xts_flag = arith.andi %format, %format_xts : i32
  %size, %valid = func.call @key_size(%format, %xts_flag) : (i32, i32) -> (index, i1)
  scf.if %valid {
    %is_pair = arith.cmpi ne, %xts_flag, %zero : i32
    %second_key = arith.select %is_pair, %size, %c0 : index
    %schedule = func.call @master_schedule(%master) : (!aes.buffer<onchip>) -> !aes.schedule

    %header = aes.from_integer %format : i32
    %seed = func.call @encrypt(%schedule, %header) : (!aes.schedule, !aes.secret) -> !aes.secret
    %nonce = scf.for %at = %c0 to %c64 step %c16 iter_args(%mac = %seed) -> !aes.secret {
      %block = func.call @raw_block(%raw, %size, %second_key, %at) : (!aes.buffer<secret>, index, index, index) -> !aes.secret
      %next = func.call @absorb(%schedule, %mac, %block) : (!aes.schedule, !aes.secret, !aes.secret) -> !aes.secret
      scf.yield %next : !aes.secret
    }

    %start = aes.xor %nonce, %header
    %total = scf.for %at = %c0 to %c64 step %c16 iter_args(%sum = %start) -> !aes.secret {
      %pad = func.call @pad(%schedule, %nonce, %at) : (!aes.schedule, !aes.secret, index) -> !aes.secret
      %block = func.call @raw_block(%raw, %size, %second_key, %at) : (!aes.buffer<secret>, index, index, index) -> !aes.secret
      %wrapped = aes.xor %block, %pad
      %offset = arith.addi %at, %c32 : index
      aes.store %wrapped, %key[%offset] : !aes.buffer<output>
      %next = aes.xor %sum, %wrapped
      scf.yield %next : !aes.secret
    }

    %check = func.call @encrypt(%schedule, %total) : (!aes.schedule, !aes.secret) -> !aes.secret
    aes.store %nonce, %key[%c0] : !aes.buffer<output>
    aes.store %check, %key[%c16] : !aes.buffer<output>
    aes.store_integer %format, %key[%c96] : i32, !aes.buffer<output>
  }
  %status = arith.select %valid, %zero, %einval : i32
  return %status : i32
}

// Takes the 64 bytes of %seed as `wrapped`, so the key is whatever they unwrap
// to. The nonce is their MAC, under a header that no format has.
func.func @derive(%key: !aes.buffer<output>, %master: !aes.buffer<onchip>, %seed: !aes.buffer<public>) -> i32 {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %c96 = arith.constant 96 : index
  %zero = arith.constant 0 : i32
  %aes256 = arith.constant 32 : i32
  %no_format = arith.constant -1 : i32

  %schedule = func.call @master_schedule(%master) : (!aes.buffer<onchip>) -> !aes.schedule
  %header = aes.from_integer %no_format : i32
  %start = func.call @encrypt(%schedule, %header) : (!aes.schedule, !aes.secret) -> !aes.secret
  %format = aes.from_integer %aes256 : i32
  %nonce, %total = scf.for %at = %c0 to %c64 step %c16 iter_args(%mac = %start, %sum = %format) -> (!aes.secret, !aes.secret) {
    %wrapped = aes.load %seed[%at] : !aes.buffer<public>
    %offset = arith.addi %at, %c32 : index
    aes.store %wrapped, %key[%offset] : !aes.buffer<output>
    %next_sum = aes.xor %sum, %wrapped
    %next_mac = func.call @absorb(%schedule, %mac, %wrapped) : (!aes.schedule, !aes.secret, !aes.secret) -> !aes.secret
    scf.yield %next_mac, %next_sum : !aes.secret, !aes.secret
  }

  %check = func.call @absorb(%schedule, %nonce, %total) : (!aes.schedule, !aes.secret, !aes.secret) -> !aes.secret
  aes.store %nonce, %key[%c0] : !aes.buffer<output>
  aes.store %check, %key[%c16] : !aes.buffer<output>
  aes.store_integer %aes256, %key[%c96] : i32, !aes.buffer<output>
  return %zero : i32
}

// Adds the block at offset %at of `wrapped`.
func.func private @add_wrapped(%block: !aes.secret, %key: !aes.buffer<public>, %at: index) -> !aes.secret {
  %c32 = arith.constant 32 : index
  %offset = arith.addi %at, %c32 : index
  %wrapped = aes.load %key[%offset] : !aes.buffer<public>
  %sum = aes.xor %block, %wrapped
  return %sum : !aes.secret
}

// Checks and unwraps a key, as every mode does first. Returns whether the mode may
// go on, its status, the key size, and k[0..3].
func.func private @unwrap(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %xts_flag: i32, %valid_length: i1)
    -> (i1, i32, index, !aes.secret, !aes.secret, !aes.secret, !aes.secret) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %c48 = arith.constant 48 : index
  %c96 = arith.constant 96 : index
  %zero = arith.constant 0 : i32
  %einval = arith.constant -22 : i32
  %ekeyrejected = arith.constant -129 : i32

  %schedule = func.call @master_schedule(%master) : (!aes.buffer<onchip>) -> !aes.schedule
  %format = aes.load_integer %key[%c96] : i32, !aes.buffer<public>
  %nonce = aes.load %key[%c0] : !aes.buffer<public>
  %header = aes.from_integer %format : i32
  %start = aes.xor %nonce, %header
  %sum0 = func.call @add_wrapped(%start, %key, %c0) : (!aes.secret, !aes.buffer<public>, index) -> !aes.secret
  %sum1 = func.call @add_wrapped(%sum0, %key, %c16) : (!aes.secret, !aes.buffer<public>, index) -> !aes.secret
  %sum2 = func.call @add_wrapped(%sum1, %key, %c32) : (!aes.secret, !aes.buffer<public>, index) -> !aes.secret
  %total = func.call @add_wrapped(%sum2, %key, %c48) : (!aes.secret, !aes.buffer<public>, index) -> !aes.secret

  %pad0 = func.call @pad(%schedule, %nonce, %c0) : (!aes.schedule, !aes.secret, index) -> !aes.secret
  %pad1 = func.call @pad(%schedule, %nonce, %c16) : (!aes.schedule, !aes.secret, index) -> !aes.secret
  %pad2 = func.call @pad(%schedule, %nonce, %c32) : (!aes.schedule, !aes.secret, index) -> !aes.secret
  %pad3 = func.call @pad(%schedule, %nonce, %c48) : (!aes.schedule, !aes.secret, index) -> !aes.secret
  %check = func.call @encrypt(%schedule, %total) : (!aes.schedule, !aes.secret) -> !aes.secret

  %k0 = func.call @add_wrapped(%pad0, %key, %c0) : (!aes.secret, !aes.buffer<public>, index) -> !aes.secret
  %k1 = func.call @add_wrapped(%pad1, %key, %c16) : (!aes.secret, !aes.buffer<public>, index) -> !aes.secret
  %k2 = func.call @add_wrapped(%pad2, %key, %c32) : (!aes.secret, !aes.buffer<public>, index) -> !aes.secret
  %k3 = func.call @add_wrapped(%pad3, %key, %c48) : (!aes.secret, !aes.buffer<public>, index) -> !aes.secret
  %expected = aes.load %key[%c16] : !aes.buffer<public>
  %genuine = aes.reveal_equal %check, %expected

  %size, %valid_format = func.call @key_size(%format, %xts_flag) : (i32, i32) -> (index, i1)
  %valid = arith.andi %valid_format, %valid_length : i1
  %proceed = arith.andi %valid, %genuine : i1
  %checked = arith.select %genuine, %zero, %ekeyrejected : i32
  %status = arith.select %valid, %checked, %einval : i32
  return %proceed, %status, %size, %k0, %k1, %k2, %k3 : i1, i32, index, !aes.secret, !aes.secret, !aes.secret, !aes.secret
}

// Likewise for a single key, of which it returns the first and last 16 bytes.
func.func private @unwrap_one(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %valid_length: i1)
    -> (i1, i32, index, !aes.secret, !aes.secret) {
  %no_flag = arith.constant 0 : i32
  %proceed, %status, %size, %k:4 = func.call @unwrap(%key, %master, %no_flag, %valid_length)
      : (!aes.buffer<public>, !aes.buffer<onchip>, i32, i1) -> (i1, i32, index, !aes.secret, !aes.secret, !aes.secret, !aes.secret)
  return %proceed, %status, %size, %k#0, %k#1 : i1, i32, index, !aes.secret, !aes.secret
}
