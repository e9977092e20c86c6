pairrank_add_tests(io)
pairrank_add_subdirectories()
