# The compiled part of the Python package. pip builds it; the C++ build, which visits every folder here, does not.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  return()
endif()

cmake_minimum_required(VERSION 3.21)
project(pairrank_python LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)
find_package(nlohmann_json QUIET)
if(NOT nlohmann_json_FOUND)
  message(FATAL_ERROR "pairrank's Python package needs nlohmann-json (Debian: apt-get install nlohmann-json3-dev)")
endif()
add_subdirectory(../.. library EXCLUDE_FROM_ALL)
set(CMAKE_UNITY_BUILD ON)
add_subdirectory(../app app)
file(GLOB calls CONFIGURE_DEPENDS ../app/calls/*.cpp)
pairrank_add_app_part(calls 2 ${calls})
set(CMAKE_UNITY_BUILD OFF) # nanobind's own sources are not written to be joined

# The application's objects come first, since the linker keeps the first copy of a function that both have compiled.
get_target_property(application pairrank_app INTERFACE_SOURCES)
file(GLOB binding CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${application} ${binding})
pairrank_set_flags(_core 1)
target_compile_options(_core PRIVATE -Wno-shadow) # Python.h declares global names as common as `digit`
target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(_core PRIVATE pairrank_app_settings)
set_target_properties(_core PROPERTIES UNITY_BUILD ON)

install(TARGETS _core LIBRARY DESTINATION pairrank)
install(FILES ../../LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
