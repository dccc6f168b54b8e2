tests_attach_injection_test_SOURCES = tests/attach/injection.c
tests_attach_injection_test_LDADD = analyzer/libattach.la $(LDADD)
# Without sanitizers: it is what gets attached to.
# Not in tests/programs, which is distributed whole, and would then take its object file along.
tests_attach_busy_SOURCES = tests/attach/busy.c
tests_attach_busy_CPPFLAGS =
tests_attach_busy_CFLAGS = -pthread
tests_attach_busy_LDADD =

check_PROGRAMS += tests/attach/busy tests/attach/injection.test
TESTS += tests/attach/calls.bats tests/attach/harmless.bats tests/attach/injection.test
EXTRA_DIST += tests/attach/helpers.bash
