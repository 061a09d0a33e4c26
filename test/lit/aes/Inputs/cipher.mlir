// A cipher for the tests to call, whose schedule stays a pair of calls.

func.func private @forward(index, index, !aes.secret, !aes.secret) -> (!aes.secret, !aes.secret)
func.func private @backward(index, index, !aes.secret, !aes.secret) -> (!aes.secret, !aes.secret)

func.func private @encrypt(%schedule: !aes.schedule, %block: !aes.secret) -> !aes.secret {
  %result = aes.rounds ascending %schedule (%block) first {
  ^bb0(%s: !aes.secret, %k: !aes.secret):
    %next = aes.xor %s, %k
    aes.yield %next
  } middle {
  ^bb0(%s: !aes.secret, %k: !aes.secret):
    %next = aes.round %s, %k
    aes.yield %next
  } last {
  ^bb0(%s: !aes.secret, %k: !aes.secret):
    %next = aes.round last %s, %k
    aes.yield %next
  }
  return %result : !aes.secret
}

func.func private @decrypt(%schedule: !aes.schedule, %block: !aes.secret) -> !aes.secret {
  %result = aes.rounds descending %schedule (%block) first {
  ^bb0(%s: !aes.secret, %k: !aes.secret):
    %next = aes.xor %s, %k
    aes.yield %next
  } middle {
  ^bb0(%s: !aes.secret, %k: !aes.secret):
    %unmixed = aes.inverse_mix_columns %k
    %next = aes.round inverse %s, %unmixed
    aes.yield %next
  } last {
  ^bb0(%s: !aes.secret, %k: !aes.secret):
    %next = aes.round inverse last %s, %k
    aes.yield %next
  }
  return %result : !aes.secret
}
