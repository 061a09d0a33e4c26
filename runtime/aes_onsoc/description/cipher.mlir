// AES and its key schedule (FIPS 197), for every key size and back end.
//
// The schedule is a window of one key's length that slides over the expanded
// key, a round key at a time. %low is its first 16 bytes, which are the current
// round key, and %high is its last 16. They overlap unless the key is 32 bytes.

func.func private @encrypt(%schedule: !aes.schedule, %block: !aes.secret) -> !aes.secret {
  %result = aes.rounds ascending %schedule (%block) first {
  ^bb0(%state: !aes.secret, %key: !aes.secret):
    %next = aes.xor %state, %key
    aes.yield %next
  } middle {
  ^bb0(%state: !aes.secret, %key: !aes.secret):
    %next = aes.round %state, %key
    aes.yield %next
  } last {
  ^bb0(%state: !aes.secret, %key: !aes.secret):
    %next = aes.round last %state, %key
    aes.yield %next
  }
  return %result : !aes.secret
}

// The equivalent inverse cipher.
func.func private @decrypt(%schedule: !aes.schedule, %block: !aes.secret) -> !aes.secret {
  %result = aes.rounds descending %schedule (%block) first {
  ^bb0(%state: !aes.secret, %key: !aes.secret):
    %next = aes.xor %state, %key
    aes.yield %next
  } middle {
  ^bb0(%state: !aes.secret, %key: !aes.secret):
    %unmixed = aes.inverse_mix_columns %key
    %next = aes.round inverse %state, %unmixed
    aes.yield %next
  } last {
  ^bb0(%state: !aes.secret, %key: !aes.secret):
    %next = aes.round inverse last %state, %key
    aes.yield %next
  }
  return %result : !aes.secret
}

func.func private @cipher(%decrypt: i1, %schedule: !aes.schedule, %block: !aes.secret) -> !aes.secret {
  %result = scf.if %decrypt -> !aes.secret {
    %plain = func.call @decrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
    scf.yield %plain : !aes.secret
  } else {
    %cipher = func.call @encrypt(%schedule, %block) : (!aes.schedule, !aes.secret) -> !aes.secret
    scf.yield %cipher : !aes.secret
  }
  return %result : !aes.secret
}

func.func private @schedule(%size: index, %low: !aes.secret, %high: !aes.secret) -> !aes.schedule {
  %c16 = arith.constant 16 : index
  // For AES-128, %low and %high are equal. Using one value for both saves a register.
  %is128 = arith.cmpi eq, %size, %c16 : index
  %end = arith.select %is128, %low, %high : !aes.secret
  %schedule = aes.schedule %size, %low, %end forward @slide_forward backward @slide_backward rewind @rewind
  return %schedule : !aes.schedule
}

// Of the four words that enter the window after %round, at most one is
// substituted. Returns its round constant's number, and whether it is
//   the first word, rotated (every key size),
//   the first word, as it is (AES-256), or
//   the third word, rotated (AES-192).
func.func private @substitution(%size: index, %round: index) -> (index, i1, i1, i1) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c24 = arith.constant 24 : index
  %c32 = arith.constant 32 : index
  %start = arith.muli %round, %c16 : index
  %middle = arith.addi %start, %c8 : index
  // ARMv7 divides by a variable only in a library call.
  %by16 = arith.divui %middle, %c16 : index
  %by24 = arith.divui %middle, %c24 : index
  %by32 = arith.divui %middle, %c32 : index
  %is128 = arith.cmpi eq, %size, %c16 : index
  %is192 = arith.cmpi eq, %size, %c24 : index
  %longer = arith.select %is192, %by24, %by32 : index
  %number = arith.select %is128, %by16, %longer : index
  %whole = arith.muli %number, %size : index
  %position = arith.subi %middle, %whole : index
  %rotated = arith.cmpi eq, %position, %c8 : index
  %unrotated = arith.cmpi eq, %position, %c24 : index
  %third = arith.cmpi eq, %position, %c0 : index
  return %number, %rotated, %unrotated, %third : index, i1, i1, i1
}

// Adds to each word of %addend the last word of %words, substituted. When all
// columns are equal, a last round is just SubWord and an addition.
func.func private @add_substituted(%addend: !aes.secret, %words: !aes.secret, %rotate: i1, %number: index) -> !aes.secret {
  %input, %key = scf.if %rotate -> (!aes.secret, !aes.secret) {
    %constant = aes.round_constant %number
    %key = aes.xor %addend, %constant
    %rotated = aes.shuffle %words [13, 14, 15, 12, 13, 14, 15, 12, 13, 14, 15, 12, 13, 14, 15, 12]
    scf.yield %rotated, %key : !aes.secret, !aes.secret
  } else {
    %word = aes.shuffle %words [3, 3, 3, 3]
    scf.yield %word, %addend : !aes.secret, !aes.secret
  }
  %sum = aes.round last %input, %key
  return %sum : !aes.secret
}

// What substituting the second of %words changes in the third, in every word.
func.func private @third_word_change(%words: !aes.secret, %number: index) -> !aes.secret {
  %rotated = aes.shuffle %words [5, 6, 7, 4, 5, 6, 7, 4, 5, 6, 7, 4, 5, 6, 7, 4]
  %constant = aes.round_constant %number
  %substituted = aes.round last %rotated, %constant
  %second = aes.shuffle %words [1, 1, 1, 1]
  %change = aes.xor %substituted, %second
  return %change : !aes.secret
}

// From the window at %round to the next one.
func.func private @slide_forward(%size: index, %round: index, %low: !aes.secret, %high: !aes.secret) -> (!aes.secret, !aes.secret) {
  %number, %rotated, %unrotated, %third = func.call @substitution(%size, %round) : (index, index) -> (index, i1, i1, i1)

  // Each new word adds the one before it, so they are running sums.
  %by1 = aes.shuffle %low [-1, 0, 1, 2]
  %pairs = aes.xor %low, %by1
  %by2 = aes.shuffle %pairs [-1, -1, 0, 1]
  %sums = aes.xor %pairs, %by2

  %first = arith.ori %rotated, %unrotated : i1
  %new = scf.if %first -> !aes.secret {
    %words = func.call @add_substituted(%sums, %high, %rotated, %number) : (!aes.secret, !aes.secret, i1, index) -> !aes.secret
    scf.yield %words : !aes.secret
  } else {
    %last = aes.shuffle %high [3, 3, 3, 3]
    %linear = aes.xor %sums, %last
    %words = scf.if %third -> !aes.secret {
      %change = func.call @third_word_change(%linear, %number) : (!aes.secret, index) -> !aes.secret
      %upper = aes.shuffle %change [-1, -1, 0, 1]
      %changed = aes.xor %linear, %upper
      scf.yield %changed : !aes.secret
    } else {
      scf.yield %linear : !aes.secret
    }
    scf.yield %words : !aes.secret
  }

  %key = scf.index_switch %size -> !aes.secret
  case 16 {
    scf.yield %new : !aes.secret
  }
  case 24 {
    %straddling = aes.shuffle %high, %new [2, 3, 4, 5]
    scf.yield %straddling : !aes.secret
  }
  default {
    scf.yield %high : !aes.secret
  }
  return %key, %new : !aes.secret, !aes.secret
}

// Undoes @slide_forward: to the window at %round from the next one.
func.func private @slide_backward(%size: index, %round: index, %low: !aes.secret, %high: !aes.secret) -> (!aes.secret, !aes.secret) {
  %number, %rotated, %unrotated, %third = func.call @substitution(%size, %round) : (index, index) -> (index, i1, i1, i1)

  %by1 = aes.shuffle %high [-1, 0, 1, 2]
  %differences = aes.xor %high, %by1

  // Ends with the word that came before %high.
  %before = func.call @earlier_end(%size, %differences, %low) : (index, !aes.secret, !aes.secret) -> !aes.secret
  %first = arith.ori %rotated, %unrotated : i1
  %key = scf.if %first -> !aes.secret {
    %zero = aes.constant [0]
    %word = func.call @add_substituted(%zero, %before, %rotated, %number) : (!aes.secret, !aes.secret, i1, index) -> !aes.secret
    %lowest = aes.shuffle %word [3, -1, -1, -1]
    %words = aes.xor %differences, %lowest
    scf.yield %words : !aes.secret
  } else {
    %lowest = aes.shuffle %before [3, -1, -1, -1]
    %linear = aes.xor %differences, %lowest
    %words = scf.if %third -> !aes.secret {
      %change = func.call @third_word_change(%high, %number) : (!aes.secret, index) -> !aes.secret
      %mask = aes.constant [0, 0, -1, 0]
      %only_third = aes.and %change, %mask
      %changed = aes.xor %linear, %only_third
      scf.yield %changed : !aes.secret
    } else {
      scf.yield %linear : !aes.secret
    }
    scf.yield %words : !aes.secret
  }

  %end = func.call @earlier_end(%size, %key, %low) : (index, !aes.secret, !aes.secret) -> !aes.secret
  return %key, %end : !aes.secret, !aes.secret
}

// The last 16 bytes of the window that starts with round keys %key and %next.
func.func private @earlier_end(%size: index, %key: !aes.secret, %next: !aes.secret) -> !aes.secret {
  %end = scf.index_switch %size -> !aes.secret
  case 16 {
    scf.yield %key : !aes.secret
  }
  case 24 {
    %straddling = aes.shuffle %key, %next [2, 3, 4, 5]
    scf.yield %straddling : !aes.secret
  }
  default {
    scf.yield %next : !aes.secret
  }
  return %end : !aes.secret
}
