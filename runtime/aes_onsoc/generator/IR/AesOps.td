//===- AesOps.td - The operations of the aes dialect -------*- tablegen -*-===//

#ifndef ONSOC_AES_OPS_TD
#define ONSOC_AES_OPS_TD

include "AesDialect.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Aes_Op<string mnemonic, list<Trait> traits = []>
    : Op<Aes_Dialect, mnemonic, traits>;

def Lanewise : NativeOpTrait<"Lanewise"> {
  let cppNamespace = Aes_Dialect.cppNamespace;
}

// Does the same to each lane. Its type is written only if it has several.
class Aes_LanewiseOp<string mnemonic, string format>
    : Aes_Op<mnemonic, [Pure, Lanewise, SameOperandsAndResultType]> {
  let results = (outs Aes_Secret:$result);
  let assemblyFormat = format # " attr-dict `` custom<Width>(type($result))";
}

class Aes_BinaryOp<string mnemonic>
    : Aes_LanewiseOp<mnemonic, "$lhs `,` $rhs"> {
  let arguments = (ins Aes_Secret:$lhs, Aes_Secret:$rhs);
}

// Advances a value that a mode carries from block to block.
class Aes_StepOp<string mnemonic>
    : Aes_LanewiseOp<mnemonic, "$input `by` $steps"> {
  let arguments = (ins Aes_Secret:$input,
      ConfinedAttr<I32Attr, [IntMinValue<1>, IntMaxValue<56>]>:$steps);
}

//===----------------------------------------------------------------------===//
// Structure
//===----------------------------------------------------------------------===//

def Aes_ScheduleOp : Aes_Op<"schedule",
    [Pure, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "The round keys of a key";
  let description = [{
    `low` and `high` are the first and last 16 of the key's `size` bytes. The
    two functions take `(size, round, low, high)` and slide that window over the
    expanded key: from `round` to the next, and back. `rewind` takes
    `(size, low, high)` from the last round to the first, for a back end that
    cannot keep a copy.

    The plan: the first `held` round keys, in order of use, stay in registers,
    and `pairs` pairs of those share one. Each use derives the rest, in a loop
    over the rounds if `rolled`.
  }];
  let arguments = (ins Index:$size, Aes_Block:$low, Aes_Block:$high,
      FlatSymbolRefAttr:$forward, FlatSymbolRefAttr:$backward,
      OptionalAttr<FlatSymbolRefAttr>:$rewind,
      DefaultValuedOptionalAttr<I32Attr, "0">:$held,
      DefaultValuedOptionalAttr<I32Attr, "0">:$pairs, UnitAttr:$rolled);
  let results = (outs Aes_Schedule:$result);
  let assemblyFormat = [{
    $size `,` $low `,` $high `forward` $forward `backward` $backward
    (`rewind` $rewind^)? (`held` $held^)? (`pairs` $pairs^)? (`rolled` $rolled^)? attr-dict
  }];
  let extraClassDeclaration = [{
    /// The number of round keys, if the size is a constant.
    std::optional<unsigned> getNumRoundKeys();
  }];
  let hasVerifier = 1;
}

def Aes_RoundsOp : Aes_Op<"rounds", [Pure, IsolatedFromAbove]> {
  let summary = "Takes states through every round key";
  let description = [{
    Each region maps one block of state and a round key to the next state.
    The states are independent, and share each round key while it is at hand.
  }];
  let arguments = (ins Aes_KeyOrder:$order, Aes_Schedule:$schedule,
                       Variadic<Aes_Secret>:$states);
  let results = (outs Variadic<Aes_Secret>:$results);
  let regions = (region SizedRegion<1>:$first, SizedRegion<1>:$middle,
                        SizedRegion<1>:$last);
  let assemblyFormat = [{
    $order $schedule ` ` `(` $states `)`
    `` custom<Widths>(ref($states), type($states), type($results))
    `first` $first `middle` $middle `last` $last attr-dict
  }];
  let extraClassDeclaration = [{
    /// Whether the order of the keys and the three regions are the same.
    bool isSameCipher(RoundsOp Other);
  }];
  let hasVerifier = 1;
}

def Aes_ForBlocksOp : Aes_Op<"for_blocks",
    [RecursiveMemoryEffects, AttrSizedOperandSegments]> {
  let summary = "A loop over the byte offsets of whole blocks";
  let description = [{
    ```mlir
    %final = aes.for_blocks %at = %from to %to carrying(%tweak = %initial) {
      ...
      aes.yield %next
    }
    ```

    Two buffers in the body are the same or disjoint, or one is read at least
    512 bytes behind where the other is written.

    With `hashing(%digest by %key)`, the body has one `aes.hash`. Each block
    that it names is added to `aes.dot %digest, %key`, which gives the next
    digest. The last one is the loop's last result.

    The plan: `vectors` registers of blocks are in flight. The tweaks of the first
    and of `kept` more stay in registers throughout the rounds. The others are
    computed again after them.
  }];
  let arguments = (ins Index:$from, Index:$to, Optional<Aes_Block>:$initial,
      Optional<Aes_Block>:$digest, Optional<Aes_Block>:$hash_key,
      DefaultValuedOptionalAttr<ConfinedAttr<I32Attr, [IntPositive]>, "1">:$vectors,
      DefaultValuedOptionalAttr<I32Attr, "0">:$kept);
  let results = (outs Variadic<Aes_Block>:$results);
  let regions = (region SizedRegion<1>:$region);
  let extraClassDeclaration = [{
    ::mlir::Block &getBody() { return getRegion().front(); }
    ::mlir::Value getOffset() { return getBody().getArgument(0); }
    /// Null if nothing is carried.
    ::mlir::Value getCarried() {
      return getInitial() ? getBody().getArgument(1) : ::mlir::Value();
    }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Aes_HashOp : Aes_Op<"hash", [MemoryEffects<[MemWrite]>]> {
  let summary = "Adds a block to the digest of the loop around it";
  let arguments = (ins Aes_Block:$block);
  let assemblyFormat = "$block attr-dict";
}

def Aes_YieldOp : Aes_Op<"yield",
    [Pure, Terminator, ParentOneOf<["RoundsOp", "ForBlocksOp"]>]> {
  let summary = "The next state, or the next carried value";
  let arguments = (ins Optional<Aes_Block>:$value);
  let assemblyFormat = "($value^)? attr-dict";
}

//===----------------------------------------------------------------------===//
// The arithmetic of AES and its modes
//===----------------------------------------------------------------------===//

def Aes_RoundOp : Aes_LanewiseOp<"round",
    "(`inverse` $inverse^)? (`last` $last^)? $state `,` $key"> {
  let summary = "SubBytes, ShiftRows, MixColumns unless `last`, AddRoundKey";
  let arguments = (ins Aes_Secret:$state, Aes_Secret:$key, UnitAttr:$inverse,
                       UnitAttr:$last);
}

def Aes_InverseMixColumnsOp : Aes_Op<"inverse_mix_columns", [Pure]> {
  let summary = "InvMixColumns, for a round key";
  let arguments = (ins Aes_Block:$input);
  let results = (outs Aes_Block:$result);
  let assemblyFormat = "$input attr-dict";
}

def Aes_RoundConstantOp : Aes_Op<"round_constant", [Pure, Lanewise]> {
  let summary = "Rcon[number + 1], in every word";
  let arguments = (ins Index:$number);
  let results = (outs Aes_Secret:$result);
  let assemblyFormat = "$number attr-dict `` custom<Width>(type($result))";
}

def Aes_TimesXOp : Aes_StepOp<"times_x"> {
  let summary = "Multiplies an XTS tweak by a power of x";
}

def Aes_StaggerOp : Aes_Op<"stagger", [Pure, SameOperandsAndResultType]> {
  let summary = "Multiplies the tweak in lane N by x to the power of `first` + N";
  let arguments = (ins Aes_Secret:$input,
      ConfinedAttr<I32Attr, [IntNonNegative, IntMaxValue<28>]>:$first);
  let results = (outs Aes_Secret:$result);
  let assemblyFormat =
      "$input `from` $first attr-dict `` custom<Width>(type($result))";
}

def Aes_DotOp : Aes_BinaryOp<"dot"> {
  let summary = "POLYVAL's product (RFC 8452): `lhs` times `rhs`, over x^128";
}

def Aes_CountOp : Aes_StepOp<"count"> {
  let summary = "Adds to the lowest 32-bit word, without a carry";
}

//===----------------------------------------------------------------------===//
// Vector instructions
//===----------------------------------------------------------------------===//

def Aes_ConstantOp : Aes_Op<"constant", [Pure, Lanewise]> {
  let summary = "A constant, the same in each lane";
  let description = [{
    The elements divide the 16 bytes evenly, little-endian. It is loaded where
    it stands, and so takes a register for no longer than it must.
  }];
  let arguments = (ins DenseI64ArrayAttr:$elements);
  let results = (outs Aes_Secret:$result);
  let assemblyFormat = "$elements attr-dict `` custom<Width>(type($result))";
  let extraClassDeclaration = [{ std::array<uint8_t, 16> getBytes(); }];
  let hasVerifier = 1;
}

def Aes_XorOp : Aes_BinaryOp<"xor"> {
  let summary = "Exclusive or";
  let hasFolder = 1;
}

def Aes_AndOp : Aes_BinaryOp<"and"> { let summary = "Bitwise and"; }

def Aes_OrOp : Aes_BinaryOp<"or"> { let summary = "Bitwise or"; }

def Aes_OrNotOp : Aes_BinaryOp<"or_not"> {
  let summary = "Bitwise or, with `rhs` inverted";
}

def Aes_NotOp : Aes_LanewiseOp<"not", "$input"> {
  let summary = "Inverts every bit";
  let arguments = (ins Aes_Secret:$input);
}

def Aes_BlendOp : Aes_LanewiseOp<"blend", "$mask `?` $set `:` $clear"> {
  let summary = "Takes each bit from one of two inputs, as the mask's bit says";
  let arguments = (ins Aes_Secret:$mask, Aes_Secret:$set, Aes_Secret:$clear);
}

def Aes_CircuitOp : Aes_Op<"circuit", [Pure, IsolatedFromAbove]> {
  let summary = "Bitwise operations that have no register to spare";
  let description = [{
    They run in this order, in the registers of the inputs and `temporaries`
    more. The generator assigns those, since LLVM's allocator needs some slack.
  }];
  let arguments = (ins Variadic<Aes_Block>:$inputs, I32Attr:$temporaries);
  let results = (outs Variadic<Aes_Block>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $inputs `temporaries` $temporaries attr-dict `->` type($results) $region
  }];
  let hasVerifier = 1;
}

def Aes_OutputsOp : Aes_Op<"outputs", [Pure, Terminator, HasParent<"CircuitOp">]> {
  let summary = "The results of a circuit";
  let arguments = (ins Variadic<Aes_Block>:$values);
  let assemblyFormat = "$values attr-dict";
}

def Aes_TestOp : Aes_BinaryOp<"test"> {
  let summary = "All ones in each byte in which the two share a bit";
}

def Aes_MultiplyHighOp : Aes_BinaryOp<"multiply_high"> {
  let summary = "The upper halves of products of unsigned 16-bit elements";
}

def Aes_CarrylessMultiplyOp : Aes_LanewiseOp<"carryless_multiply",
    "(`upper` $upper_of_lhs^)? $lhs `,` (`upper` $upper_of_rhs^)? $rhs"> {
  let summary = "The lower or upper 64 bits of `lhs`, times those of `rhs`";
  let arguments = (ins Aes_Secret:$lhs, Aes_Secret:$rhs,
                       UnitAttr:$upper_of_lhs, UnitAttr:$upper_of_rhs);
}

def Aes_MultiplyBytesOp : Aes_LanewiseOp<"multiply_bytes",
    "(`upper` $upper^)? $lhs `,` $rhs"> {
  let summary = "Carryless 16-bit products of the lower or upper eight bytes";
  let arguments = (ins Aes_Secret:$lhs, Aes_Secret:$rhs, UnitAttr:$upper);
}

def Aes_ShiftOp : Aes_LanewiseOp<"shift",
    "$kind $input `by` $amount `within` $bits"> {
  let summary = "Shifts each element of so many bits";
  let arguments = (ins Aes_ShiftKind:$kind, Aes_Secret:$input, I32Attr:$amount,
                       I32Attr:$bits);
  let hasVerifier = 1;
}

def Aes_ShiftLanesOp : Aes_Op<"shift_lanes", [Pure, SameOperandsAndResultType]> {
  let summary = "Shifts the halves of each lane by that lane's own amount";
  let arguments = (ins Aes_ShiftKind:$kind, Aes_Secret:$input,
                       DenseI64ArrayAttr:$amounts);
  let results = (outs Aes_Secret:$result);
  let assemblyFormat =
      "$kind $input `by` $amounts attr-dict `` custom<Width>(type($result))";
  let hasVerifier = 1;
}

def Aes_ShuffleOp : Aes_Op<"shuffle", [Pure, Lanewise]> {
  let summary = "Rearranges the elements of each lane";
  let description = [{
    The pattern divides the 16 bytes evenly. A second input's elements are
    numbered after the first's. With a single input, -1 gives zero.
  }];
  let arguments = (ins Variadic<Aes_Secret>:$inputs, DenseI64ArrayAttr:$pattern);
  let results = (outs Aes_Secret:$result);
  let assemblyFormat = [{
    $inputs $pattern attr-dict
    `` custom<SharedWidth>(ref($inputs), type($inputs), type($result))
  }];
  let builders = [OpBuilder<(ins "::mlir::ValueRange":$inputs,
                                 "::llvm::ArrayRef<int64_t>":$pattern), [{
    build($_builder, $_state, inputs.front().getType(), inputs, pattern);
  }]>];
  let hasVerifier = 1;
}

def Aes_LookupOp : Aes_LanewiseOp<"lookup",
    "(`lower_half` $lower_half^)? $table `[` $indices `]`"> {
  let summary = "Picks bytes from a table in a register";
  let description = [{
    An index is below 16, or has its top bit set and gives zero. With
    `lower_half`, the upper eight bytes of the result are undefined.
  }];
  let arguments = (ins Aes_Secret:$table, Aes_Secret:$indices,
                       UnitAttr:$lower_half);
}

def Aes_LanesOp : Aes_Op<"lanes", [Pure]> {
  let summary = "Picks whole lanes from one or two inputs";
  let arguments = (ins Variadic<Aes_Secret>:$inputs, DenseI64ArrayAttr:$pattern);
  let results = (outs Aes_Secret:$result);
  let assemblyFormat =
      "$inputs $pattern attr-dict `:` type($inputs) `->` qualified(type($result))";
  let builders = [OpBuilder<(ins "::mlir::ValueRange":$inputs,
                                 "::llvm::ArrayRef<int64_t>":$pattern), [{
    build($_builder, $_state,
          $_builder.getType<SecretType>(unsigned(pattern.size())), inputs, pattern);
  }]>];
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Aes_OpaqueOp : Aes_LanewiseOp<"opaque", "$input"> {
  let summary = "A copy that LLVM cannot see through";
  let description = [{
    What is computed from it again is not merged with the first computation.
  }];
  let arguments = (ins Aes_Secret:$input);
}

//===----------------------------------------------------------------------===//
// Into and out of registers
//===----------------------------------------------------------------------===//

def Aes_ParkOp : Aes_Op<"park", [Pure]> {
  let summary = "Frees a block's vector register for a while";
  let arguments = (ins Aes_Block:$block);
  let results = (outs Aes_Parked:$result);
  let assemblyFormat = "$block attr-dict";
}

def Aes_UnparkOp : Aes_Op<"unpark", [Pure]> {
  let summary = "Copies a parked block into a vector register";
  let arguments = (ins Aes_Parked:$parked);
  let results = (outs Aes_Block:$result);
  let assemblyFormat = "$parked attr-dict";
  let hasFolder = 1;
}

def Aes_LoadOp : Aes_Op<"load", [MemoryEffects<[MemRead]>]> {
  let summary = "Loads blocks, or a first byte and zeros, at any alignment";
  let arguments = (ins Aes_Buffer:$buffer, Index:$offset, UnitAttr:$byte);
  let results = (outs Aes_Secret:$result);
  let assemblyFormat = [{
    (`byte` $byte^)? $buffer `[` $offset `]` attr-dict
    `:` qualified(type($buffer)) `` custom<TrailingWidth>(type($result))
  }];
}

def Aes_StoreOp : Aes_Op<"store", [MemoryEffects<[MemWrite]>]> {
  let summary = "Stores blocks, or their first byte, to an output";
  let arguments = (ins Aes_Secret:$value, Aes_Buffer:$buffer, Index:$offset,
                       UnitAttr:$byte);
  let assemblyFormat = [{
    (`byte` $byte^)? $value `,` $buffer `[` $offset `]` attr-dict
    `:` qualified(type($buffer)) `` custom<TrailingWidth>(type($value))
  }];
  let hasVerifier = 1;
}

def Aes_LoadIntegerOp : Aes_Op<"load_integer", [MemoryEffects<[MemRead]>]> {
  let summary = "Loads an integer from a public buffer";
  let arguments = (ins Aes_Buffer:$buffer, Index:$offset, UnitAttr:$big_endian);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = [{
    (`big_endian` $big_endian^)? $buffer `[` $offset `]` attr-dict
    `:` type($result) `,` qualified(type($buffer))
  }];
  let hasVerifier = 1;
}

def Aes_StoreIntegerOp : Aes_Op<"store_integer", [MemoryEffects<[MemWrite]>]> {
  let summary = "Stores an integer";
  let arguments = (ins AnySignlessInteger:$value, Aes_Buffer:$buffer,
                       Index:$offset, UnitAttr:$big_endian);
  let assemblyFormat = [{
    (`big_endian` $big_endian^)? $value `,` $buffer `[` $offset `]` attr-dict
    `:` type($value) `,` qualified(type($buffer))
  }];
}

def Aes_FromIntegerOp : Aes_Op<"from_integer", [Pure]> {
  let summary = "An integer as a little-endian block";
  let arguments = (ins SignlessIntOfWidths<[32, 128]>:$input);
  let results = (outs Aes_Block:$result);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

def Aes_RevealEqualOp : Aes_Op<"reveal_equal", [Pure]> {
  let summary = "Declassifies whether two blocks are equal";
  let arguments = (ins Aes_Block:$lhs, Aes_Block:$rhs);
  let results = (outs I1:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict";
}

def Aes_MasterKeyOp : Aes_Op<"master_key", [MemoryEffects<[MemRead]>]> {
  let summary = "The master key, from a source that is yet to be chosen";
  let arguments = (ins Aes_OnChipBuffer:$buffer);
  let results = (outs Aes_Block:$low, Aes_Block:$high);
  let assemblyFormat = "$buffer attr-dict";
}

def Aes_DebugRegistersOp : Aes_Op<"debug_registers", [MemoryEffects<[MemRead]>]> {
  let summary = "The 32 bytes that the CPU's debug registers hold";
  let results = (outs Aes_Block:$low, Aes_Block:$high);
  let assemblyFormat = "attr-dict";
}

def Aes_AdvanceOp : Aes_Op<"advance",
    [Pure, AllTypesMatch<["buffer", "result"]>]> {
  let summary = "The rest of a buffer, after so many bytes";
  let arguments = (ins Aes_Buffer:$buffer, Index:$offset);
  let results = (outs Aes_Buffer:$result);
  let assemblyFormat =
      "$buffer `by` $offset attr-dict `:` qualified(type($buffer))";
}

def Aes_ReadBackOp : Aes_Op<"read_back", [Pure]> {
  let summary = "An output, as an input";
  let arguments = (ins Aes_OutputBuffer:$buffer);
  let results = (outs Aes_SecretBuffer:$result);
  let assemblyFormat = "$buffer attr-dict";
}

def Aes_IsNullOp : Aes_Op<"is_null", [Pure]> {
  let summary = "Whether a buffer is absent";
  let arguments = (ins Aes_Buffer:$buffer);
  let results = (outs I1:$result);
  let assemblyFormat = "$buffer attr-dict `:` qualified(type($buffer))";
}

#endif // ONSOC_AES_OPS_TD
