pairrank_add_tests(pairs 2)
