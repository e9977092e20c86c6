pairrank_add_tests(proc learning)
