pairrank_add_tests(proc 1)
