add_dependencies(test_faults unspill)
