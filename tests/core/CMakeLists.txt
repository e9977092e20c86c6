pairrank_add_tests(core learning)
