TESTS += tests/design/layers.bats
