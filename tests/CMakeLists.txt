pairrank_find_optional(Catch2 "the tests" catch2)
if(NOT Catch2_FOUND)
  return()
endif()
include(${Catch2_DIR}/Catch.cmake)

add_library(pairrank_test_main STATIC support/main.cpp)
target_include_directories(pairrank_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(pairrank_test_main PUBLIC Catch2::Catch2)
target_compile_options(pairrank_test_main PRIVATE -O0)

# A suite in one unit takes up to 5 GB to compile, so Ninja starts one more for each 8 GB of memory.
cmake_host_system_information(RESULT mebibytes QUERY TOTAL_PHYSICAL_MEMORY)
math(EXPR suites_at_once "1 + ${mebibytes} / 8192")
set_property(GLOBAL APPEND PROPERTY JOB_POOLS pairrank_suites=${suites_at_once})

# Makes the program suite_NAME, optimised at `level`, which CTest runs. It holds the tests of several folders, so that the
# code they share is compiled once.
function(pairrank_add_suite name level)
  pairrank_add_program(suite_${name} LEVEL ${level})
  set_target_properties(suite_${name} PROPERTIES PAIRRANK_LEVEL ${level})
  if(CMAKE_UNITY_BUILD)
    set_target_properties(suite_${name} PROPERTIES JOB_POOL_COMPILE pairrank_suites)
  endif()
  catch_discover_tests(suite_${name} TEST_PREFIX "${name}:" PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")
endfunction()

# Adds this folder's *_test.cpp to a suite. On request they also make the program test_NAME, which is quicker to build
# after an edit. Further arguments are libraries to link.
function(pairrank_add_tests name suite)
  get_target_property(level suite_${suite} PAIRRANK_LEVEL)
  pairrank_add_program(test_${name} EXCLUDE_FROM_ALL LEVEL ${level})
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  foreach(target suite_${suite} test_${name})
    target_sources(${target} PRIVATE ${sources})
    target_link_libraries(${target} PRIVATE pairrank_test_main ${ARGN})
  endforeach()
endfunction()

# These take longest to compile, so they start first. What loops over pairs is tested at level 2, as users build it.
pairrank_add_suite(engine 2)
pairrank_add_suite(learning 1)
pairrank_add_suite(files 0)
if(TARGET pairrank_cli)
  pairrank_add_suite(cli 0)
endif()
pairrank_add_subdirectories()
