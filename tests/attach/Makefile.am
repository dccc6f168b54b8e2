tests_attach_injection_test_SOURCES = tests/attach/injection.c
tests_attach_injection_test_LDADD = analyzer/libattach.la $(LDADD)
# Without sanitizers: it is what gets attached to.
tests_attach_busy_SOURCES = tests/programs/attach/busy.c
tests_attach_busy_CPPFLAGS =
tests_attach_busy_CFLAGS = -pthread
tests_attach_busy_LDADD =

check_PROGRAMS += tests/attach/busy tests/attach/injection.test
TESTS += tests/attach/calls.bats tests/attach/harmless.bats tests/attach/injection.test
EXTRA_DIST += tests/attach/helpers.bash
