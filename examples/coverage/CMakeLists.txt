pairrank_add_program(pairrank_coverage ${only_by_name} main.cpp)
if(PAIRRANK_BUILD_TESTS)
  add_test(NAME "example: coverage" COMMAND pairrank_coverage 1)
endif()
