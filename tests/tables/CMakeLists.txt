pairrank_add_tests(tables files)
