pairrank_find_optional(Catch2 "the tests" catch2)
if(NOT Catch2_FOUND)
  return()
endif()
include(${Catch2_DIR}/Catch.cmake)

add_library(pairrank_test_main STATIC support/main.cpp)
target_include_directories(pairrank_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(pairrank_test_main PUBLIC Catch2::Catch2)
target_compile_options(pairrank_test_main PRIVATE -O0)

# Makes the program test_NAME from this folder's *_test.cpp, optimised at `level` and linked with any further arguments.
# What loops over pairs is tested at 2, as users build it.
function(pairrank_add_tests name level)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  pairrank_add_program(test_${name} ${sources} LEVEL ${level})
  target_link_libraries(test_${name} PRIVATE pairrank_test_main ${ARGN})
  catch_discover_tests(test_${name} TEST_PREFIX "${name}:" PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")
endfunction()

pairrank_add_subdirectories()
