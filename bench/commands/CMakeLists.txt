if(TARGET pairrank_app)
  pairrank_add_program(bench_library library_calls.cpp)
  target_link_libraries(bench_library PRIVATE pairrank_app)
endif()
