# Each short example is a program example_NAME, and a test that it runs to the end.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  pairrank_add_program(example_${name} ${source})
  if(PAIRRANK_BUILD_TESTS)
    add_test(NAME "example: ${name}" COMMAND example_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endforeach()

pairrank_add_subdirectories()
