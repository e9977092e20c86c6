pairrank_add_tests(fairness 1)
