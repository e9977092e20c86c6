pairrank_add_tests(metric learning)
