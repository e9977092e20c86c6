add_library(pairrank_api_options INTERFACE)
# Once the files are joined, one's constants would count as shadowed by another's variables.
target_compile_options(pairrank_api_options INTERFACE -Wno-shadow)
if(nlohmann_json_FOUND)
  target_link_libraries(pairrank_api_options INTERFACE nlohmann_json::nlohmann_json)
  target_compile_definitions(pairrank_api_options INTERFACE PAIRRANK_WITH_JSON)
endif()
if(MPI_FOUND)
  target_link_libraries(pairrank_api_options INTERFACE MPI::MPI_CXX)
  target_compile_definitions(pairrank_api_options INTERFACE PAIRRANK_WITH_MPI)
endif()
if(LibZip_FOUND)
  target_link_libraries(pairrank_api_options INTERFACE LibZip::LibZip)
  target_compile_definitions(pairrank_api_options INTERFACE PAIRRANK_WITH_ZIP)
endif()

pairrank_add_tests(api api pairrank_api_options)
# Two translation units, each of which includes everything, must link. More would only compile slowly.
set_source_files_properties(members_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
