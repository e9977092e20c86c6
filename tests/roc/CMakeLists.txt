pairrank_add_tests(roc 2)
