# Never with sanitizers: these libraries are loaded into programs that have none. The unwinder finds
# its way out of their own frames, so those need unwind data.
PROVIDER_CFLAGS = $(BASE_CFLAGS) $(LTTNG_UST_CFLAGS) -fasynchronous-unwind-tables -fno-plt \
	-fno-builtin-malloc -fno-builtin-calloc $(ASSERTION_CFLAGS)
# After a packager's flags: link-time optimization reorders the constructors.
provider/%.lo provider/%.la: override CFLAGS += -fno-lto
# Lazy binding would run the loader inside malloc, on stacks that may be small. With code in
# segments of its own, the symbol table can be changed without making code writable.
PROVIDER_LDFLAGS = -no-undefined -Wl,-z,now -Wl,-z,nodelete -Wl,-z,separate-code \
	-Wl,--hash-style=gnu -Wl,--version-script=$(top_srcdir)/provider/exports.map
EXTRA_DIST += provider/exports.map

ustackincludedir = $(includedir)/ustack
ustackinclude_HEADERS = \
	provider/ustack/catch2.h \
	provider/ustack/doctest.h \
	provider/ustack/gtest.h \
	provider/ustack/ustack.h

# The unwinder and what it needs are a library of their own, for the tests and the collector.
noinst_LTLIBRARIES += provider/libunwinder.la
provider_libunwinder_la_CFLAGS = $(PROVIDER_CFLAGS)
provider_libunwinder_la_SOURCES = \
	provider/compiler.h \
	provider/base/assertion.c \
	provider/base/assertion.h \
	provider/base/census_guide.c \
	provider/base/census_guide.h \
	provider/base/lock.c \
	provider/base/lock.h \
	provider/base/notice.c \
	provider/base/notice.h \
	provider/base/phase.c \
	provider/base/phase.h \
	provider/base/pointer_set.c \
	provider/base/pointer_set.h \
	provider/base/self.c \
	provider/base/self.h \
	provider/base/settings.c \
	provider/base/settings.h \
	provider/base/signal_mask.c \
	provider/base/signal_mask.h \
	provider/base/system.c \
	provider/base/system.h \
	provider/base/trace_clock.c \
	provider/base/trace_clock.h \
	provider/loader/elf_image.c \
	provider/loader/elf_image.h \
	provider/loader/keeper_link.c \
	provider/loader/keeper_link.h \
	provider/loader/mapped_path.c \
	provider/loader/mapped_path.h \
	provider/loader/modules.c \
	provider/loader/modules.h \
	provider/loader/operators.h \
	provider/unwind/machine.h \
	provider/unwind/shortcuts.h \
	provider/unwind/stack_bounds.h \
	provider/unwind/walker.c \
	provider/unwind/walker.h
if FAST_WALK
provider_libunwinder_la_SOURCES += \
	provider/unwind/call_site.c \
	provider/unwind/call_site.h \
	provider/unwind/cfi.c \
	provider/unwind/cfi.h \
	provider/unwind/cfi_entry.c \
	provider/unwind/cfi_entry.h \
	provider/unwind/cfi_index.c \
	provider/unwind/cfi_index.h \
	provider/unwind/cfi_step.c \
	provider/unwind/cfi_step.h \
	provider/unwind/dwarf_reader.h \
	provider/unwind/extra_tables.c \
	provider/unwind/extra_tables.h \
	provider/unwind/file_tables.c \
	provider/unwind/file_tables.h \
	provider/unwind/frame_pointer.c \
	provider/unwind/frame_pointer.h \
	provider/unwind/instructions.h \
	provider/unwind/registers.h \
	provider/unwind/rule.h \
	provider/unwind/rule_cache.c \
	provider/unwind/rule_cache.h \
	provider/unwind/stack_bounds.c \
	provider/unwind/walk_fast.c \
	provider/unwind/walk_full.c \
	provider/unwind/walk_full.h
if X86_64
provider_libunwinder_la_SOURCES += provider/unwind/instructions_x86_64.c
else
provider_libunwinder_la_SOURCES += provider/unwind/instructions_aarch64.c
endif
else
provider_libunwinder_la_SOURCES += \
	provider/unwind/walk_library.c \
	provider/unwind/walk_library.h \
	provider/unwind/walk_portable.c
endif

# All that the provider and the guest have in common. It is compiled once, for both.
noinst_LTLIBRARIES += provider/libtracer.la
provider_libtracer_la_CFLAGS = $(PROVIDER_CFLAGS)
provider_libtracer_la_LIBADD = provider/libunwinder.la
provider_libtracer_la_SOURCES = \
	provider/wire/attach_request.h \
	provider/wire/census.h \
	provider/wire/checksum.h \
	provider/wire/cpu_buffer_locks.h \
	provider/wire/cycles.h \
	provider/wire/event.h \
	provider/wire/gaps.h \
	provider/wire/keeper_protocol.h \
	provider/wire/packed_encoder.h \
	provider/wire/packed_model.h \
	provider/wire/perf_events.h \
	provider/wire/ring.h \
	provider/wire/shared_memory.h \
	provider/wire/socket_address.h \
	provider/wire/watch_protocol.h \
	provider/wire/wire.h \
	provider/loader/allocator_libraries.c \
	provider/loader/allocator_libraries.h \
	provider/loader/clearing.c \
	provider/loader/clearing.h \
	provider/loader/next.c \
	provider/loader/next.h \
	provider/record/announce.c \
	provider/record/announce.h \
	provider/record/bypass.c \
	provider/record/bypass.h \
	provider/record/census.c \
	provider/record/census.h \
	provider/record/outlet.h \
	provider/record/recorder.c \
	provider/record/recorder.h \
	provider/record/reentry.c \
	provider/record/reentry.h \
	provider/record/replaced_operators.c \
	provider/record/replaced_operators.h \
	provider/record/ring_writer.c \
	provider/record/ring_writer.h \
	provider/record/sampler.c \
	provider/record/sampler.h \
	provider/record/stack_ids.c \
	provider/record/stack_ids.h \
	provider/record/thread.c \
	provider/record/thread.h \
	provider/record/unseen_allocators.c \
	provider/record/unseen_allocators.h \
	provider/watch/watch.h \
	provider/process/fork.c \
	provider/process/fork.h \
	provider/process/sandbox.c \
	provider/process/sandbox.h \
	provider/process/start.c \
	provider/process/unload.c \
	provider/process/unload.h \
	provider/hooks/exec.c \
	provider/hooks/exit.c \
	provider/hooks/frames.c \
	provider/hooks/guards.c \
	provider/hooks/guards.h \
	provider/hooks/hook.h \
	provider/hooks/libraries.c \
	provider/hooks/malloc.c \
	provider/hooks/mmap.c \
	provider/hooks/operators.c \
	provider/hooks/own_calls.c \
	provider/hooks/own_calls.h \
	provider/hooks/requests.c \
	provider/hooks/threads.c

lib_LTLIBRARIES = provider/libustack.la
provider_libustack_la_CFLAGS = $(PROVIDER_CFLAGS)
# libtool links this after the library's own sources, which process/start.c relies on.
provider_libustack_la_LIBADD = provider/libtracer.la $(LTTNG_UST_LIBS)
provider_libustack_la_LDFLAGS = $(PROVIDER_LDFLAGS) -version-info 1:0:0
include provider/watch/Makefile.am
provider_libustack_la_SOURCES = \
	$(WATCH_SOURCES) \
	provider/wire/packed_encoder.c \
	provider/lttng/activation.c \
	provider/lttng/activation.h \
	provider/lttng/background.c \
	provider/lttng/background.h \
	provider/lttng/cpu_buffer_lock.c \
	provider/lttng/cpu_buffer_lock.h \
	provider/lttng/descriptor_hooks.c \
	provider/lttng/descriptor_limit.c \
	provider/lttng/descriptor_limit.h \
	provider/lttng/descriptors.c \
	provider/lttng/descriptors.h \
	provider/lttng/early.c \
	provider/lttng/early.h \
	provider/lttng/emit_section.c \
	provider/lttng/emit_section.h \
	provider/lttng/ending.c \
	provider/lttng/ending.h \
	provider/lttng/environment.c \
	provider/lttng/environment.h \
	provider/lttng/event_arguments.h \
	provider/lttng/event_fields.h \
	provider/lttng/events.c \
	provider/lttng/events.h \
	provider/lttng/fatal_signals.c \
	provider/lttng/fatal_signals.h \
	provider/lttng/forking.c \
	provider/lttng/forking.h \
	provider/lttng/gaps.c \
	provider/lttng/gaps.h \
	provider/lttng/originals.c \
	provider/lttng/originals.h \
	provider/lttng/packed_events.h \
	provider/lttng/packed_probes.c \
	provider/lttng/per_call.c \
	provider/lttng/per_call.h \
	provider/lttng/per_call_events.h \
	provider/lttng/per_call_probes.c \
	provider/lttng/private_ring.c \
	provider/lttng/private_ring.h \
	provider/lttng/registration.c \
	provider/lttng/registration.h \
	provider/lttng/resident.c \
	provider/lttng/resident.h \
	provider/lttng/session_stops.c \
	provider/lttng/signal_hooks.c \
	provider/lttng/spare_stack.c \
	provider/lttng/spare_stack.h \
	provider/lttng/startup.c \
	provider/lttng/thread_hooks.c \
	provider/lttng/thread_outlet.h \
	provider/lttng/tracepoints.h \
	provider/lttng/tracer_threads.c \
	provider/lttng/tracer_threads.h \
	provider/lttng/tracer_tls.c \
	provider/lttng/tracer_tls.h \
	provider/lttng/workarounds.h

lib_LTLIBRARIES += provider/libustack-guest.la
provider_libustack_guest_la_CFLAGS = $(PROVIDER_CFLAGS)
provider_libustack_guest_la_LIBADD = provider/libtracer.la
provider_libustack_guest_la_LDFLAGS = $(PROVIDER_LDFLAGS) -avoid-version -shared
provider_libustack_guest_la_SOURCES = \
	provider/watch/absent.c \
	provider/guest/connection.c \
	provider/guest/connection.h \
	provider/guest/control.c \
	provider/guest/inheritance.c \
	provider/guest/inheritance.h \
	provider/guest/outlet.c \
	provider/guest/outlet.h \
	provider/guest/rebind.c \
	provider/guest/rebind.h \
	provider/guest/shared_ring.c \
	provider/guest/shared_ring.h \
	provider/guest/slot_mapping.c \
	provider/guest/slot_mapping.h \
	provider/guest/wait_hooks.c

lib_LTLIBRARIES += provider/libustack-daemons.la
provider_libustack_daemons_la_CFLAGS = $(BASE_CFLAGS)
provider_libustack_daemons_la_LDFLAGS = -avoid-version -shared
provider_libustack_daemons_la_SOURCES = provider/lttng/daemon_shortcuts.c
