pairrank_add_benchmark(roc)

pairrank_find_optional(OpenBLAS "the comparison with a matrix product" libopenblas-dev NO_MODULE)
if(OpenBLAS_FOUND)
  target_sources(bench_roc PRIVATE openblas/against_product.cpp)
  target_include_directories(bench_roc SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(bench_roc PRIVATE ${OpenBLAS_LIBRARIES})
endif()
