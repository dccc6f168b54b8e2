/*
 * Tracepoint definitions that the two providers share. LTTng expands them several times over, with
 * its macros redefined each time. docs/trace-format.md says what the fields mean.
 */
#pragma once

#include "base/options.h"
#include "emit/events.h"

/* clang-format off */
#define EVENT(provider, name, type, ...)                                                         \
	LTTNG_UST_TRACEPOINT_EVENT(provider, name, LTTNG_UST_TP_ARGS(void *, ip, const type *, e), \
		LTTNG_UST_TP_FIELDS(                                                             \
			lttng_ust_field_unused(ip) lttng_ust_field_unused(e)                                               \
			lttng_ust_field_integer_nowrite(int64_t, token, options.token) __VA_ARGS__))

#define NUMBER(type, name, value) lttng_ust_field_integer(type, name, value)
#define ADDRESS(name, value) lttng_ust_field_integer_hex(uint64_t, name, value)
#define TEXT(name, value) lttng_ust_field_string(name, value)
/* Babeltrace decodes a sequence an element at a time, so bulk goes in the widest. */
#define WORDS(name, value, size) \
	lttng_ust_field_sequence_hex(uint64_t, name, value, uint16_t, (size) / sizeof(uint64_t))
#define BYTES(name, value, size) lttng_ust_field_sequence_hex(uint8_t, name, value, uint16_t, size)

#define COMMON_EVENTS(provider, form)                                \
	EVENT(provider, process, struct process_event,               \
	      NUMBER(uint32_t, version, WIRE_VERSION)                \
	      ADDRESS(instance, e->instance)                         \
	      NUMBER(int32_t, parent_pid, e->parent_pid)             \
	      NUMBER(uint8_t, forked, e->forked)                     \
	      NUMBER(uint8_t, late, e->late)                         \
	      NUMBER(uint32_t, pauses, form_count_pauses(form))      \
	      NUMBER(uint64_t, sample_bytes, options.sample_bytes)   \
	      TEXT(name, e->name)                                    \
	      TEXT(path, e->path))                                   \
	EVENT(provider, process_end, struct process_end_event,       \
	      NUMBER(uint8_t, reason, e->reason)                     \
	      NUMBER(int32_t, status, e->status)                     \
	      NUMBER(uint64_t, emitted, e->emitted[form])            \
	      TEXT(path, e->path))                                   \
	EVENT(provider, spawn, struct named_event,                   \
	      NUMBER(int32_t, child_pid, e->id)                      \
	      TEXT(path, e->name))                                   \
	EVENT(provider, module, struct module,                       \
	      NUMBER(uint32_t, id, e->id)                            \
	      ADDRESS(bias, e->image.bias)                           \
	      ADDRESS(start, e->image.range.start)                   \
	      ADDRESS(end, e->image.range.end)                       \
	      NUMBER(uint64_t, since, e->since)                      \
	      NUMBER(uint64_t, until, e->until)                      \
	      NUMBER(uint64_t, file_bytes, e->file_bytes)            \
	      NUMBER(uint64_t, file_mtime_ns, e->file_mtime_ns)      \
	      BYTES(build_id, e->build_id, e->build_id_size)         \
	      TEXT(path, e->path))                                   \
	EVENT(provider, module_unload, struct module,                \
	      NUMBER(uint32_t, id, e->id))                           \
	EVENT(provider, thread_name, struct named_event,             \
	      NUMBER(int32_t, tid, e->id)                            \
	      TEXT(name, e->name))                                   \
	EVENT(provider, resident, uint64_t,                          \
	      NUMBER(uint64_t, bytes, *e))                           \
	EVENT(provider, window_begin, char, TEXT(name, e))           \
	EVENT(provider, window_end, char, TEXT(name, e))             \
	EVENT(provider, notice, struct notice_event,                 \
	      TEXT(kind, e->kind)                                    \
	      NUMBER(uint8_t, lossy, e->lossy)                       \
	      TEXT(message, e->message))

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
	EVENT(ustack, name, struct op_event,                                                 \
	      __VA_ARGS__                                                                    \
	      lttng_ust_field_array_hex(uint64_t, frames, e->frames, WIRE_PER_CALL_DEPTH)    \
	      NUMBER(uint8_t, depth, e->depth)                                               \
	      NUMBER(uint8_t, truncated, e->stop != WIRE_STOP_WHOLE)                         \
	      NUMBER(uint8_t, stop, e->stop))
/* clang-format on */

/* Makes each event's argument `ip` the value of its `ip` context. */
#define LTTNG_UST_TP_IP_PARAM ip
