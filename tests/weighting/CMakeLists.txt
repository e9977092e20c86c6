pairrank_add_tests(weighting 1)
