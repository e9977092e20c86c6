pairrank_add_tests(backends learning)
