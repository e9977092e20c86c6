if(nlohmann_json_FOUND)
  pairrank_add_tests(models files nlohmann_json::nlohmann_json)
endif()
