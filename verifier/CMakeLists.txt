add_subdirectory(isa)

set(sources
  Audit.cpp
  Inputs.cpp
  Installation.cpp
  Lookup.cpp
  Selection.cpp
  Support.cpp

  analysis/Analysis.cpp
  analysis/Candidates.cpp
  analysis/References.cpp
  analysis/check/Checker.cpp
  analysis/check/Extents.cpp
  analysis/check/Induction.cpp
  analysis/check/Linear.cpp
  analysis/check/Overwrites.cpp
  analysis/check/Prover.cpp
  analysis/check/Terms.cpp
  analysis/code/Code.cpp
  analysis/code/Epilogue.cpp
  analysis/code/FlowGraph.cpp
  analysis/code/Library.cpp
  analysis/code/Program.cpp
  analysis/domain/ByteSet.cpp
  analysis/domain/History.cpp
  analysis/domain/Interval.cpp
  analysis/domain/Join.cpp
  analysis/domain/Memory.cpp
  analysis/domain/Nodes.cpp
  analysis/domain/Value.cpp
  analysis/seal/Algebra.cpp
  analysis/seal/Cipher.cpp
  analysis/seal/Evaluate.cpp
  analysis/seal/Interpreter.cpp
  analysis/seal/Routine.cpp
  analysis/solver/Activation.cpp
  analysis/solver/Countdown.cpp
  analysis/solver/Loops.cpp
  analysis/solver/Solver.cpp
  analysis/solver/StatePrinter.cpp
  analysis/solver/Summaries.cpp
  analysis/transfer/Access.cpp
  analysis/transfer/Arithmetic.cpp
  analysis/transfer/Conditions.cpp
  analysis/transfer/Declarations.cpp
  analysis/transfer/Executor.cpp
  analysis/transfer/Fields.cpp
  analysis/transfer/ImageData.cpp
  analysis/transfer/Load.cpp
  analysis/transfer/Machine.cpp
  analysis/transfer/Mixes.cpp
  analysis/transfer/Modes.cpp
  analysis/transfer/Outside.cpp
  analysis/transfer/Overflow.cpp
  analysis/transfer/Places.cpp
  analysis/transfer/Regions.cpp
  analysis/transfer/Seal.cpp
  analysis/transfer/SealCalls.cpp
  analysis/transfer/Secrets.cpp
  analysis/transfer/Stack.cpp
  analysis/transfer/StackAreas.cpp
  analysis/transfer/StackPointer.cpp
  analysis/transfer/Store.cpp
  analysis/transfer/Unmarked.cpp

  list/Btf.cpp
  list/Dwarf.cpp
  list/List.cpp

  loader/ElfLoader.cpp
  loader/Identify.cpp
  loader/Image.cpp
  loader/InputFile.cpp
  loader/KernelPatches.cpp
  loader/LandingPads.cpp
  loader/Layout.cpp
  loader/Linker.cpp
  loader/SourceLines.cpp
  loader/Sysroot.cpp

  policy/AnnotationBuilder.cpp
  policy/Annotations.cpp
  policy/Convention.cpp
  policy/CrossCheck.cpp
  policy/Declarations.cpp
  policy/Entry.cpp
  policy/MarkCheck.cpp
  policy/Policy.cpp
  policy/Records.cpp
  policy/Rule.cpp
  policy/Signature.cpp
  policy/Version1.cpp

  report/Baseline.cpp
  report/Describer.cpp
  report/Html.cpp
  report/Json.cpp
  report/Progress.cpp
  report/Sarif.cpp
  report/Text.cpp
  report/Wording.cpp
)
add_library(onsoc-verifier STATIC ${sources})

# The compiler starts the verifier for every object that it confines. Loading
# libLLVM.so would take longer than most proofs.
target_link_libraries(onsoc-verifier PUBLIC
  onsoc-isa LLVMDebugInfoDWARF LLVMDemangle LLVMObject LLVMSupport)

add_executable(onsoc-verify Main.cpp)
target_link_libraries(onsoc-verify PRIVATE onsoc-verifier)
target_link_options(onsoc-verify PRIVATE
  LINKER:--gc-sections,--as-needed -static-libstdc++)

foreach(name bearssl libsodium linux mbedtls nettle openssl)
  configure_file(policies/${name}.policy
                 ${PROJECT_BINARY_DIR}/share/onsoc/policies/${name}.policy COPYONLY)
endforeach()

# What reads input is built again, with sanitizers. `./dev test fuzz` runs it.
list(FILTER sources INCLUDE REGEX "^(loader/|policy/|list/Btf|Support|analysis/domain/Interval)")
list(REMOVE_ITEM sources loader/SourceLines.cpp loader/Sysroot.cpp)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_executable(onsoc-verify-fuzzer EXCLUDE_FROM_ALL fuzz/Fuzzer.cpp ${sources})
target_compile_options(onsoc-verify-fuzzer PRIVATE -O1 ${sanitizers})
target_link_options(onsoc-verify-fuzzer PRIVATE ${sanitizers})
target_link_libraries(onsoc-verify-fuzzer PRIVATE onsoc-verifier)
set_target_properties(onsoc-verify-fuzzer PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
