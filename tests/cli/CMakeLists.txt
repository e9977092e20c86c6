if(NOT TARGET pairrank_cli)
  return()
endif()
pairrank_add_tests(cli nlohmann_json::nlohmann_json)
add_dependencies(test_cli pairrank_cli)
target_compile_definitions(test_cli PRIVATE PAIRRANK_PROGRAM="$<TARGET_FILE:pairrank_cli>")
# The work is done by the program under test.
target_compile_options(test_cli PRIVATE -O0)
