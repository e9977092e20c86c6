option(PAIRRANK_TEST_EXAMPLES "Build all the examples and experiments, as tests; if off, each is built by name" ON)
if(NOT PAIRRANK_TEST_EXAMPLES)
  set(only_by_name EXCLUDE_FROM_ALL)
  set(PAIRRANK_BUILD_TESTS OFF) # in this folder and those below
endif()

# Each short example is a program example_NAME, and a test that it runs to the end.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  set(manner LEVEL 1)
  if(name MATCHES "^(all_pairs|measure_learn_measure)$")
    set(manner ALONE)
  endif()
  pairrank_add_program(example_${name} ${only_by_name} ${source} ${manner})
  if(PAIRRANK_BUILD_TESTS)
    add_test(NAME "example: ${name}" COMMAND example_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endforeach()

# The experiments show their tables and plots as the application does, but need none of its other packages.
add_library(pairrank_drawing STATIC EXCLUDE_FROM_ALL app/present/figures.cpp app/present/plain_text.cpp
                                                     app/present/svg.cpp app/present/table.cpp)
pairrank_set_flags(pairrank_drawing 0)
target_include_directories(pairrank_drawing PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

pairrank_add_subdirectories()
