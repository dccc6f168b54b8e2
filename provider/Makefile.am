# Never with sanitizers: the provider is loaded into programs that have none. The unwinder finds
# its way out of the provider's own frames, so they need unwind data. Link-time optimisation
# could reorder the constructors.
PROVIDER_CFLAGS = $(BASE_CFLAGS) $(LTTNG_UST_CFLAGS) -fasynchronous-unwind-tables -fno-plt \
	-fno-builtin-malloc -fno-builtin-calloc -fno-lto -U_FORTIFY_SOURCE

# The unwinder is a library of its own so that tests can hold it against the fallback.
noinst_LTLIBRARIES += provider/libunwinder.la
provider_libunwinder_la_CFLAGS = $(PROVIDER_CFLAGS)
provider_libunwinder_la_LIBADD = $(LTTNG_UST_LIBS)
provider_libunwinder_la_SOURCES = \
	provider/base/compiler.h \
	provider/base/elf_image.c \
	provider/base/elf_image.h \
	provider/base/lock.c \
	provider/base/lock.h \
	provider/base/operators.h \
	provider/base/options.c \
	provider/base/options.h \
	provider/base/pointer_set.c \
	provider/base/pointer_set.h \
	provider/base/self.c \
	provider/base/self.h \
	provider/base/system.c \
	provider/base/system.h \
	provider/base/trace_clock.c \
	provider/base/trace_clock.h \
	provider/unwind/cfi.c \
	provider/unwind/cfi.h \
	provider/unwind/cfi_entry.c \
	provider/unwind/cfi_entry.h \
	provider/unwind/dwarf_reader.h \
	provider/unwind/mapped_path.c \
	provider/unwind/mapped_path.h \
	provider/unwind/modules.c \
	provider/unwind/modules.h \
	provider/unwind/shortcuts.h \
	provider/unwind/stack_bounds.h \
	provider/unwind/walker.c \
	provider/unwind/walker.h
if X86_64
provider_libunwinder_la_SOURCES += \
	provider/unwind/cfi_step.c \
	provider/unwind/cfi_step.h \
	provider/unwind/rule_cache.c \
	provider/unwind/rule_cache.h \
	provider/unwind/stack_bounds.c \
	provider/unwind/walk_fast.c \
	provider/unwind/walk_full.c \
	provider/unwind/walk_full.h
else
provider_libunwinder_la_SOURCES += \
	provider/unwind/walk_library.c \
	provider/unwind/walk_library.h \
	provider/unwind/walk_portable.c
endif

ustackincludedir = $(includedir)/ustack
ustackinclude_HEADERS = provider/ustack/ustack.h

lib_LTLIBRARIES = provider/libustack.la
provider_libustack_la_CFLAGS = $(PROVIDER_CFLAGS)
provider_libustack_la_LIBADD = provider/libunwinder.la
# Lazy binding would run the loader inside malloc, on stacks that may be small. With code in
# segments of its own, the symbol table can be changed without making code writable.
provider_libustack_la_LDFLAGS = -version-info 1:0:0 -no-undefined \
	-Wl,-z,now -Wl,-z,nodelete -Wl,-z,separate-code -Wl,--hash-style=gnu \
	-Wl,--version-script=$(top_srcdir)/provider/exports.map
EXTRA_DIST += provider/exports.map
include provider/calls/Makefile.am
# start.c stays last: its constructor must follow those that LTTng generates.
provider_libustack_la_SOURCES = \
	$(CALLS_SOURCES) \
	provider/base/spare_stack.c \
	provider/base/spare_stack.h \
	provider/emit/announce.c \
	provider/emit/announce.h \
	provider/emit/cycles.h \
	provider/emit/early.c \
	provider/emit/early.h \
	provider/emit/event_fields.h \
	provider/emit/events.c \
	provider/emit/events.h \
	provider/emit/gate.c \
	provider/emit/gate.h \
	provider/emit/notice.c \
	provider/emit/notice.h \
	provider/emit/packed_events.h \
	provider/emit/packed_probes.c \
	provider/emit/per_call.c \
	provider/emit/per_call.h \
	provider/emit/per_call_events.h \
	provider/emit/per_call_probes.c \
	provider/emit/phase.c \
	provider/emit/phase.h \
	provider/emit/recorder.c \
	provider/emit/recorder.h \
	provider/emit/ring.c \
	provider/emit/ring.h \
	provider/emit/sampler.c \
	provider/emit/sampler.h \
	provider/emit/stack_ids.c \
	provider/emit/stack_ids.h \
	provider/emit/thread.c \
	provider/emit/thread.h \
	provider/emit/turns.c \
	provider/emit/turns.h \
	provider/hooks/descriptors.c \
	provider/hooks/exec.c \
	provider/hooks/hook.h \
	provider/hooks/libraries.c \
	provider/hooks/malloc.c \
	provider/hooks/mmap.c \
	provider/hooks/operators.c \
	provider/hooks/requests.c \
	provider/hooks/sessions.c \
	provider/hooks/signals.c \
	provider/hooks/threads.c \
	provider/process/background.c \
	provider/process/background.h \
	provider/process/bypass.c \
	provider/process/bypass.h \
	provider/process/descriptors.c \
	provider/process/descriptors.h \
	provider/process/fatal_signals.c \
	provider/process/fatal_signals.h \
	provider/process/fork.c \
	provider/process/fork.h \
	provider/process/loader_blocks.c \
	provider/process/loader_blocks.h \
	provider/process/lttng_settings.c \
	provider/process/lttng_settings.h \
	provider/process/next.c \
	provider/process/next.h \
	provider/process/process.c \
	provider/process/process.h \
	provider/process/registration.c \
	provider/process/registration.h \
	provider/process/resident.c \
	provider/process/resident.h \
	provider/process/tracer_threads.c \
	provider/process/tracer_threads.h \
	provider/process/tracer_tls.c \
	provider/process/tracer_tls.h \
	provider/process/unload.c \
	provider/process/unload.h \
	provider/wire/packed_encoder.c \
	provider/wire/packed_encoder.h \
	provider/wire/packed_model.h \
	provider/wire/turns_file.h \
	provider/wire/wire.h \
	provider/process/start.c
