if X86_64
WATCH_SOURCES = \
	provider/watch/call_events.c \
	provider/watch/call_events.h \
	provider/watch/caller.c \
	provider/watch/caller.h \
	provider/watch/watch.c \
	provider/watch/companion.h \
	provider/watch/forwarders.c \
	provider/watch/forwarders.h \
	provider/watch/hits.c \
	provider/watch/hits.h \
	provider/watch/kernel_samples.c \
	provider/watch/kernel_samples.h \
	provider/watch/loops.c \
	provider/watch/loops.h \
	provider/watch/perf_descriptor.c \
	provider/watch/perf_descriptor.h \
	provider/watch/plan.c \
	provider/watch/plan.h \
	provider/watch/returns.c \
	provider/watch/returns.h \
	provider/watch/slots.c \
	provider/watch/slots.h \
	provider/watch/trap_signal.c \
	provider/watch/trap_signal.h

lib_LTLIBRARIES += provider/libustack-calls.la
provider_libustack_calls_la_CFLAGS = $(PROVIDER_CFLAGS)
provider_libustack_calls_la_LDFLAGS = -avoid-version -shared -Wl,-z,now -Wl,-z,initfirst \
	-Wl,--hash-style=gnu
provider_libustack_calls_la_SOURCES = provider/watch/companion.c provider/watch/companion.h
else
WATCH_SOURCES = provider/watch/absent.c
endif
