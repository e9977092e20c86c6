pairrank_add_tests(fairness learning)
