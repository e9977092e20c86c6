pairrank_add_tests(matcher learning)
