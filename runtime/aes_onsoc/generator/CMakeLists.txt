find_program(ONSOC_MLIR_TBLGEN mlir-tblgen REQUIRED
             HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
find_library(ONSOC_MLIR_LIBRARY MLIR REQUIRED HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)

set(tables IR/AesDialect.td IR/AesOps.td Passes.td)
set(generated)
function(onsoc_aes_tablegen output input)
  add_custom_command(OUTPUT ${output}
    COMMAND ${ONSOC_MLIR_TBLGEN} ${ARGN} -I${LLVM_INCLUDE_DIR} -I${CMAKE_CURRENT_SOURCE_DIR}/IR
            ${CMAKE_CURRENT_SOURCE_DIR}/${input} --write-if-changed -o ${output}
    DEPENDS ${tables} VERBATIM)
  set(generated ${generated} ${output} PARENT_SCOPE)
endfunction()
onsoc_aes_tablegen(AesDialect.h.inc IR/AesDialect.td -gen-dialect-decls)
onsoc_aes_tablegen(AesDialect.cpp.inc IR/AesDialect.td -gen-dialect-defs)
onsoc_aes_tablegen(AesEnums.h.inc IR/AesDialect.td -gen-enum-decls)
onsoc_aes_tablegen(AesEnums.cpp.inc IR/AesDialect.td -gen-enum-defs)
onsoc_aes_tablegen(AesTypes.h.inc IR/AesDialect.td -gen-typedef-decls)
onsoc_aes_tablegen(AesTypes.cpp.inc IR/AesDialect.td -gen-typedef-defs)
onsoc_aes_tablegen(AesOps.h.inc IR/AesOps.td -gen-op-decls)
onsoc_aes_tablegen(AesOps.cpp.inc IR/AesOps.td -gen-op-defs)
onsoc_aes_tablegen(Passes.h.inc Passes.td -gen-pass-decls -name Aes)

# The description is compiled in, so that the generator is a single file.
set(description)
file(GLOB paths CONFIGURE_DEPENDS ../description/*.mlir)
foreach(path IN LISTS paths)
  get_filename_component(name ${path} NAME)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(APPEND description "{\"${name}\", R\"mlir(${text})mlir\"},\n")
endforeach()
file(CONFIGURE OUTPUT Description.inc CONTENT "@description@" @ONLY)

add_library(onsoc-aes-passes STATIC
  Backend.cpp
  Conversion/AArch64.cpp
  Conversion/Arm.cpp
  Conversion/ArmCircuit.cpp
  Conversion/Isa.cpp
  Conversion/LowerToLlvm.cpp
  Conversion/OpLowering.cpp
  Conversion/X86.cpp
  IR/AesDialect.cpp
  IR/AesOps.cpp
  Transforms/BindMasterKey.cpp
  Transforms/Bitslice.cpp
  Transforms/ByteField.cpp
  Transforms/CrampedInverse.cpp
  Transforms/ExpandDots.cpp
  Transforms/ExpandToPermutes.cpp
  Transforms/ExpandTweaks.cpp
  Transforms/FuseRounds.cpp
  Transforms/Horner.cpp
  Transforms/InterleaveBlocks.cpp
  Transforms/LoopShape.cpp
  Transforms/Permutes.cpp
  Transforms/PlaceRoundKeys.cpp
  Transforms/PlanRegisters.cpp
  Transforms/RolledKeys.cpp
  Transforms/Round.cpp
  Transforms/SelectInstructions.cpp
  Transforms/ShareConstants.cpp
  Transforms/SlicedField.cpp
  Transforms/SlicedSBox.cpp
  Transforms/SpecializeKeySizes.cpp
  Transforms/XorNetwork.cpp
  ${generated})
target_include_directories(onsoc-aes-passes SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(onsoc-aes-passes PUBLIC onsoc-options ${ONSOC_MLIR_LIBRARY} LLVM)
# Compiling MLIR's templates takes far longer than running the generator does.
target_compile_options(onsoc-aes-passes PUBLIC -O1)
target_precompile_headers(onsoc-aes-passes PRIVATE
  <mlir/Dialect/Arith/IR/Arith.h> <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/LLVMIR/LLVMDialect.h> <mlir/Dialect/SCF/IR/SCF.h> <mlir/IR/BuiltinOps.h>
  <mlir/Pass/Pass.h> <mlir/Transforms/DialectConversion.h>)

foreach(tool onsoc-aes-gen onsoc-aes-opt)
  add_executable(${tool} ${tool}.cpp)
  target_link_libraries(${tool} PRIVATE onsoc-aes-passes)
  target_precompile_headers(${tool} REUSE_FROM onsoc-aes-passes)
endforeach()
