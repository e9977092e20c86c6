if(NOT CLI11_FOUND OR NOT nlohmann_json_FOUND)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pairrank_add_program(pairrank_cli ${sources})
set_target_properties(pairrank_cli PROPERTIES OUTPUT_NAME pairrank)

# In a unity build each command is still a unit of its own, so that an edit to one compiles little. The sources that
# have a header serve the commands, and are compiled together.
set_target_properties(pairrank_cli PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(REPLACE_EXTENSION source .hpp OUTPUT_VARIABLE header)
  if(EXISTS ${header} OR source MATCHES "/main.cpp$")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP shared)
  endif()
endforeach()

target_link_libraries(pairrank_cli PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(pairrank_cli PRIVATE PAIRRANK_VERSION="${PROJECT_VERSION}")
if(LibZip_FOUND)
  target_link_libraries(pairrank_cli PRIVATE LibZip::LibZip)
  target_compile_definitions(pairrank_cli PRIVATE PAIRRANK_WITH_ZIP)
endif()
if(MPI_FOUND)
  target_link_libraries(pairrank_cli PRIVATE MPI::MPI_CXX)
  target_compile_definitions(pairrank_cli PRIVATE PAIRRANK_WITH_MPI)
endif()

if(PAIRRANK_INSTALL)
  # Optional, so that the headers can be installed without building anything.
  install(TARGETS pairrank_cli OPTIONAL)
endif()
