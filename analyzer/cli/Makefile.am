bin_PROGRAMS += bin/ustack
bin_ustack_LDADD = analyzer/librecord.la analyzer/libanalyzer.la
bin_ustack_SOURCES = \
	analyzer/cli/command.c \
	analyzer/cli/command.h \
	analyzer/cli/field_text.c \
	analyzer/cli/field_text.h \
	analyzer/cli/input.c \
	analyzer/cli/input.h \
	analyzer/cli/print.c \
	analyzer/cli/main.c
