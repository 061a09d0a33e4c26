// The tag of CCM (SP 800-38C) under AES-256. With @ctr it makes up the mode.

// %blocks holds B0, one block of associated data, and counter block 0. A tag
// that is checked never leaves the registers: for a forged message, it would be
// the forgery's own.
func.func @ccm_tag(%key: !aes.buffer<public>, %master: !aes.buffer<onchip>, %tag: !aes.buffer<output>,
                   %in: !aes.buffer<secret>, %length: index, %blocks: !aes.buffer<public>, %check: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %c96 = arith.constant 96 : index
  %zero = arith.constant 0 : i32
  %aes256 = arith.constant 32 : i32
  %ebadmsg = arith.constant -74 : i32

  %whole, %rest, %exact = func.call @split(%length) : (index) -> (index, index, i1)
  %format = aes.load_integer %key[%c96] : i32, !aes.buffer<public>
  %is_aes256 = arith.cmpi eq, %format, %aes256 : i32
  %valid = arith.andi %exact, %is_aes256 : i1
  %proceed, %status, %size, %low, %high = func.call @unwrap_one(%key, %master, %valid)
      : (!aes.buffer<public>, !aes.buffer<onchip>, i1) -> (i1, i32, index, !aes.secret, !aes.secret)

  %result = scf.if %proceed -> i32 {
    %schedule = func.call @schedule(%c32, %low, %high) : (index, !aes.secret, !aes.secret) -> !aes.schedule
    %empty = aes.from_integer %zero : i32
    %header = scf.for %at = %c0 to %c32 step %c16 iter_args(%mac = %empty) -> !aes.secret {
      %block = aes.load %blocks[%at] : !aes.buffer<public>
      %next = func.call @absorb(%schedule, %mac, %block) : (!aes.schedule, !aes.secret, !aes.secret) -> !aes.secret
      scf.yield %next : !aes.secret
    }
    %message = aes.for_blocks %at = %c0 to %length carrying(%mac = %header) {
      %block = aes.load %in[%at] : !aes.buffer<secret>
      %next = func.call @absorb(%schedule, %mac, %block) : (!aes.schedule, !aes.secret, !aes.secret) -> !aes.secret
      aes.yield %next
    }
    %counter = aes.load %blocks[%c32] : !aes.buffer<public>
    %pad = func.call @encrypt(%schedule, %counter) : (!aes.schedule, !aes.secret) -> !aes.secret
    %computed = aes.xor %message, %pad

    %is_check = arith.cmpi ne, %check, %zero : i32
    %verdict = scf.if %is_check -> i32 {
      %given = aes.load %tag[%c0] : !aes.buffer<output>
      %genuine = aes.reveal_equal %computed, %given
      %checked = arith.select %genuine, %zero, %ebadmsg : i32
      scf.yield %checked : i32
    } else {
      aes.store %computed, %tag[%c0] : !aes.buffer<output>
      scf.yield %zero : i32
    }
    scf.yield %verdict : i32
  } else {
    scf.yield %status : i32
  }
  return %result : i32
}
