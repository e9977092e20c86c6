# A user's project. ROUTE says how it gets pairrank, FROM where, and LINKED which of its targets it links.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)
enable_testing()

if(ROUTE STREQUAL "find_package")
  find_package(pairrank 0.1 REQUIRED PATHS ${FROM} NO_DEFAULT_PATH)
elseif(ROUTE STREQUAL "add_subdirectory")
  add_subdirectory(${FROM} pairrank)
else()
  include(FetchContent)
  FetchContent_Declare(pairrank GIT_REPOSITORY ${FROM} GIT_TAG main)
  FetchContent_MakeAvailable(pairrank)
endif()

add_executable(main_job main_job.cpp)
target_link_libraries(main_job PRIVATE pairrank::${LINKED})
