# Only the command records, so the plugin does not depend on liblttng-ctl.
noinst_LTLIBRARIES += analyzer/librecord.la
RECORD_CPPFLAGS = $(LTTNG_CTL_CFLAGS) -DUSTACK_BINDIR='"$(bindir)"' -DUSTACK_LIBDIR='"$(libdir)"'
LINT_CPPFLAGS += $(RECORD_CPPFLAGS)
analyzer_librecord_la_CPPFLAGS = $(AM_CPPFLAGS) $(RECORD_CPPFLAGS)
analyzer_librecord_la_LIBADD = analyzer/libattach.la $(LTTNG_CTL_LIBS)
analyzer_librecord_la_SOURCES = \
	analyzer/record/attachment.c \
	analyzer/record/attachment.h \
	analyzer/record/census_desk.c \
	analyzer/record/census_desk.h \
	analyzer/record/collector_link.c \
	analyzer/record/collector_link.h \
	analyzer/record/command_line.c \
	analyzer/record/command_line.h \
	analyzer/record/daemon.c \
	analyzer/record/daemon.h \
	analyzer/record/deadline.c \
	analyzer/record/deadline.h \
	analyzer/record/executable.c \
	analyzer/record/executable.h \
	analyzer/record/inherited_files.c \
	analyzer/record/inherited_files.h \
	analyzer/record/keeper.c \
	analyzer/record/keeper.h \
	analyzer/record/kept_file.c \
	analyzer/record/kept_file.h \
	analyzer/record/kept_modules.c \
	analyzer/record/kept_modules.h \
	analyzer/record/kept_perf_maps.c \
	analyzer/record/kept_perf_maps.h \
	analyzer/record/kernel_symbols.c \
	analyzer/record/kernel_symbols.h \
	analyzer/record/lttng_buffers.c \
	analyzer/record/lttng_buffers.h \
	analyzer/record/lttng_version.c \
	analyzer/record/lttng_version.h \
	analyzer/record/perf_support.c \
	analyzer/record/perf_support.h \
	analyzer/record/preload.c \
	analyzer/record/preload.h \
	analyzer/record/private_folder.c \
	analyzer/record/private_folder.h \
	analyzer/record/process_table.c \
	analyzer/record/process_table.h \
	analyzer/record/program.c \
	analyzer/record/program.h \
	analyzer/record/record_error.h \
	analyzer/record/recording.c \
	analyzer/record/recording.h \
	analyzer/record/recording_command.c \
	analyzer/record/recording_command.h \
	analyzer/record/recording_options.h \
	analyzer/record/recording_session.c \
	analyzer/record/recording_session.h \
	analyzer/record/recording_state.c \
	analyzer/record/recording_state.h \
	analyzer/record/recording_targets.c \
	analyzer/record/recording_targets.h \
	analyzer/record/session.c \
	analyzer/record/session.h \
	analyzer/record/shared_daemon.c \
	analyzer/record/shared_daemon.h \
	analyzer/record/signals.c \
	analyzer/record/signals.h \
	analyzer/record/target.c \
	analyzer/record/target.h \
	analyzer/record/trace_folder.c \
	analyzer/record/trace_folder.h \
	analyzer/record/trial_process.c \
	analyzer/record/trial_process.h \
	analyzer/record/verdict.c \
	analyzer/record/verdict.h \
	analyzer/record/watch_list.c \
	analyzer/record/watch_list.h \
	analyzer/record/watcher.c \
	analyzer/record/watcher.h

bin_ustack_SOURCES += analyzer/cli/record.c
