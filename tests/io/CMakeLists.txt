pairrank_add_tests(io files)
pairrank_add_subdirectories()
