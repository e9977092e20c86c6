pairrank_add_tests(learn learning)
