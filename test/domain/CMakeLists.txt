# Without GoogleTest the toolchain still builds, and `./dev test domain` fails.
find_package(GTest)
if(GTest_FOUND)
  add_executable(onsoc-domain-tests
    ByteSetTest.cpp
    JoinTest.cpp
    LinearTest.cpp
    MemoryTest.cpp
    ValueTest.cpp
  )
  target_link_libraries(onsoc-domain-tests PRIVATE
    onsoc-verifier GTest::gtest_main)
  set_target_properties(onsoc-domain-tests PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
