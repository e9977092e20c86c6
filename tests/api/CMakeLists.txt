add_library(pairrank_api_options INTERFACE)
# Once the files are joined, one's constants would count as shadowed by another's variables.
target_compile_options(pairrank_api_options INTERFACE -Wno-shadow)
if(nlohmann_json_FOUND)
  target_link_libraries(pairrank_api_options INTERFACE nlohmann_json::nlohmann_json)
  target_compile_definitions(pairrank_api_options INTERFACE PAIRRANK_WITH_JSON)
endif()

pairrank_add_suite(api 0)
pairrank_add_tests(api api pairrank_api_options)
set_source_files_properties(umbrella_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
