if(TARGET suite_cli)
  pairrank_add_tests(app cli pairrank_app)
endif()
