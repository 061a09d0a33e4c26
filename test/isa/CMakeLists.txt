# Runner.cpp is not here: the tests build it for each target.
add_executable(onsoc-isa-check
  Check.cpp
  Execution.cpp
  Explorer.cpp
  Interpreter.cpp
  Processor.cpp
  SecondOpinion.cpp
  Subject.cpp
)
target_link_libraries(onsoc-isa-check PRIVATE
  onsoc-isa LLVMX86Desc LLVMX86Disassembler LLVMX86Info)
set_target_properties(onsoc-isa-check PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
