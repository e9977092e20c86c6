# The compiled part of the Python package. pip builds it; the C++ build, which visits every folder here, does not.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  return()
endif()

cmake_minimum_required(VERSION 3.21)
project(pairrank_python LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)
find_package(nlohmann_json QUIET)
if(NOT nlohmann_json_FOUND)
  message(FATAL_ERROR "pairrank's Python package needs nlohmann-json (Debian: apt-get install nlohmann-json3-dev)")
endif()
add_subdirectory(../.. library EXCLUDE_FROM_ALL)

# The two sources of engine/ hold the library's loops. Those of binding/ only convert, so they are compiled together,
# with less optimisation.
file(GLOB engine CONFIGURE_DEPENDS engine/*.cpp)
file(GLOB binding CONFIGURE_DEPENDS binding/*.cpp)
add_library(engine OBJECT ${engine})
set_target_properties(engine PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_compile_options(engine PRIVATE $<$<CONFIG:Release>:-O2> -ffunction-sections -Wshadow)

# The engine comes first, since the linker keeps the first copy of a function that both have compiled.
nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS $<TARGET_OBJECTS:engine> ${binding})
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# It has no -Wshadow, since Python.h declares global names as common as `digit`.
target_compile_options(_core PRIVATE $<$<CONFIG:Release>:-O1> $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

foreach(target engine _core)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE pairrank::pairrank nlohmann_json::nlohmann_json)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion
                         $<$<BOOL:${PAIRRANK_WARNINGS_AS_ERRORS}>:-Werror>
                         $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)
endforeach()

install(TARGETS _core LIBRARY DESTINATION pairrank)
install(FILES ../../LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
