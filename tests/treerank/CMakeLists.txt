pairrank_add_tests(treerank 1)
