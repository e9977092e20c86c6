# A kernel is inlined under its user's flags, so these are the flags of a user who wants speed.
pairrank_add_benchmark(ustat ALONE FLAGS -O3 -march=native)
