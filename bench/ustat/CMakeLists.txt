pairrank_add_benchmark(ustat)
# A kernel is inlined under its user's flags, so these are the flags of a user who wants speed.
target_compile_options(bench_ustat PRIVATE -O3 -march=native)
