pairrank_add_tests(matcher 1)
