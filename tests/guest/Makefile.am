check_PROGRAMS += tests/guest/process_status.test
tests_guest_process_status_test_CPPFLAGS = $(AM_CPPFLAGS)
tests_guest_process_status_test_SOURCES = \
	analyzer/collector/process_status.c \
	provider/base/census_guide.c \
	provider/base/system.c \
	tests/guest/process_status.c
TESTS += \
	tests/guest/collector.bats \
	tests/guest/process_status.test \
	tests/guest/program.bats \
	tests/guest/rings.bats
EXTRA_DIST += tests/guest/ring_stress.c
