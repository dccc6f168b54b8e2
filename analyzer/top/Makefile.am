# Only the command has a screen, so the plugin does not depend on ncurses.
noinst_LTLIBRARIES += analyzer/libtop.la
analyzer_libtop_la_LIBADD = $(NCURSES_LIBS)
analyzer_libtop_la_CPPFLAGS = $(AM_CPPFLAGS) $(patsubst -I%,-isystem%,$(filter -I%,$(NCURSES_CFLAGS)))
analyzer_libtop_la_SOURCES = \
	analyzer/top/recorder.c \
	analyzer/top/recorder.h \
	analyzer/top/screen.c \
	analyzer/top/screen.h \
	analyzer/top/standings.c \
	analyzer/top/standings.h \
	analyzer/top/standings_text.c \
	analyzer/top/standings_text.h \
	analyzer/top/tracker.c \
	analyzer/top/tracker.h \
	analyzer/top/viewer.c \
	analyzer/top/viewer.h

bin_ustack_SOURCES += analyzer/cli/top.c
