pairrank_add_program(pairrank_coverage main.cpp)
if(PAIRRANK_BUILD_TESTS)
  add_test(NAME "example: coverage" COMMAND pairrank_coverage 1)
endif()
