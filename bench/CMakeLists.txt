pairrank_find_optional(benchmark "the benchmarks" libbenchmark-dev)
if(NOT benchmark_FOUND)
  return()
endif()

# Makes the program bench_NAME from this folder's *.cpp. Further arguments go to pairrank_add_program.
function(pairrank_add_benchmark name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  pairrank_add_program(bench_${name} ${sources} ${ARGN})
  target_include_directories(bench_${name} PRIVATE ${PROJECT_SOURCE_DIR}/bench)
  target_link_libraries(bench_${name} PRIVATE benchmark::benchmark_main)
endfunction()

pairrank_add_subdirectories()
