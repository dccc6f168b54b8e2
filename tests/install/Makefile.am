TESTS += tests/install/install.bats
