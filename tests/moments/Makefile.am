check_PROGRAMS += tests/moments/residence.test
tests_moments_residence_test_SOURCES = tests/moments/residence.c tests/heap/script.c tests/heap/script.h
TESTS += \
	tests/moments/report.bats \
	tests/moments/residence.test \
	tests/moments/top.bats
