pairrank_add_tests(synthetic 1)
