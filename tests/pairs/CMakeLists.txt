pairrank_add_tests(pairs)
