CALLS_SOURCES = provider/calls/calls.h provider/calls/perf_events.h provider/calls/protocol.h

if X86_64
CALLS_SOURCES += \
	provider/calls/call_events.c \
	provider/calls/call_events.h \
	provider/calls/caller.c \
	provider/calls/caller.h \
	provider/calls/calls.c \
	provider/calls/companion.h \
	provider/calls/forwarders.c \
	provider/calls/forwarders.h \
	provider/calls/hits.c \
	provider/calls/hits.h \
	provider/calls/kernel_samples.c \
	provider/calls/kernel_samples.h \
	provider/calls/loops.c \
	provider/calls/loops.h \
	provider/calls/perf_descriptor.c \
	provider/calls/perf_descriptor.h \
	provider/calls/plan.c \
	provider/calls/plan.h \
	provider/calls/returns.c \
	provider/calls/returns.h \
	provider/calls/slots.c \
	provider/calls/slots.h \
	provider/calls/trap_signal.c \
	provider/calls/trap_signal.h

lib_LTLIBRARIES += provider/libustack-calls.la
provider_libustack_calls_la_CFLAGS = $(PROVIDER_CFLAGS)
provider_libustack_calls_la_LDFLAGS = -avoid-version -shared -Wl,-z,now -Wl,-z,initfirst \
	-Wl,--hash-style=gnu
provider_libustack_calls_la_SOURCES = provider/calls/companion.c provider/calls/companion.h
endif
