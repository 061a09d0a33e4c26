# The functions of find_package(onsoc). docs/build-systems.md describes them.

# Stops unless the call names a target with code, and has no stray argument. Sets `type`.
macro(_onsoc_check_call target)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}: '${target}' is not a target.")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}: no value for ${arg_KEYWORDS_MISSING_VALUES}")
  endif()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT|UNKNOWN)_LIBRARY)$")
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}: '${target}' has no code of its own.")
  endif()
endmacro()

# CMake has one compiler for each language, so a launcher puts `program` in its place.
function(_onsoc_replace_compiler target language program)
  set(compiler "${CMAKE_${language}_COMPILER}")
  if(CMAKE_${language}_COMPILER_ARG1 MATCHES "^ *([^- ][^ ]*)") # As in CC="ccache gcc".
    set(compiler "${CMAKE_MATCH_1}")
  endif()
  get_target_property(path ${program} IMPORTED_LOCATION)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH lib_cmake)
  cmake_path(GET lib_cmake PARENT_PATH lib)
  get_property(launcher TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
  if(NOT launcher MATCHES "/replace-compiler;")
    set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER
                 "${lib}/onsoc/replace-compiler" "${compiler}" "${path}" ${launcher})
  endif()

  # gcc's target is built in, and it knows warnings that Clang does not.
  if(CMAKE_${language}_COMPILER_ID STREQUAL "GNU")
    execute_process(COMMAND "${compiler}" -dumpmachine COMMAND_ERROR_IS_FATAL ANY
                    OUTPUT_VARIABLE triple OUTPUT_STRIP_TRAILING_WHITESPACE)
    target_compile_options(${target} BEFORE PRIVATE
      "$<$<COMPILE_LANGUAGE:${language}>:--target=${triple};-Wno-unknown-warning-option>")
  endif()
endfunction()

# onsoc_confine(TARGET [ALLOW RULE...])
function(onsoc_confine target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" ALLOW)
  _onsoc_check_call(${target})
  if(NOT TARGET onsoc::cc)
    message(FATAL_ERROR "onsoc_confine: this installation of onsoc has no compiler.")
  endif()

  _onsoc_replace_compiler(${target} C onsoc::cc)
  _onsoc_replace_compiler(${target} CXX onsoc::c++)
  set(flags -fno-lto) # Code that is generated at link time would escape the plugin.
  foreach(rule IN LISTS arg_ALLOW)
    list(APPEND flags -fonsoc-allow=${rule})
  endforeach()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${flags}>")
  # For these two, CMake would add flags that only the project's compiler knows.
  set_target_properties(${target} PROPERTIES
    INTERPROCEDURAL_OPTIMIZATION OFF CXX_SCAN_FOR_MODULES OFF)

  # For editors, and for other targets that include this one's headers.
  get_target_property(headers onsoc::headers INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${headers}>")
endfunction()

# onsoc_add_verification(TARGET [NAME NAME] [ENTRIES ENTRY...] [POLICY FILE]
#                        [ALLOW RULE[:FUNCTION]...] [OPTIONS OPTION...])
function(onsoc_add_verification target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;POLICY" "ENTRIES;ALLOW;OPTIONS")
  _onsoc_check_call(${target})
  if(NOT DEFINED arg_NAME)
    set(arg_NAME onsoc-verify.${target})
  endif()

  list(TRANSFORM arg_ENTRIES PREPEND --entry=)
  list(TRANSFORM arg_ALLOW PREPEND --allow=)
  if(DEFINED arg_POLICY)
    cmake_path(ABSOLUTE_PATH arg_POLICY)
    list(APPEND arg_OPTIONS "--policy=${arg_POLICY}")
  endif()
  if(type STREQUAL "OBJECT_LIBRARY")
    set(files $<TARGET_OBJECTS:${target}>)
  else()
    set(files $<TARGET_FILE:${target}>)
  endif()

  add_test(NAME ${arg_NAME} COMMAND onsoc::verify ${arg_ENTRIES} ${arg_ALLOW} ${arg_OPTIONS} ${files}
           COMMAND_EXPAND_LISTS)
  set_tests_properties(${arg_NAME} PROPERTIES LABELS onsoc)
endfunction()
