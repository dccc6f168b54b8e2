bin_PROGRAMS += bin/ustack
bin_ustack_LDADD = analyzer/libtop.la analyzer/librecord.la analyzer/libanalyzer.la
bin_ustack_SOURCES = \
	analyzer/cli/baseline.c \
	analyzer/cli/bundle.c \
	analyzer/cli/bundle.h \
	analyzer/cli/check.c \
	analyzer/cli/command.c \
	analyzer/cli/command.h \
	analyzer/cli/diff.c \
	analyzer/cli/field_text.c \
	analyzer/cli/field_text.h \
	analyzer/cli/heap_tuning.c \
	analyzer/cli/heap_tuning.h \
	analyzer/cli/input.c \
	analyzer/cli/input.h \
	analyzer/cli/main.c \
	analyzer/cli/options.c \
	analyzer/cli/options.h \
	analyzer/cli/presentation.c \
	analyzer/cli/presentation.h \
	analyzer/cli/print.c \
	analyzer/cli/report.c \
	analyzer/cli/request.c \
	analyzer/cli/request.h \
	analyzer/cli/sequence_limit.c \
	analyzer/cli/untimed_packets.c
