pairrank_find_optional(Catch2 "the tests" catch2)
if(NOT Catch2_FOUND)
  return()
endif()
include(${Catch2_DIR}/Catch.cmake)

add_library(pairrank_test_main STATIC support/main.cpp)
target_include_directories(pairrank_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(pairrank_test_main PUBLIC Catch2::Catch2)
target_compile_options(pairrank_test_main PRIVATE -O0)

# A suite is one program that holds the tests of several folders, so that the code they share is compiled once. What
# loops over pairs is optimised at level 2, as users build it.
set(level_of_engine 2)
set(level_of_learning 1)
set(level_of_files 1)
set(level_of_cli 0)
set(level_of_api 0)

# Adds this folder's *_test.cpp to the program suite_SUITE, which CTest runs. On request they also make the program
# test_NAME, which is quicker to build after an edit. Further arguments are libraries to link.
function(pairrank_add_tests name suite)
  if(NOT TARGET suite_${suite})
    pairrank_add_program(suite_${suite} LEVEL ${level_of_${suite}})
    catch_discover_tests(suite_${suite} TEST_PREFIX "${suite}:" PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")
  endif()
  pairrank_add_program(test_${name} EXCLUDE_FROM_ALL LEVEL ${level_of_${suite}})
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  foreach(target suite_${suite} test_${name})
    target_sources(${target} PRIVATE ${sources})
    target_link_libraries(${target} PRIVATE pairrank_test_main ${ARGN})
  endforeach()
endfunction()

pairrank_add_subdirectories()
