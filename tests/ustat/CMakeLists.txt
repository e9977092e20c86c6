pairrank_add_tests(ustat engine)
