pairrank_add_tests(treerank learning)
