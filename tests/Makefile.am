TAP_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/.autotools/tap-driver.sh
TEST_LOG_DRIVER = $(TAP_DRIVER)
BATS_LOG_DRIVER = $(TAP_DRIVER)
BATS_LOG_COMPILER = $(top_srcdir)/tests/run-bats
AM_TESTS_ENVIRONMENT = export USTACK_BUILD='$(abs_top_builddir)' USTACK_SOURCE='$(abs_top_srcdir)';
LDADD = analyzer/libanalyzer.la

EXTRA_DIST += tests/isolate tests/run-bats tests/common.bash tests/programs $(filter %.bats,$(TESTS))

include tests/bench/Makefile.am
include tests/cross/Makefile.am
include tests/docs/Makefile.am
include tests/design/Makefile.am
include tests/install/Makefile.am
include tests/provider/Makefile.am
include tests/unwind/Makefile.am
include tests/guest/Makefile.am
include tests/symbols/Makefile.am
include tests/trace/Makefile.am
include tests/heap/Makefile.am
include tests/moments/Makefile.am
include tests/leaks/Makefile.am
include tests/suite/Makefile.am
include tests/formats/Makefile.am
include tests/record/Makefile.am
include tests/attach/Makefile.am
include tests/plugin/Makefile.am
include tests/calls/Makefile.am

# The tests worth repeating in a build with --enable-sanitizers, which leaves the provider as it is.
ANALYZER_TESTS = $(filter-out tests/design/% tests/docs/% tests/install/% tests/provider/% \
	tests/guest/program.bats tests/guest/rings.bats,$(TESTS))
check-analyzer:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(ANALYZER_TESTS)'

# Those worth repeating with other versions of libdw and Babeltrace.
LIBRARY_TESTS = $(filter tests/plugin/% tests/symbols/% tests/trace/%,$(TESTS))
check-libraries:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(LIBRARY_TESTS)'
PHONY += check-analyzer check-libraries
