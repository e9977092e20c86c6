pairrank_add_tests(roc engine)
