pairrank_add_tests(io 1)
pairrank_add_subdirectories()
