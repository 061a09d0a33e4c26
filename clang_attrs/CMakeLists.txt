find_path(ONSOC_CLANG_HEADERS clang/AST/Decl.h HINTS ${LLVM_INCLUDE_DIRS} REQUIRED)

add_library(onsoc-clang-attrs OBJECT
  Action.cpp
  Annotation.cpp
  Attributes.cpp
  Constants.cpp
  Entries.cpp
  LowerAnnotations.cpp
  OnChip.cpp
  Overruns.cpp
  Placement.cpp
  Prototype.cpp
  PublicMembers.cpp
  SecretFields.cpp
  SymbolTable.cpp)
set_target_properties(onsoc-clang-attrs PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(onsoc-clang-attrs SYSTEM PRIVATE ${ONSOC_CLANG_HEADERS})
target_link_libraries(onsoc-clang-attrs PUBLIC onsoc-options)

configure_file(include/onsoc.h ${ONSOC_INCLUDE_DIR}/onsoc.h COPYONLY)
