pairrank_add_tests(labelrank 1)
