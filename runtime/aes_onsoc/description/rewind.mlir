// From a key schedule's last window to its first, several round keys at once.
//
// Let W(i) be the last word of round key i, and t(i) the substituted word that
// went into that key. With n round keys in a window, W(i - 4n) = W(i) ^ t(i),
// and t(i) comes from W(i - 1). Going back, most of those are known already.

// Between round key i, and W(i - 3n), W(i - 2n), W(i - n), W(i), either way.
func.func private @last_words(%words: !aes.secret) -> !aes.secret {
  %upper = aes.shuffle %words [2, 3, -1, -1]
  %halves = aes.xor %words, %upper
  %odd = aes.shift right %halves by 32 within 64
  %result = aes.xor %halves, %odd
  return %result : !aes.secret
}

// The shuffle undoes the round's ShiftRows.
func.func private @add_sub_words(%addend: !aes.secret, %words: !aes.secret) -> !aes.secret {
  %input = aes.shuffle %words [0, 13, 10, 7, 4, 1, 14, 11, 8, 5, 2, 15, 12, 9, 6, 3]
  %sum = aes.round last %input, %addend
  return %sum : !aes.secret
}

// Likewise, after RotWord.
func.func private @add_rotated_words(%addend: !aes.secret, %words: !aes.secret, %constants: !aes.secret) -> !aes.secret {
  %key = aes.xor %addend, %constants
  %input = aes.shuffle %words [1, 14, 11, 4, 5, 2, 15, 8, 9, 6, 3, 12, 13, 10, 7, 0]
  %sum = aes.round last %input, %key
  return %sum : !aes.secret
}

// From the last words of AES-128's round key i to those of i - 3.
func.func private @back_by_three(%words: !aes.secret, %constants: !aes.secret) -> !aes.secret {
  %later = aes.shuffle %words [1, 2, 3, 0]
  %earlier = func.call @add_rotated_words(%later, %words, %constants) : (!aes.secret, !aes.secret, !aes.secret) -> !aes.secret
  %result = aes.shuffle %earlier, %words [0, 1, 2, 4]
  return %result : !aes.secret
}

// Each value is named for the last i of its four W(i).
func.func private @rewind(%size: index, %low: !aes.secret, %high: !aes.secret) -> (!aes.secret, !aes.secret) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %left, %reached:2 = scf.index_switch %size -> index, !aes.secret, !aes.secret
  case 16 {
    %w10 = func.call @last_words(%low) : (!aes.secret) -> !aes.secret
    %rcon10 = aes.constant [0x80, 0x1b, 0x36, 0]
    %w7 = func.call @back_by_three(%w10, %rcon10) : (!aes.secret, !aes.secret) -> !aes.secret
    %rcon7 = aes.constant [0x10, 0x20, 0x40, 0]
    %w4 = func.call @back_by_three(%w7, %rcon7) : (!aes.secret, !aes.secret) -> !aes.secret
    %rcon4 = aes.constant [0x02, 0x04, 0x08, 0]
    %w1 = func.call @back_by_three(%w4, %rcon4) : (!aes.secret, !aes.secret) -> !aes.secret
    %key1 = func.call @last_words(%w1) : (!aes.secret) -> !aes.secret
    scf.yield %c1, %key1, %key1 : index, !aes.secret, !aes.secret
  }
  case 32 {
    %w14 = func.call @last_words(%low) : (!aes.secret) -> !aes.secret
    %w15 = func.call @last_words(%high) : (!aes.secret) -> !aes.secret
    %w7 = func.call @add_sub_words(%w15, %w14) : (!aes.secret, !aes.secret) -> !aes.secret
    %w13 = aes.shuffle %w7, %w15 [3, 4, 5, 6]
    %rcon14 = aes.constant [0x08, 0x10, 0x20, 0x40]
    %w6 = func.call @add_rotated_words(%w14, %w13, %rcon14) : (!aes.secret, !aes.secret, !aes.secret) -> !aes.secret
    %w8 = aes.shuffle %w6, %w14 [1, 2, 3, 4]
    %w9 = aes.shuffle %w7, %w15 [1, 2, 3, 4]
    %rcon8 = aes.constant [0x01, 0x02, 0x04, 0x08]
    %w0 = func.call @add_rotated_words(%w8, %w7, %rcon8) : (!aes.secret, !aes.secret, !aes.secret) -> !aes.secret
    %w1 = func.call @add_sub_words(%w9, %w8) : (!aes.secret, !aes.secret) -> !aes.secret
    %key0 = func.call @last_words(%w0) : (!aes.secret) -> !aes.secret
    %key1 = func.call @last_words(%w1) : (!aes.secret) -> !aes.secret
    scf.yield %c0, %key0, %key1 : index, !aes.secret, !aes.secret
  }
  // AES-192's window is not a whole number of round keys.
  default {
    scf.yield %c12, %low, %high : index, !aes.secret, !aes.secret
  }
  %first:2 = scf.for %done = %c0 to %left step %c1 iter_args(%key = %reached#0, %end = %reached#1) -> (!aes.secret, !aes.secret) {
    %remaining = arith.subi %left, %done : index
    %round = arith.subi %remaining, %c1 : index
    %earlier:2 = func.call @slide_backward(%size, %round, %key, %end) : (index, index, !aes.secret, !aes.secret) -> (!aes.secret, !aes.secret)
    scf.yield %earlier#0, %earlier#1 : !aes.secret, !aes.secret
  }
  return %first#0, %first#1 : !aes.secret, !aes.secret
}
