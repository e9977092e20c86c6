# The application, as the target pairrank_app. The program and the Python package both link it.
if(NOT nlohmann_json_FOUND)
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/../../.cmake/flags.cmake)

add_library(pairrank_app_settings INTERFACE)
target_include_directories(pairrank_app_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(pairrank_app_settings INTERFACE pairrank::compiled nlohmann_json::nlohmann_json)
if(LibZip_FOUND)
  target_link_libraries(pairrank_app_settings INTERFACE LibZip::LibZip)
  target_compile_definitions(pairrank_app_settings INTERFACE PAIRRANK_WITH_ZIP)
endif()
if(MPI_FOUND)
  target_link_libraries(pairrank_app_settings INTERFACE MPI::MPI_CXX)
  target_compile_definitions(pairrank_app_settings INTERFACE PAIRRANK_WITH_MPI)
endif()

add_library(pairrank_app INTERFACE)
target_link_libraries(pairrank_app INTERFACE pairrank_app_settings)

# Adds the further arguments as sources, optimised at `level`. A unity build joins them in one unit.
function(pairrank_add_app_part name level)
  add_library(pairrank_app_${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  pairrank_set_flags(pairrank_app_${name} ${level})
  target_link_libraries(pairrank_app_${name} PRIVATE pairrank_app_settings)
  target_sources(pairrank_app INTERFACE $<TARGET_OBJECTS:pairrank_app_${name}>)
endfunction()

# Sources that instantiate the same templates share a part: the learners and their files, or the readers and the counts.
file(GLOB learning engine/learning.cpp engine/tables.cpp engine/ratios.cpp engine/stored_model.cpp)
file(GLOB measuring CONFIGURE_DEPENDS engine/*.cpp inputs/*.cpp checks/*.cpp)
list(REMOVE_ITEM measuring ${learning})
file(GLOB jobs CONFIGURE_DEPENDS *.cpp jobs/*.cpp render/*.cpp present/*.cpp)

# The optimised parts come first, since the linker keeps the first copy of a function that several have compiled.
target_sources(pairrank_app INTERFACE $<TARGET_OBJECTS:pairrank_compiled>)
pairrank_add_app_part(learning 2 ${learning})
pairrank_add_app_part(measuring 2 ${measuring})
pairrank_add_app_part(jobs 0 ${jobs})
