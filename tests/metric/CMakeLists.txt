pairrank_add_tests(metric 1)
