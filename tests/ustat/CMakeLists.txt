pairrank_add_tests(ustat 2)
