pairrank_add_benchmark(evaluate)

pairrank_find_optional(OpenBLAS "retrieval beside a matrix product" libopenblas-dev NO_MODULE)
if(OpenBLAS_FOUND)
  target_sources(bench_evaluate PRIVATE openblas/retrieval.cpp)
  target_include_directories(bench_evaluate SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(bench_evaluate PRIVATE ${OpenBLAS_LIBRARIES})
endif()
