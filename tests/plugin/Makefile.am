TESTS += tests/plugin/filter.bats
