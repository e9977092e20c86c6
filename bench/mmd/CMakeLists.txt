pairrank_add_benchmark(mmd)
