// RUN: onsoc-aes-opt --split-input-file --verify-diagnostics %s

func.func @store_to_dram(%key: !aes.secret, %buffer: !aes.buffer<secret>, %at: index) {
  // expected-error @below {{writes a secret to a buffer that is not an output}}
  aes.store %key, %buffer[%at] : !aes.buffer<secret>
  return
}

// -----

func.func @read_as_public(%buffer: !aes.buffer<output>, %at: index) {
  // expected-error @below {{reads a public value from a buffer that is not public}}
  %word = aes.load_integer %buffer[%at] : i32, !aes.buffer<output>
  return
}

// -----

func.func @secret_address(%key: !aes.secret, %buffer: !aes.buffer<public>) {
  // expected-error @below {{operand #1 must be index}}
  %entry = "aes.load"(%buffer, %key) : (!aes.buffer<public>, !aes.secret) -> !aes.secret
  return
}

// -----

func.func @secret_branch(%key: !aes.secret) {
  // expected-error @below {{operand #0 must be 1-bit signless integer}}
  "scf.if"(%key) ({ scf.yield }, {}) : (!aes.secret) -> ()
  return
}

// -----

// expected-error @below {{a register has 1, 2 or 4 lanes}}
func.func private @three_lanes(!aes.secret<3>)

// -----

func.func @key_size(%key: !aes.secret) {
  %size = arith.constant 20 : index
  // expected-error @below {{needs a key of 16, 24 or 32 bytes}}
  %schedule = aes.schedule %size, %key, %key forward @f backward @f
  return
}

// -----

func.func @held_of_unknown_size(%key: !aes.secret, %size: index) {
  // expected-error @below {{holds more round keys than it is known to have}}
  %schedule = aes.schedule %size, %key, %key forward @f backward @f held 1
  return
}

// -----

func.func @pairs(%key: !aes.secret) {
  %size = arith.constant 16 : index
  // expected-error @below {{packs more round keys than it holds}}
  %schedule = aes.schedule %size, %key, %key forward @f backward @f held 3 pairs 2
  return
}

// -----

func.func @slide(%key: !aes.secret, %size: index) {
  // expected-error @below {{needs @slide to be a function}}
  %schedule = aes.schedule %size, %key, %key forward @slide backward @slide
  return
}

// -----

func.func @round_without_key(%schedule: !aes.schedule, %block: !aes.secret) {
  // expected-error @below {{needs regions from a state and a key to a state}}
  %result = aes.rounds ascending %schedule (%block)
      first { ^bb0(%s: !aes.secret): aes.yield %s }
      middle { ^bb0(%s: !aes.secret): aes.yield %s }
      last { ^bb0(%s: !aes.secret): aes.yield %s }
  return
}

// -----

func.func @dropped_tweak(%tweak: !aes.secret, %end: index) {
  // expected-error @below {{must yield and return just what it carries}}
  aes.for_blocks %at = %end to %end carrying(%carried = %tweak) {
    aes.yield
  }
  return
}

// -----

func.func @shuffle(%block: !aes.secret) {
  // expected-error @below {{picks an element that does not exist}}
  %result = aes.shuffle %block [0, 1, 2, 4]
  return
}

// -----

func.func @lanes(%block: !aes.secret) {
  // expected-error @below {{picks a lane that does not exist}}
  %result = aes.lanes %block [1] : !aes.secret -> !aes.secret
  return
}

// -----

func.func @shift(%block: !aes.secret) {
  // expected-error @below {{shifts out the whole element}}
  %result = aes.shift left %block by 8 within 8
  return
}

// -----

func.func @constant() {
  // expected-error @below {{element 65536 is too large}}
  %result = aes.constant [65536, 0, 0, 0, 0, 0, 0, 0]
  return
}

// -----

func.func @shift_lanes(%block: !aes.secret) {
  // expected-error @below {{needs an amount below 64 for each lane}}
  %result = aes.shift_lanes left %block by [64]
  return
}
