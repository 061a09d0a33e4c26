# libonsoc_onchip.a for each target. It handles no secret, so stock Clang builds it.

configure_file(include/onsoc/onchip.h ${ONSOC_INCLUDE_DIR}/onsoc/onchip.h COPYONLY)
find_program(ONSOC_CLANG clang REQUIRED HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
find_program(ONSOC_LLVM_AR llvm-ar REQUIRED HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
add_custom_target(onsoc-onchip ALL)

# It goes in lib/ for this machine, and otherwise in Debian's folder for the target.
function(onsoc_onchip_library arch multiarch triple)
  set(folder lib)
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^${arch}")
    set(folder lib/${multiarch})
  endif()
  set_property(GLOBAL APPEND PROPERTY ONSOC_ONCHIP_LIBRARY_FOLDERS ${folder})
  set(here ${CMAKE_CURRENT_SOURCE_DIR})
  set(work ${CMAKE_CURRENT_BINARY_DIR}/${arch})
  set(archive ${PROJECT_BINARY_DIR}/${folder}/libonsoc_onchip.a)
  file(MAKE_DIRECTORY ${work} ${PROJECT_BINARY_DIR}/${folder})
  add_custom_command(OUTPUT ${archive}
    COMMAND ${ONSOC_CLANG} --target=${triple} -O2 -fPIC -Wall -Wextra
            $<$<BOOL:${ONSOC_WERROR}>:-Werror> -I${here}/include
            -I${PROJECT_SOURCE_DIR}/kernel_glue/include -c ${here}/sources.c ${here}/stacks.c
    COMMAND ${ONSOC_LLVM_AR} rcsD ${archive} sources.o stacks.o
    DEPENDS sources.c sources.h stacks.c include/onsoc/onchip.h
            ${PROJECT_SOURCE_DIR}/kernel_glue/include/onsoc/ioctl.h
    WORKING_DIRECTORY ${work} COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(onsoc-onchip-${arch} DEPENDS ${archive})
  add_dependencies(onsoc-onchip onsoc-onchip-${arch})
endfunction()

onsoc_onchip_library(x86_64 x86_64-linux-gnu x86_64-linux-gnu)
onsoc_onchip_library(aarch64 aarch64-linux-gnu aarch64-linux-gnu)
onsoc_onchip_library(arm arm-linux-gnueabihf armv7a-linux-gnueabihf)
onsoc_onchip_library(riscv64 riscv64-linux-gnu riscv64-linux-gnu)
