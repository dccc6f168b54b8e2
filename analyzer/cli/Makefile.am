bin_PROGRAMS += bin/ustack
bin_ustack_LDADD = analyzer/librecord.la analyzer/libanalyzer.la
bin_ustack_SOURCES = \
	analyzer/cli/command.c \
	analyzer/cli/command.h \
	analyzer/cli/input.c \
	analyzer/cli/input.h \
	analyzer/cli/main.c
