# Defines the target Capstone::Capstone: a static Capstone with the decoders of
# ONSOC_CAPSTONE_DECODERS.
#
# Distributions ship a Capstone too old to decode VAES, so this builds a pinned
# release from its source package, which pip fetches. The package and the
# library are kept in the user's cache, for every build directory to share.

include_guard(GLOBAL)

set(ONSOC_CAPSTONE_VERSION 6.0.0a11)
set(ONSOC_CAPSTONE_SHA256
    c0518d24a54e3b5388a6664e235cf2d302c1605ab3f5518bca5b3004f5fc6573)
set(ONSOC_CAPSTONE_DECODERS AARCH64 ARM RISCV X86)

if(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(user_cache $ENV{XDG_CACHE_HOME})
else()
  set(user_cache $ENV{HOME}/.cache)
endif()
set(ONSOC_CAPSTONE_DIR ${user_cache}/onsoc/capstone-${ONSOC_CAPSTONE_VERSION}
    CACHE PATH "Where Capstone is downloaded and built")

# Runs a command, and shows its output only if it fails.
function(onsoc_capstone_run purpose)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "Could not ${purpose} Capstone (${status}):\n${output}")
  endif()
endfunction()

function(onsoc_capstone_download package)
  if(NOT EXISTS ${package})
    message(STATUS "Downloading Capstone ${ONSOC_CAPSTONE_VERSION}")
    find_program(ONSOC_PYTHON python3 REQUIRED)
    # pip runs the package's setup script, so it must check the hash first.
    file(WRITE ${ONSOC_CAPSTONE_DIR}/requirements.txt
         "capstone==${ONSOC_CAPSTONE_VERSION} "
         "--hash=sha256:${ONSOC_CAPSTONE_SHA256}\n")
    onsoc_capstone_run(download
      ${ONSOC_PYTHON} -m pip download --no-deps --no-binary capstone
      --require-hashes --requirement ${ONSOC_CAPSTONE_DIR}/requirements.txt
      --dest ${ONSOC_CAPSTONE_DIR})
  endif()
  file(SHA256 ${package} actual)
  if(NOT actual STREQUAL ONSOC_CAPSTONE_SHA256)
    message(FATAL_ERROR "${package} has SHA-256 ${actual}, not "
            "${ONSOC_CAPSTONE_SHA256}. Delete it to download it again.")
  endif()
endfunction()

function(onsoc_capstone_build package library)
  message(STATUS "Building Capstone in ${ONSOC_CAPSTONE_DIR}")
  set(work ${ONSOC_CAPSTONE_DIR}/work)
  set(source ${work}/capstone-${ONSOC_CAPSTONE_VERSION}/src)
  file(REMOVE_RECURSE ${work})
  file(ARCHIVE_EXTRACT INPUT ${package} DESTINATION ${work})

  # Its CMakeLists.txt names a fuzzer whose sources the package leaves out.
  foreach(missing onefile.c fuzz_disasm.c platform.c)
    file(WRITE ${source}/suite/fuzz/${missing} "")
  endforeach()

  list(TRANSFORM ONSOC_CAPSTONE_DECODERS REPLACE ".+" "-DCAPSTONE_\\0_SUPPORT=ON"
       OUTPUT_VARIABLE decoders)
  onsoc_capstone_run(configure
    ${CMAKE_COMMAND} -S ${source} -B ${work}/build -G ${CMAKE_GENERATOR}
    -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
    -DCMAKE_BUILD_TYPE=Release "-DCMAKE_C_FLAGS_RELEASE=-O2 -DNDEBUG -w"
    -DCAPSTONE_ARCHITECTURE_DEFAULT=OFF ${decoders}
    -DCAPSTONE_BUILD_LEGACY_TESTS=OFF -DCAPSTONE_BUILD_CSTOOL=OFF
    -DCAPSTONE_INSTALL=OFF)
  onsoc_capstone_run(build
    ${CMAKE_COMMAND} --build ${work}/build --target capstone_static)

  # The library goes last: that it exists says that the rest is complete.
  file(COPY ${source}/include DESTINATION ${ONSOC_CAPSTONE_DIR})
  file(RENAME ${work}/build/libcapstone.a ${library})
  file(REMOVE_RECURSE ${work})
endfunction()

function(onsoc_capstone_import)
  set(package ${ONSOC_CAPSTONE_DIR}/capstone-${ONSOC_CAPSTONE_VERSION}.tar.gz)
  list(JOIN ONSOC_CAPSTONE_DECODERS - decoders)
  set(library ${ONSOC_CAPSTONE_DIR}/libcapstone-${decoders}.a)
  file(LOCK ${ONSOC_CAPSTONE_DIR} DIRECTORY GUARD FUNCTION)
  onsoc_capstone_download(${package})
  if(NOT EXISTS ${library})
    onsoc_capstone_build(${package} ${library})
  endif()

  # What is linked in must be credited where the program is installed.
  set(licence capstone-${ONSOC_CAPSTONE_VERSION}/LICENSE.TXT)
  file(ARCHIVE_EXTRACT INPUT ${package} PATTERNS ${licence}
       DESTINATION ${CMAKE_CURRENT_BINARY_DIR})

  add_library(Capstone::Capstone STATIC IMPORTED GLOBAL)
  set_target_properties(Capstone::Capstone PROPERTIES
    IMPORTED_LOCATION ${library}
    LICENCE_FILE ${CMAKE_CURRENT_BINARY_DIR}/${licence}
    INTERFACE_INCLUDE_DIRECTORIES ${ONSOC_CAPSTONE_DIR}/include)
endfunction()

onsoc_capstone_import()
