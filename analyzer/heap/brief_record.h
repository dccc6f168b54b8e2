/*
 * A record as it travels to the replay thread. Moving cache lines between processors is most of
 * the cost there, so the usual operation takes half of one. Whatever else a record has goes in
 * entries of its own, in front.
 */
#pragma once

#include <stddef.h>

#include "analyzer/trace/record.h"
#include "provider/compiler.h"

#define BRIEF_SIZE_BITS 24
/** The most entries that one record takes. */
#define BRIEF_MAX_ENTRIES 3

/** Beside the types of operations: what an entry is. */
enum {
	BRIEF_EXTRA = WIRE_OP_COUNT,
	BRIEF_OTHER_KIND,
};

struct brief_record {
	union {
		struct {
			int64_t time_ns;
			uint64_t ptr;
			struct trace_thread *thread;
		};
		struct {
			/** Or the resident bytes. */
			uint64_t size;
			uint64_t detail;
			uint64_t other;
		} extra;
		struct {
			enum record_kind kind;
			struct trace_process *process;
		} other_kind;
	};
	uint32_t stack;
	uint32_t small_size : BRIEF_SIZE_BITS;
	uint32_t type : 8;
};

/** Returns the end of what it has written. */
ALWAYS_INLINE struct brief_record *brief_record_write(struct brief_record *entry,
						      const struct record *record)
{
	bool is_op = record->kind == RECORD_OP;
	uint64_t size = record->kind == RECORD_RESIDENT ? record->resident_bytes : record->op.size;

	if (UNLIKELY(!is_op))
		*entry++ = (struct brief_record){.other_kind = {record->kind, record->process},
						 .type = BRIEF_OTHER_KIND};
	if (UNLIKELY(!is_op || (size >> BRIEF_SIZE_BITS | record->op.detail | record->op.other)))
		*entry++ = (struct brief_record){
			.extra = {size, record->op.detail, record->op.other}, .type = BRIEF_EXTRA};
	*entry = (struct brief_record){
		.time_ns = record->time_ns,
		.ptr = record->op.ptr,
		.thread = record->thread,
		.stack = record->stack,
		.small_size = size,
		.type = is_op ? record->op.type : 0,
	};
	return entry + 1;
}

/** For an operation: sets all of @record but its kind and process. Returns the next entry. */
ALWAYS_INLINE const struct brief_record *brief_record_read_op(const struct brief_record *entry,
							      struct record *record)
{
	record->op.size = entry->small_size;
	record->op.detail = record->op.other = 0;
	if (UNLIKELY(entry->type == BRIEF_EXTRA)) {
		record->op.size = entry->extra.size;
		record->op.detail = entry->extra.detail;
		record->op.other = entry->extra.other;
		entry++;
	}
	record->time_ns = entry->time_ns;
	record->thread = entry->thread;
	record->stack = entry->stack;
	record->op.type = entry->type;
	record->op.ptr = entry->ptr;
	return entry + 1;
}

/** For any record. Returns the next entry. */
static inline const struct brief_record *brief_record_read(const struct brief_record *entry,
							   struct record *record)
{
	const struct brief_record *other = entry->type == BRIEF_OTHER_KIND ? entry++ : NULL;

	entry = brief_record_read_op(entry, record);
	record->kind = other ? other->other_kind.kind : RECORD_OP;
	record->process = other ? other->other_kind.process : record->thread->process;
	record->resident_bytes = record->op.size;
	return entry;
}
