//===- Passes.td - The passes, in the order they run -------*- tablegen -*-===//

#ifndef ONSOC_AES_PASSES_TD
#define ONSOC_AES_PASSES_TD

include "mlir/Pass/PassBase.td"

class Aes_Pass<string name> : Pass<"aes-" # name, "::mlir::ModuleOp"> {
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

def BindMasterKey : Aes_Pass<"bind-master-key"> {
  let summary = "Take the master key from a pointer or from the CPU";
  let options = [
    Option<"Source", "source", "MasterSource", "MasterSource::Pointer",
           "Where the master key is", "masterSourceNames()">
  ];
}

def SpecializeKeySizes : Aes_Pass<"specialize-key-sizes"> {
  let summary = "Make a copy of the code for each key size";
  let description = [{
    Round keys can be held in registers only if their number is known. Without
    AES instructions a round is too long to unroll, and one copy serves.
  }];
}

def PlanRegisters : Aes_Pass<"plan-registers"> {
  let summary = "Divide the registers between round keys and blocks";
  let description = [{
    Weighs each number of blocks in flight against the round keys that would
    then have to be packed or derived, and records the cheapest plan that fits
    on `aes.for_blocks` and `aes.schedule`. Remarks give each budget.
  }];
  let options = [
    Option<"Vectors", "vectors", "unsigned", "0",
           "Have this many registers of blocks in flight wherever they fit">,
    Option<"Explain", "explain", "bool", "false", "Emit the remarks">
  ];
}

def InterleaveBlocks : Aes_Pass<"interleave-blocks"> {
  let summary = "Turn loops over blocks into loops over batches";
}

def FuseRounds : Aes_Pass<"fuse-rounds"> {
  let summary = "Take independent states through their rounds together";
  let description = [{ Single blocks also share a register, if it has lanes. }];
}

def PlaceRoundKeys : Aes_Pass<"place-round-keys"> {
  let summary = "Hold, pack or derive each round key, as planned";
  let description = [{
    Replaces `aes.schedule` and `aes.rounds`. It leaves calls to the schedule's
    functions, for the inliner, and variables, for `mem2reg`.
  }];
}

def ExpandTweaks : Aes_Pass<"expand-tweaks"> {
  let summary = "Write multiplications by x as vector instructions";
}

def ExpandDots : Aes_Pass<"expand-dots"> {
  let summary = "Write GHASH's products as vector instructions";
  let description = [{
    A sum of products is reduced once. Without a carryless multiplication, a
    product is a loop over the bits of one factor.
  }];
}

def ExpandToPermutes : Aes_Pass<"expand-to-permutes"> {
  let summary = "Write rounds as byte permutations, if there is no instruction";
}

def SelectInstructions : Aes_Pass<"select-instructions"> {
  let summary = "Settle what LLVM would settle with no regard for the budget";
  let description = [{
    Makes shuffle masks explicit, folds additions into last rounds, and fixes
    the grouping of the other additions. With AVX-512, it also moves before a
    batch's rounds what does not depend on them. Where there is room, the two
    round keys of a register are unpacked together.
  }];
}

def ShareConstants : Aes_Pass<"share-constants"> {
  let summary = "Keep constants in the registers that are left over";
  let description = [{
    Runs on unstructured control flow. x86 is left alone, since its instructions
    take constants from memory.
  }];
}

def LowerToLlvm : Aes_Pass<"lower-to-llvm"> {
  let summary = "Convert to the LLVM dialect, annotated for onsoc-cc";
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
  let options = [
    Option<"Prefix", "prefix", "std::string", "", "Goes before each name">,
    Option<"IrqsOff", "irqs-off", "bool", "false",
           "Callers must have interrupts off">
  ];
}

#endif // ONSOC_AES_PASSES_TD
