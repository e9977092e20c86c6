# What the tests, benchmarks and examples share. None of it reaches a consumer of pairrank::pairrank.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(PAIRRANK_DATA_DIR ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Real data sets; tests skip without them")

# Finds an optional package, or says in one line what is left out and how to get it.
macro(pairrank_find_optional package left_out debian_package)
  find_package(${package} QUIET ${ARGN})
  if(NOT ${package}_FOUND)
    message(STATUS "pairrank: no ${package}, so leaving out ${left_out} (Debian: apt-get install ${debian_package})")
  endif()
endmacro()

set(MPI_CXX_SKIP_MPICXX ON)
pairrank_find_optional(MPI "the runs on MPI ranks" libopenmpi-dev COMPONENTS CXX)
pairrank_find_optional(nlohmann_json "model files and the pairrank program" nlohmann-json3-dev)
pairrank_find_optional(CLI11 "the pairrank program" libcli11-dev)
pairrank_find_optional(ZLIB "the experiments on MNIST and Fashion-MNIST" zlib1g-dev)
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
pairrank_find_optional(LibZip "reading .npz files" libzip-dev MODULE)

include(${CMAKE_CURRENT_LIST_DIR}/flags.cmake)
add_compile_definitions(PAIRRANK_DATA_DIR="${PAIRRANK_DATA_DIR}" PAIRRANK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_library(pairrank_instances STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/shared_instances.cpp)
pairrank_set_flags(pairrank_instances 2)
target_link_libraries(pairrank_instances PUBLIC pairrank::compiled)
pairrank_set_flags(pairrank_compiled 2)

# A precompiled header serves one level of optimisation only.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
foreach(level 0 1 2)
  add_library(pairrank_precompiled_${level} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
  pairrank_set_flags(pairrank_precompiled_${level} ${level})
  target_compile_definitions(pairrank_precompiled_${level} PRIVATE PAIRRANK_COMPILED)
  set_target_properties(pairrank_precompiled_${level} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  target_precompile_headers(pairrank_precompiled_${level} PRIVATE ${CMAKE_CURRENT_LIST_DIR}/shared_instances.hpp)
endforeach()

# pairrank_add_program(TARGET SOURCES... [LEVEL 0|1|2] [ALONE] [FLAGS flags...])
# A release is plain -O2, which is what the published timings promise. A lower LEVEL is for a program that would spend
# longer in the optimiser than it saves. ALONE builds it from the headers only, as a user would; FLAGS need that.
function(pairrank_add_program target)
  cmake_parse_arguments(given ALONE LEVEL FLAGS ${ARGN})
  if(NOT DEFINED given_LEVEL)
    set(given_LEVEL 2)
  endif()
  add_executable(${target} ${given_UNPARSED_ARGUMENTS})
  pairrank_set_flags(${target} ${given_LEVEL})
  target_compile_options(${target} PRIVATE ${given_FLAGS})
  if(NOT given_ALONE)
    target_precompile_headers(${target} REUSE_FROM pairrank_precompiled_${given_LEVEL})
    target_link_libraries(${target} PRIVATE pairrank_instances)
  endif()
endfunction()

function(pairrank_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH directory)
    add_subdirectory(${directory})
  endforeach()
endfunction()
