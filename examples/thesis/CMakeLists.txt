# Every file but main.cpp is one experiment, named after the file with hyphens for underscores.
# Those that end in _images.cpp need zlib.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT ZLIB_FOUND)
  list(FILTER sources EXCLUDE REGEX "_images\\.cpp$")
endif()
pairrank_add_program(pairrank_thesis ${only_by_name} ${sources})
target_link_libraries(pairrank_thesis PRIVATE pairrank_drawing)
if(ZLIB_FOUND)
  target_link_libraries(pairrank_thesis PRIVATE ZLIB::ZLIB)
endif()

if(PAIRRANK_BUILD_TESTS)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    string(REPLACE "_" "-" name ${name})
    add_test(NAME "thesis: ${name}" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
             COMMAND pairrank_thesis ${name} --quick --figures ${CMAKE_CURRENT_BINARY_DIR}/figures)
    set_tests_properties("thesis: ${name}" PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()
