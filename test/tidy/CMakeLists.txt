add_dependencies(test_tidy unspill unspill-tidy)
