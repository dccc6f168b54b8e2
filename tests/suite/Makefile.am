EXTRA_DIST += tests/suite/helpers.bash
TESTS += tests/suite/frameworks.bats tests/suite/gate.bats tests/suite/leaks.bats
