/*
 * Tracepoint definitions that the two tracepoint providers share. LTTng expands them several times
 * over, with its macros redefined each time. docs/trace-format.md says what the fields mean.
 */
#pragma once

#include "lttng/event_arguments.h"

/* clang-format off */
#define EVENT(provider, name, type, ...)                                                         \
	LTTNG_UST_TRACEPOINT_EVENT(provider, name,                                               \
		LTTNG_UST_TP_ARGS(const void *, caller, const struct wire_origin *, origin,      \
				  const type *, e),                                              \
		LTTNG_UST_TP_FIELDS(                                                             \
			lttng_ust_field_unused(caller) lttng_ust_field_unused(origin) \
			lttng_ust_field_unused(e)                                                \
			lttng_ust_field_integer_nowrite(int64_t, token, origin->token)           \
			__VA_ARGS__                                                              \
			ORIGIN_FIELDS_##provider))

#define NUMBER(type, name, value) lttng_ust_field_integer(type, name, value)
#define ADDRESS(name, value) lttng_ust_field_integer_hex(uint64_t, name, value)
#define TEXT(name, value) lttng_ust_field_string(name, (value) ? (value) : "")
/* Babeltrace decodes a sequence an element at a time, so bulk goes in the widest. */
#define WORDS(name, value, size) \
	lttng_ust_field_sequence_hex(uint64_t, name, value, uint16_t, (size) / sizeof(uint64_t))
#define BYTES(name, value, size) lttng_ust_field_sequence_hex(uint8_t, name, value, uint16_t, size)

/* The collector fires packed events for other processes, and later, so contexts cannot serve. */
#define ORIGIN_FIELDS_ustack
#define ORIGIN_FIELDS_ustack_packed              \
	NUMBER(int32_t, pid, origin->pid)        \
	NUMBER(uint64_t, pid_ns, origin->pid_ns) \
	NUMBER(int32_t, thread, origin->thread)  \
	NUMBER(uint64_t, at, origin->at)

#define COMMON_EVENT(provider, name, ...) EVENT(provider, name, struct wire_event, __VA_ARGS__)

/* The last arguments are more fields of `process`. */
#define COMMON_EVENTS(provider, form, form_version, ...)                      \
	COMMON_EVENT(provider, process,                                       \
		NUMBER(uint32_t, version, form_version)                       \
		ADDRESS(instance, e->process.instance)                        \
		NUMBER(int32_t, parent_pid, e->process.parent_pid)            \
		NUMBER(uint8_t, forked, e->process.forked)                    \
		NUMBER(uint8_t, late, e->process.late)                        \
		NUMBER(uint32_t, pauses, e->process.pauses[form])             \
		NUMBER(uint64_t, sample_bytes, e->process.sample_bytes)       \
		TEXT(name, e->name)                                           \
		TEXT(path, e->text)                                           \
		__VA_ARGS__)                                                  \
	COMMON_EVENT(provider, process_end,                                   \
		NUMBER(uint8_t, reason, e->end.reason)                        \
		NUMBER(int32_t, status, e->end.status)                        \
		NUMBER(uint64_t, emitted, e->end.emitted[form])               \
		TEXT(path, e->text))                                          \
	COMMON_EVENT(provider, spawn,                                         \
		NUMBER(int32_t, child_pid, e->child.pid)                      \
		TEXT(path, e->text))                                          \
	COMMON_EVENT(provider, module,                                        \
		NUMBER(uint32_t, id, e->module.id)                            \
		ADDRESS(bias, e->module.bias)                                 \
		ADDRESS(start, e->module.start)                               \
		ADDRESS(end, e->module.end)                                   \
		NUMBER(uint64_t, since, e->module.since)                      \
		NUMBER(uint64_t, until, e->module.until)                      \
		NUMBER(uint64_t, file_bytes, e->module.file_bytes)            \
		NUMBER(uint64_t, file_mtime_ns, e->module.file_mtime_ns)      \
		BYTES(build_id, e->module.build_id, e->module.build_id_size)  \
		TEXT(path, e->text))                                          \
	COMMON_EVENT(provider, module_unload,                                 \
		NUMBER(uint32_t, id, e->module_id))                           \
	COMMON_EVENT(provider, thread_name,                                   \
		NUMBER(int32_t, tid, e->thread.tid)                           \
		TEXT(name, e->name)                                           \
		NUMBER(uint32_t, serial, e->thread.serial))                   \
	COMMON_EVENT(provider, resident,                                      \
		NUMBER(uint64_t, bytes, e->resident_bytes))                   \
	COMMON_EVENT(provider, window_begin, TEXT(name, e->name))             \
	COMMON_EVENT(provider, window_end, TEXT(name, e->name))               \
	COMMON_EVENT(provider, test_begin, TEXT(name, e->name))               \
	COMMON_EVENT(provider, test_end, TEXT(name, e->name))                 \
	COMMON_EVENT(provider, notice,                                        \
		TEXT(kind, e->name)                                           \
		NUMBER(uint8_t, lossy, e->is_lossy)                           \
		TEXT(message, e->text))

#define CALL_EVENT(provider, event, ...)                                                   \
	EVENT(provider, event, struct call_event,                                          \
	      TEXT(name, e->name)                                                          \
	      __VA_ARGS__                                                                  \
	      NUMBER(int32_t, tid, e->tid)                                                 \
	      lttng_ust_field_sequence_hex(uint64_t, frames, e->frames, uint16_t, e->depth) \
	      NUMBER(uint8_t, stop, e->stop))

#define CALL_EVENTS(provider)                                                              \
	CALL_EVENT(provider, probe,                                                        \
		   lttng_ust_field_array_hex(uint64_t, args, e->arguments, WIRE_PROBE_ARGUMENTS)) \
	CALL_EVENT(provider, probe_return,                                                 \
		   ADDRESS(value, e->value)                                                \
		   NUMBER(uint64_t, duration_ns, e->duration_ns))                          \
	CALL_EVENT(provider, slow_call,                                                    \
		   NUMBER(uint64_t, duration_ns, e->duration_ns)                           \
		   NUMBER(uint64_t, sampled_ns, e->value))                                 \
	CALL_EVENT(provider, slow_sample,                                                  \
		   NUMBER(uint64_t, time_ns, e->duration_ns)                               \
		   NUMBER(uint32_t, count, e->value)                                       \
		   NUMBER(uint8_t, blocked, e->state == WIRE_SAMPLE_BLOCKED)               \
		   NUMBER(uint8_t, preempted, e->state == WIRE_SAMPLE_PREEMPTED))

#define OP_EVENT(name, ...)                                                                  \
	EVENT(ustack, name, struct per_call_event,                                                 \
	      __VA_ARGS__                                                                    \
	      lttng_ust_field_array_hex(uint64_t, frames, e->frames, WIRE_PER_CALL_DEPTH)    \
	      NUMBER(uint8_t, depth, e->depth)                                               \
	      NUMBER(uint8_t, truncated, e->stop != WIRE_STOP_WHOLE)                         \
	      NUMBER(uint8_t, stop, e->stop))
/* clang-format on */

/* Makes each event's argument `caller` the value of its `ip` context. */
#define LTTNG_UST_TP_IP_PARAM ((void *)caller)
