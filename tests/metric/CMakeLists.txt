pairrank_add_tests(metric)
