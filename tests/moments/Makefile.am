check_PROGRAMS += tests/moments/residence.test tests/moments/threads.test
tests_moments_residence_test_SOURCES = tests/moments/residence.c tests/heap/script.c tests/heap/script.h
tests_moments_threads_test_SOURCES = tests/moments/threads.c
TESTS += \
	tests/moments/report.bats \
	tests/moments/residence.test \
	tests/moments/threads.test \
	tests/moments/top.bats
