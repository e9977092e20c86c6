if(nlohmann_json_FOUND)
  pairrank_add_tests(models 0 nlohmann_json::nlohmann_json)
endif()
