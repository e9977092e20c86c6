pairrank_add_tests(backends 1)
