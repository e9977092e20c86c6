if(NOT CLI11_FOUND OR NOT nlohmann_json_FOUND)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pairrank_add_program(pairrank_cli ${sources})
set_target_properties(pairrank_cli PROPERTIES OUTPUT_NAME pairrank)
target_link_libraries(pairrank_cli PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(pairrank_cli PRIVATE PAIRRANK_VERSION="${PROJECT_VERSION}")
if(MPI_FOUND)
  target_link_libraries(pairrank_cli PRIVATE MPI::MPI_CXX)
  target_compile_definitions(pairrank_cli PRIVATE PAIRRANK_WITH_MPI)
endif()

if(PAIRRANK_INSTALL)
  # Optional, so that the headers can be installed without building anything.
  install(TARGETS pairrank_cli OPTIONAL)
endif()
