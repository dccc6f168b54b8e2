EXTRA_DIST += tests/leaks/leaks.bash tests/leaks/random_graphs.py
TESTS += \
	tests/leaks/census.bats \
	tests/leaks/outputs.bats
