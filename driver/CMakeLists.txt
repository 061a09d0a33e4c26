find_program(ONSOC_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
execute_process(COMMAND ${ONSOC_CLANG} -print-resource-dir COMMAND_ERROR_IS_FATAL ANY
                OUTPUT_VARIABLE clang_resources OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT clang_resources MATCHES "/${LLVM_VERSION_MAJOR}$")
  message(FATAL_ERROR "ONSOC_CLANG: ${ONSOC_CLANG} is not Clang ${LLVM_VERSION_MAJOR}")
endif()

set(private_directory ${ONSOC_LIBRARY_DIR}/onsoc)

# It links no library: Clang's and LLVM's symbols are those of the clang that loads it.
add_library(onsoc-plugin MODULE Plugin.cpp)
target_link_libraries(onsoc-plugin PRIVATE onsoc-clang-attrs onsoc-llvm-pass)
target_link_options(onsoc-plugin PRIVATE LINKER:--gc-sections)
set_target_properties(onsoc-plugin PROPERTIES
  PREFIX "" OUTPUT_NAME onsoc LIBRARY_OUTPUT_DIRECTORY ${private_directory})

# The same without the front end, for the programs that have no Clang in them.
add_library(onsoc-llvm-plugin MODULE LlvmPlugin.cpp)
target_link_libraries(onsoc-llvm-plugin PRIVATE onsoc-llvm-pass)
target_link_options(onsoc-llvm-plugin PRIVATE LINKER:--gc-sections)
set_target_properties(onsoc-llvm-plugin PROPERTIES
  PREFIX "" OUTPUT_NAME onsoc-llvm LIBRARY_OUTPUT_DIRECTORY ${private_directory})

# Static, since loading libLLVM twice would slow down every compilation.
add_executable(onsoc-cc
  CommandLine.cpp
  LinkedFile.cpp
  Linker.cpp
  Main.cpp
  PluginFlags.cpp
  Process.cpp
  Requirements.cpp
  Toolchain.cpp)
target_compile_definitions(onsoc-cc PRIVATE
  ONSOC_CLANG="${ONSOC_CLANG}" ONSOC_CLANG_RESOURCES="${clang_resources}")
target_link_libraries(onsoc-cc PRIVATE onsoc-policy-file LLVMDemangle LLVMObject LLVMSupport)
target_link_options(onsoc-cc PRIVATE
  LINKER:--gc-sections LINKER:--as-needed -static-libstdc++ -static-libgcc)
add_dependencies(onsoc-cc onsoc-plugin onsoc-llvm-plugin onsoc-verify)

configure_file(inputs.h ${private_directory}/inputs.h COPYONLY)
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK onsoc-cc ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/onsoc-c++ SYMBOLIC)
file(CREATE_LINK ../../bin/onsoc-cc ${private_directory}/onsoc-ld SYMBOLIC)
