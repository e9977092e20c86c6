# How the project's own code is compiled. None of it reaches a consumer of pairrank::pairrank.
include_guard()

# `level` is the optimisation of a release.
function(pairrank_set_flags target level)
  target_link_libraries(${target} PRIVATE pairrank::pairrank)
  target_compile_options(${target} PRIVATE -pthread -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wshadow
                         $<$<CONFIG:Release>:-O${level}> $<$<BOOL:${PAIRRANK_WARNINGS_AS_ERRORS}>:-Werror>)
  # GCC spends a tenth of its time collecting garbage, unless it may first use a gigabyte.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)
  if(level EQUAL 1)
    # At this level GCC cannot follow Eigen 5's inner product, and warns falsely.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
endfunction()
