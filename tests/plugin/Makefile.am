TESTS += tests/plugin/ctf2.bats tests/plugin/filter.bats
