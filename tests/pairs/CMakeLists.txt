pairrank_add_tests(pairs engine)

# Clang with Eigen 3 refuses this syntax, which tests/refusals checks.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64"
   AND NOT (CMAKE_CXX_COMPILER_ID MATCHES Clang AND Eigen3_VERSION VERSION_LESS 5))
  # Alone, so that it cannot borrow kernels that were compiled in the other syntax.
  pairrank_add_program(test_intel_syntax intel_syntax/assembly_test.cpp LEVEL 1 ALONE FLAGS -masm=intel)
  target_link_libraries(test_intel_syntax PRIVATE pairrank_test_main)
  catch_discover_tests(test_intel_syntax TEST_PREFIX "intel syntax:")
endif()
