//===- AesDialect.td - The aes dialect and its types -------*- tablegen -*-===//

#ifndef ONSOC_AES_DIALECT_TD
#define ONSOC_AES_DIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinTypeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Aes_Dialect : Dialect {
  let name = "aes";
  let cppNamespace = "::onsoc::aes";
  let summary = "AES on values that stay in vector registers";
  let description = [{
    Control flow and addresses are written with `scf` and `arith`, on integers.
    No operation turns a secret into an integer except `aes.reveal_equal`, and
    none stores one except to an output. So a module that verifies has no
    secret branch, address or store.
  }];
  let useDefaultTypePrinterParser = 1;
}

class Aes_Enum<string name, string summary, list<I32EnumAttrCase> cases>
    : I32EnumAttr<name, summary, cases> {
  let cppNamespace = Aes_Dialect.cppNamespace;
}

def Aes_BufferKind : Aes_Enum<"BufferKind", "what a buffer holds", [
  I32EnumAttrCase<"Public", 0, "public">,
  I32EnumAttrCase<"Secret", 1, "secret">,
  I32EnumAttrCase<"Output", 2, "output">,
  I32EnumAttrCase<"OnChip", 3, "onchip">]>;

def Aes_KeyOrder : Aes_Enum<"KeyOrder", "the order of the round keys", [
  I32EnumAttrCase<"Ascending", 0, "ascending">,
  I32EnumAttrCase<"Descending", 1, "descending">]>;

def Aes_ShiftKind : Aes_Enum<"ShiftKind", "a direction to shift in", [
  I32EnumAttrCase<"Left", 0, "left">,
  I32EnumAttrCase<"Right", 1, "right">,
  I32EnumAttrCase<"SignedRight", 2, "signed_right">]>;

class Aes_Type<string name, string keyword, list<Trait> traits = []>
    : TypeDef<Aes_Dialect, name, traits> {
  let mnemonic = keyword;
}

def Aes_Secret : Aes_Type<"Secret", "secret", [MemRefElementTypeInterface]> {
  let summary = "secret blocks in one register";
  let description = [{
    `!aes.secret` is 16 bytes. `!aes.secret<2>` and `!aes.secret<4>` have that
    many lanes of 16 bytes. A `memref` of one is a variable, for `mem2reg` to
    remove; it has no lowering.
  }];
  let parameters = (ins DefaultValuedParameter<"unsigned", "1">:$lanes);
  let assemblyFormat = "(`<` $lanes^ `>`)?";
  let genVerifyDecl = 1;
}

def Aes_Buffer : Aes_Type<"Buffer", "buffer"> {
  let summary = "a pointer";
  let description = [{ The kinds are those of docs/ir-contract.md. }];
  let parameters = (ins EnumParameter<Aes_BufferKind>:$kind);
  let assemblyFormat = "`<` $kind `>`";
}

def Aes_Schedule : Aes_Type<"Schedule", "schedule"> {
  let summary = "the round keys of one key, wherever they are";
}

def Aes_Parked : Aes_Type<"Parked", "parked"> {
  let summary = "a secret block that waits in general registers";
}

def Aes_Block
    : Type<And<[Aes_Secret.predicate,
                CPred<"::llvm::cast<::onsoc::aes::SecretType>($_self).getLanes() == 1">]>,
           "one secret block", "::onsoc::aes::SecretType">,
      BuildableType<"$_builder.getType<::onsoc::aes::SecretType>(1u)">;

class Aes_BufferOf<string kind, string summary>
    : Type<And<[Aes_Buffer.predicate,
                CPred<"::llvm::cast<::onsoc::aes::BufferType>($_self).getKind() == ::onsoc::aes::BufferKind::" # kind>]>,
           summary, "::onsoc::aes::BufferType">,
      BuildableType<"$_builder.getType<::onsoc::aes::BufferType>(::onsoc::aes::BufferKind::" # kind # ")">;

def Aes_OnChipBuffer : Aes_BufferOf<"OnChip", "an on-chip buffer">;
def Aes_OutputBuffer : Aes_BufferOf<"Output", "an output buffer">;
def Aes_SecretBuffer : Aes_BufferOf<"Secret", "a secret buffer">;

#endif // ONSOC_AES_DIALECT_TD
