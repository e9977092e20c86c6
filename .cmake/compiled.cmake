# The optional target pairrank::compiled: the counting engine, compiled once for float and double. A program that links
# it in place of pairrank::pairrank compiles faster, and gets the same results.

option(PAIRRANK_BUILD_COMPILED "Build and install pairrank::compiled, whether or not a program links it" OFF)

add_library(pairrank_compiled STATIC ${CMAKE_CURRENT_LIST_DIR}/compiled.cpp)
add_library(pairrank::compiled ALIAS pairrank_compiled)
target_link_libraries(pairrank_compiled PUBLIC pairrank::pairrank)
target_compile_definitions(pairrank_compiled INTERFACE PAIRRANK_COMPILED)
set_target_properties(pairrank_compiled PROPERTIES EXPORT_NAME compiled POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)

# The engine is tuned for this level, and would crawl in a build that names no type.
target_compile_options(pairrank_compiled PRIVATE $<$<CONFIG:Release,>:-O2>)

if(NOT PAIRRANK_BUILD_COMPILED)
  set_target_properties(pairrank_compiled PROPERTIES EXCLUDE_FROM_ALL ON)
elseif(PAIRRANK_INSTALL)
  install(TARGETS pairrank_compiled EXPORT pairrank-targets)
endif()
