TESTS += tests/guest/collector.bats tests/guest/program.bats tests/guest/rings.bats
EXTRA_DIST += tests/guest/ring_stress.c
