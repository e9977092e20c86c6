pairrank_add_tests(learn 1)
