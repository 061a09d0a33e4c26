cmake_minimum_required(VERSION 3.25)
project(onsoc VERSION 0.1.0 LANGUAGES C CXX)

set(ONSOC_COMPONENTS "verifier;compiler;aes;kernel" CACHE STRING
    "What to build: verifier, compiler (needs the verifier), aes (needs both), kernel")
option(ONSOC_WERROR "Treat compiler warnings as errors" OFF)
option(BUILD_TESTING "Build the programs that only the tests need" ON)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_RELEASE "-O2") # Assertions stay on: they fail closed.

# The build tree has the layout of an installation, so that the tools find each
# other in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(ONSOC_LIBRARY_DIR ${PROJECT_BINARY_DIR}/lib)
set(ONSOC_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)

find_package(LLVM 22.1 CONFIG HINTS /usr/lib/llvm-22)
if(NOT LLVM_FOUND)
  message(FATAL_ERROR "onsoc needs the development files of LLVM 22.1. Install llvm-22-dev, "
                      "or set LLVM_DIR to the folder of its LLVMConfig.cmake.")
endif()
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

# What every C++ target of the toolchain is built with.
add_library(onsoc-options INTERFACE)
target_include_directories(onsoc-options INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(onsoc-options SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(onsoc-options INTERFACE
                           ONSOC_VERSION="${PROJECT_VERSION}")
target_compile_options(onsoc-options INTERFACE
  -Wall -Wextra -fno-exceptions -fvisibility=hidden
  $<$<BOOL:${ONSOC_WERROR}>:-Werror>)

set(folders_of_verifier verifier)
set(folders_of_compiler llvm_pass clang_attrs driver runtime/onchip)
set(folders_of_aes runtime/aes_onsoc)
set(folders_of_kernel kernel_glue)
set(needs_of_compiler verifier)
set(needs_of_aes compiler)
if(BUILD_TESTING)
  list(APPEND folders_of_verifier test/domain test/isa)
endif()

foreach(component IN LISTS ONSOC_COMPONENTS)
  if(NOT DEFINED folders_of_${component})
    message(FATAL_ERROR "ONSOC_COMPONENTS: there is no component '${component}'")
  endif()
  foreach(need IN LISTS needs_of_${component})
    if(NOT need IN_LIST ONSOC_COMPONENTS)
      message(FATAL_ERROR "ONSOC_COMPONENTS: '${component}' needs '${need}'")
    endif()
  endforeach()
  foreach(folder IN LISTS folders_of_${component})
    add_subdirectory(${folder})
  endforeach()
endforeach()
add_subdirectory(packaging)
