# find_package(onsoc [COMPONENTS verifier compiler aes memory])
#
# Imports what this installation has of onsoc::verify, onsoc::cc, onsoc::c++, onsoc::headers,
# onsoc::aes and onsoc::memory, and defines onsoc_confine() and onsoc_add_verification().

if(CMAKE_VERSION VERSION_LESS 3.21)
  set(onsoc_FOUND FALSE)
  set(onsoc_NOT_FOUND_MESSAGE "onsoc needs CMake 3.21 or later.")
  return()
endif()
cmake_policy(VERSION 3.21...3.25)

function(_onsoc_import_program component name path)
  if(EXISTS "${path}")
    set(onsoc_${component}_FOUND TRUE PARENT_SCOPE)
    if(NOT TARGET onsoc::${name})
      add_executable(onsoc::${name} IMPORTED)
      set_target_properties(onsoc::${name} PROPERTIES IMPORTED_LOCATION "${path}")
    endif()
  endif()
endfunction()

function(_onsoc_import_library name prefix)
  # A cross compilation has a folder of its own.
  set(path "${prefix}/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libonsoc_${name}.a")
  if(NOT EXISTS "${path}")
    set(path "${prefix}/lib/libonsoc_${name}.a")
  endif()
  if(EXISTS "${path}")
    set(onsoc_${name}_FOUND TRUE PARENT_SCOPE)
    if(NOT TARGET onsoc::${name})
      add_library(onsoc::${name} STATIC IMPORTED)
      set_target_properties(onsoc::${name} PROPERTIES
        IMPORTED_LOCATION "${path}" INTERFACE_LINK_LIBRARIES onsoc::headers)
    endif()
  endif()
endfunction()

# The real path, since /lib may be a link to /usr/lib.
file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" onsoc_PREFIX)
get_filename_component(onsoc_PREFIX "${onsoc_PREFIX}/../../.." ABSOLUTE)

if(EXISTS "${onsoc_PREFIX}/lib/onsoc/include" AND NOT TARGET onsoc::headers)
  add_library(onsoc::headers INTERFACE IMPORTED)
  set_target_properties(onsoc::headers PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${onsoc_PREFIX}/include")
endif()
_onsoc_import_program(verifier verify "${onsoc_PREFIX}/bin/onsoc-verify")
_onsoc_import_program(compiler cc "${onsoc_PREFIX}/bin/onsoc-cc")
_onsoc_import_program(compiler c++ "${onsoc_PREFIX}/bin/onsoc-c++")
_onsoc_import_library(aes "${onsoc_PREFIX}")
_onsoc_import_library(memory "${onsoc_PREFIX}")
include("${CMAKE_CURRENT_LIST_DIR}/onsocFunctions.cmake")

foreach(_onsoc_component IN LISTS onsoc_FIND_COMPONENTS)
  if(onsoc_FIND_REQUIRED_${_onsoc_component} AND NOT onsoc_${_onsoc_component}_FOUND)
    set(onsoc_FOUND FALSE)
    set(onsoc_NOT_FOUND_MESSAGE "${onsoc_PREFIX} has no component '${_onsoc_component}'.")
  endif()
endforeach()
