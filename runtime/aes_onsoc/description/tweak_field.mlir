// Arithmetic modulo x^128 + x^7 + x^2 + x + 1, with which XTS starts in the
// middle of a unit. An i128 here is a public polynomial.

// Multiplies %tweak by x^%count, in time logarithmic in %count.
func.func private @skip_blocks(%tweak: !aes.secret, %count: i32) -> !aes.secret {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %x = arith.constant 2 : i128
  %result:3 = scf.while (%product = %tweak, %bits = %count, %power = %x) : (!aes.secret, i32, i128) -> (!aes.secret, i32, i128) {
    %more = arith.cmpi ne, %bits, %zero : i32
    scf.condition(%more) %product, %bits, %power : !aes.secret, i32, i128
  } do {
  ^bb0(%product: !aes.secret, %bits: i32, %power: i128):
    %odd = arith.trunci %bits : i32 to i1
    %next_product = scf.if %odd -> !aes.secret {
      %multiplied = func.call @multiply(%product, %power) : (!aes.secret, i128) -> !aes.secret
      scf.yield %multiplied : !aes.secret
    } else {
      scf.yield %product : !aes.secret
    }
    %next_bits = arith.shrui %bits, %one : i32
    %next_power = func.call @square(%power) : (i128) -> i128
    scf.yield %next_product, %next_bits, %next_power : !aes.secret, i32, i128
  }
  return %result#0 : !aes.secret
}

func.func private @multiply(%tweak: !aes.secret, %factor: i128) -> !aes.secret {
  %zero = arith.constant 0 : i128
  %one = arith.constant 1 : i128
  %nothing = aes.constant [0]
  %result:3 = scf.while (%sum = %nothing, %term = %tweak, %bits = %factor) : (!aes.secret, !aes.secret, i128) -> (!aes.secret, !aes.secret, i128) {
    %more = arith.cmpi ne, %bits, %zero : i128
    scf.condition(%more) %sum, %term, %bits : !aes.secret, !aes.secret, i128
  } do {
  ^bb0(%sum: !aes.secret, %term: !aes.secret, %bits: i128):
    // A mask, because a branch on these bits would be unpredictable.
    %odd = arith.trunci %bits : i128 to i1
    %ones = arith.extsi %odd : i1 to i32
    %word = aes.from_integer %ones : i32
    %mask = aes.shuffle %word [0, 0, 0, 0]
    %addend = aes.and %term, %mask
    %next_sum = aes.xor %sum, %addend
    %next_term = aes.times_x %term by 1
    %next_bits = arith.shrui %bits, %one : i128
    scf.yield %next_sum, %next_term, %next_bits : !aes.secret, !aes.secret, i128
  }
  return %result#0 : !aes.secret
}

func.func private @square(%polynomial: i128) -> i128 {
  %c1 = arith.constant 1 : i128
  %c2 = arith.constant 2 : i128
  %c7 = arith.constant 7 : i128
  %c64 = arith.constant 64 : i128
  %c121 = arith.constant 121 : i128
  %c126 = arith.constant 126 : i128
  %upper = arith.shrui %polynomial, %c64 : i128
  %low = func.call @square_low_half(%polynomial) : (i128) -> i128
  %high = func.call @square_low_half(%upper) : (i128) -> i128

  // x^128 is x^7 + x^2 + x + 1. That product's own overflow is reduced again.
  %out7 = arith.shrui %high, %c121 : i128
  %out2 = arith.shrui %high, %c126 : i128
  %out = arith.xori %out7, %out2 : i128
  %by0 = arith.xori %high, %out : i128
  %by1 = arith.shli %by0, %c1 : i128
  %by2 = arith.shli %by0, %c2 : i128
  %by7 = arith.shli %by0, %c7 : i128
  %sum0 = arith.xori %low, %by0 : i128
  %sum1 = arith.xori %sum0, %by1 : i128
  %sum2 = arith.xori %sum1, %by2 : i128
  %square = arith.xori %sum2, %by7 : i128
  return %square : i128
}

// Squaring moves bit i to bit 2i.
func.func private @square_low_half(%polynomial: i128) -> i128 {
  %c1 = arith.constant 1 : i128
  %c2 = arith.constant 2 : i128
  %c4 = arith.constant 4 : i128
  %c8 = arith.constant 8 : i128
  %c16 = arith.constant 16 : i128
  %c32 = arith.constant 32 : i128
  %mask = arith.constant 0xffffffffffffffff : i128
  %half = arith.andi %polynomial, %mask : i128
  %by32:2 = func.call @spread(%half, %mask, %c32) : (i128, i128, i128) -> (i128, i128)
  %by16:2 = func.call @spread(%by32#0, %by32#1, %c16) : (i128, i128, i128) -> (i128, i128)
  %by8:2 = func.call @spread(%by16#0, %by16#1, %c8) : (i128, i128, i128) -> (i128, i128)
  %by4:2 = func.call @spread(%by8#0, %by8#1, %c4) : (i128, i128, i128) -> (i128, i128)
  %by2:2 = func.call @spread(%by4#0, %by4#1, %c2) : (i128, i128, i128) -> (i128, i128)
  %by1:2 = func.call @spread(%by2#0, %by2#1, %c1) : (i128, i128, i128) -> (i128, i128)
  return %by1#0 : i128
}

// Halves each group of bits that %mask covers, and moves the upper half up.
func.func private @spread(%bits: i128, %mask: i128, %distance: i128) -> (i128, i128) {
  %moved_mask = arith.shli %mask, %distance : i128
  %next_mask = arith.xori %mask, %moved_mask : i128
  %moved = arith.shli %bits, %distance : i128
  %both = arith.ori %bits, %moved : i128
  %next_bits = arith.andi %both, %next_mask : i128
  return %next_bits, %next_mask : i128, i128
}
