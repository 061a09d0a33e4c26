find_program(ONSOC_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

# It links no library: Clang's and LLVM's symbols are those of the clang that loads it.
add_library(onsoc-plugin MODULE Plugin.cpp)
target_link_libraries(onsoc-plugin PRIVATE onsoc-clang-attrs onsoc-llvm-pass)
target_link_options(onsoc-plugin PRIVATE LINKER:--gc-sections)
set_target_properties(onsoc-plugin PROPERTIES
  PREFIX "" OUTPUT_NAME onsoc LIBRARY_OUTPUT_DIRECTORY ${ONSOC_LIBRARY_DIR}/onsoc)

# Static, since loading libLLVM twice would slow down every compilation.
add_executable(onsoc-cc CommandLine.cpp Main.cpp Process.cpp Requirements.cpp)
target_compile_definitions(onsoc-cc PRIVATE ONSOC_CLANG="${ONSOC_CLANG}")
target_link_libraries(onsoc-cc PRIVATE onsoc-options LLVMSupport)
target_link_options(onsoc-cc PRIVATE
  LINKER:--gc-sections LINKER:--as-needed -static-libstdc++ -static-libgcc)
add_dependencies(onsoc-cc onsoc-plugin onsoc-verify)
add_custom_command(TARGET onsoc-cc POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink onsoc-cc onsoc-c++
  WORKING_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
