add_subdirectory(generator)

set(headers)
foreach(name aes.h aes_backend.h aes_key.h aes_table.h gcm_piece.h)
  configure_file(include/onsoc/${name} ${ONSOC_INCLUDE_DIR}/onsoc/${name} COPYONLY)
  list(APPEND headers ${ONSOC_INCLUDE_DIR}/onsoc/${name})
endforeach()

# Reads backends_ARCH from the table.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/onsoc/aes_table.h)
file(READ include/onsoc/aes_table.h table)
foreach(arch x86_64 aarch64 arm)
  string(REGEX MATCH "BACKENDS_${arch}\\([^#]*" rows "${table}")
  string(REGEX MATCHALL " X\\([a-z0-9_]+" backends_${arch} "${rows}")
  list(TRANSFORM backends_${arch} REPLACE " X\\(" "")
  list(JOIN backends_${arch} " " names_${arch})
endforeach()

function(onsoc_aes_generate output backend)
  add_custom_command(OUTPUT ${output}
    COMMAND onsoc-aes-gen --backend=${backend} ${ARGN} -o ${output}
    DEPENDS onsoc-aes-gen VERBATIM)
endfunction()

# A kernel module compiles these itself, with its kernel's flags. The kernel's crypto API has one
# IV in a request, and may scatter a message, so the routines that take several or all are left out.
set(kernel_directory ${PROJECT_BINARY_DIR}/share/onsoc/aes)
file(CONFIGURE OUTPUT ${kernel_directory}/backends.mk @ONLY CONTENT [[
onsoc_aes-$(CONFIG_X86_64) := @names_x86_64@
onsoc_aes-$(CONFIG_ARM64) := @names_aarch64@
onsoc_aes-$(CONFIG_ARM) := @names_arm@
]])
set(kernel_ir)
foreach(backend IN LISTS backends_x86_64 backends_aarch64 backends_arm)
  onsoc_aes_generate(${kernel_directory}/kernel-${backend}.ll ${backend}
                     --master=either --irqs-off
                     --without=xts_encrypt_sectors,xts_decrypt_sectors,gcm_encrypt,gcm_decrypt)
  list(APPEND kernel_ir ${kernel_directory}/kernel-${backend}.ll)
endforeach()
add_custom_target(onsoc-aes-kernel-ir ALL DEPENDS ${kernel_ir})

set(toolchain onsoc-cc onsoc-plugin onsoc-verify)
find_program(ONSOC_LLVM_AR llvm-ar REQUIRED HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)

# Builds libonsoc_aes.a with onsoc-cc and the flags that follow: in lib/ for this machine, and
# otherwise in Debian's folder for the target.
function(onsoc_aes_library arch multiarch)
  set(folder lib)
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^${arch}")
    set(folder lib/${multiarch})
  endif()
  set_property(GLOBAL APPEND PROPERTY ONSOC_AES_LIBRARY_FOLDERS ${folder})
  set(directory ${PROJECT_BINARY_DIR}/${folder})
  set(work ${CMAKE_CURRENT_BINARY_DIR}/${arch})
  file(MAKE_DIRECTORY ${work} ${directory})
  set(compile onsoc-cc ${ARGN} -O2 -fPIC -c)
  set(objects)

  foreach(backend IN LISTS backends_${arch})
    onsoc_aes_generate(${work}/${backend}.ll ${backend})
    add_custom_command(OUTPUT ${work}/${backend}.o
      COMMAND ${compile} ${work}/${backend}.ll -o ${work}/${backend}.o
      DEPENDS ${work}/${backend}.ll ${toolchain} VERBATIM)
    list(APPEND objects ${work}/${backend}.o)
  endforeach()

  foreach(name aes backends cpu self_test)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/library/${name}.c)
    add_custom_command(OUTPUT ${work}/${name}.o
      COMMAND ${compile} -Wall -Wextra $<$<BOOL:${ONSOC_WERROR}>:-Werror>
              -I${PROJECT_SOURCE_DIR} -I${ONSOC_INCLUDE_DIR} ${source} -o ${work}/${name}.o
      DEPENDS ${source} library/backends.h ${headers} ${toolchain}
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects ${work}/${name}.o)
  endforeach()

  set(archive ${directory}/libonsoc_aes.a)
  add_custom_command(OUTPUT ${archive}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
    COMMAND ${ONSOC_LLVM_AR} rcsD ${archive} ${objects}
    DEPENDS ${objects} VERBATIM)
  add_custom_target(onsoc-aes-${arch} ALL DEPENDS ${archive})
endfunction()

onsoc_aes_library(x86_64 x86_64-linux-gnu --target=x86_64-linux-gnu)
onsoc_aes_library(aarch64 aarch64-linux-gnu --target=aarch64-linux-gnu)
onsoc_aes_library(arm arm-linux-gnueabihf --target=armv7a-linux-gnueabihf -mfpu=neon)
