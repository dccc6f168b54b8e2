# One non-recursive Makefile. Each folder adds to these variables in a fragment of its own.
ACLOCAL_AMFLAGS = -I .autotools
AM_CPPFLAGS = -I$(top_srcdir) -I$(top_srcdir)/provider -D_GNU_SOURCE -include config.h
BASE_CFLAGS = -std=gnu11 -fvisibility=hidden $(WARNING_CFLAGS)
AM_CFLAGS = $(BASE_CFLAGS) $(SANITIZER_CFLAGS) $(GLIB_CFLAGS) $(BABELTRACE_CFLAGS) $(LIBDW_CFLAGS)

BUILT_SOURCES =
CLEANFILES =
LINT_CPPFLAGS =
PHONY =
EXTRA_DIST = README.md docs
EXTRA_PROGRAMS =
TESTS =
UNINSTALL_TARGETS =
# NAME.test is a GLib test program and NAME.bats a bats file. Both speak TAP.
TEST_EXTENSIONS = .test .bats
bin_PROGRAMS =
check_LTLIBRARIES =
check_PROGRAMS =
noinst_LTLIBRARIES =

include provider/Makefile.am
include docs/Makefile.am
include .packaging/Makefile.am

if ANALYZER
# All of the analyzer that the command, the plugin and the unit tests share.
noinst_LTLIBRARIES += analyzer/libanalyzer.la
analyzer_libanalyzer_la_SOURCES =
analyzer_libanalyzer_la_LIBADD = $(GLIB_LIBS) $(BABELTRACE_LIBS) $(LIBDW_LIBS) $(ZLIB_LIBS) -lm

include analyzer/base/Makefile.am
include analyzer/symbols/Makefile.am
include analyzer/trace/Makefile.am
include analyzer/ctf/Makefile.am
include analyzer/heap/Makefile.am
include analyzer/report/Makefile.am
include analyzer/format/Makefile.am
include analyzer/format/html/Makefile.am
include analyzer/compare/Makefile.am
include analyzer/cli/Makefile.am
include analyzer/attach/Makefile.am
include analyzer/record/Makefile.am
include analyzer/top/Makefile.am
include analyzer/census/Makefile.am
include analyzer/collector/Makefile.am
include plugins/Makefile.am
include tests/Makefile.am
endif

EXTRA_DIST += quickstart .ci .github .clang-format .clang-tidy

# What .ci/lint gives clang-tidy, beside the tree's own folders.
lint-flags:
	@echo -D_GNU_SOURCE -include config.h $(LINT_CPPFLAGS) $(LTTNG_UST_CFLAGS) \
		$(patsubst -I%,-isystem%,$(GLIB_CFLAGS) $(BABELTRACE_CFLAGS) $(LIBDW_CFLAGS))
lint: all
	cd $(top_srcdir) && USTACK_BUILD='$(abs_top_builddir)' .ci/lint $(FILES)

.PHONY: lint lint-flags $(PHONY)
