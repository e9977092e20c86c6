pairrank_add_tests(core 1)
