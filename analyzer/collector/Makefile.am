# All of the collector but LTTng and its sockets, which the tests drive by themselves.
COLLECTOR_SOURCES = \
	analyzer/collector/collector.c \
	analyzer/collector/collector.h \
	analyzer/collector/guest_process.c \
	analyzer/collector/guest_process.h \
	analyzer/collector/guest_ring.c \
	analyzer/collector/guest_ring.h \
	analyzer/collector/packer.c \
	analyzer/collector/packer.h \
	analyzer/collector/process_fate.c \
	analyzer/collector/process_fate.h \
	analyzer/collector/process_status.c \
	analyzer/collector/process_status.h \
	analyzer/collector/rings_file.c \
	analyzer/collector/rings_file.h \
	analyzer/collector/output.h \
	provider/base/census_guide.c \
	provider/base/system.c \
	provider/base/trace_clock.c \
	provider/wire/packed_encoder.c

# It goes below the libraries, which `ustack record` can find under any prefix.
collectorexecdir = $(libdir)/ustack
collectorexec_PROGRAMS = bin/ustack-collector
bin_ustack_collector_CFLAGS = $(AM_CFLAGS) $(LTTNG_UST_CFLAGS)
# It needs none of the libraries that the rest of the analyzer does, and must start quickly.
bin_ustack_collector_LDFLAGS = -Wl,--as-needed
bin_ustack_collector_LDADD = analyzer/libanalyzer.la $(GLIB_LIBS) $(LTTNG_UST_LIBS)
bin_ustack_collector_SOURCES = \
	$(COLLECTOR_SOURCES) \
	analyzer/collector/control.h \
	analyzer/collector/doors.c \
	analyzer/collector/doors.h \
	analyzer/collector/evidence.c \
	analyzer/collector/evidence.h \
	analyzer/collector/main.c \
	analyzer/collector/tracepoints.c
