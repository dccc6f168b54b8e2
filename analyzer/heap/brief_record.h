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
	/** A realloc of the block that the entry before has released. */
	BRIEF_MOVED = WIRE_OP_COUNT,
	BRIEF_EXTRA,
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
	/** Without an extra entry: the size, and for a calloc that of all its elements. */
	uint32_t small_size : BRIEF_SIZE_BITS;
	uint32_t type : 8;
};

static inline bool brief_record_is_allocation(const struct brief_record *entry)
{
	return (1U << WIRE_OP_MALLOC | 1U << WIRE_OP_CALLOC | 1U << WIRE_OP_MEMALIGN |
		1U << WIRE_OP_POSIX_MEMALIGN | 1U << WIRE_OP_ALIGNED_ALLOC | 1U << WIRE_OP_REALLOC |
		1U << BRIEF_MOVED) >>
		       entry->type &
	       1;
}

/** Writes @record at @entry, after the entries from @first on. Returns where it has ended. */
ALWAYS_INLINE struct brief_record *brief_record_write(const struct brief_record *first,
						      struct brief_record *entry,
						      const struct record *record)
{
	const struct wire_op *op = &record->op;
	bool is_op = record->kind == RECORD_OP;
	uint64_t size = record->kind == RECORD_RESIDENT ? record->resident_bytes : op->size;
	uint32_t type = is_op ? op->type : 0;

	if (UNLIKELY(!is_op))
		*entry++ = (struct brief_record){.other_kind = {record->kind, record->process},
						 .type = BRIEF_OTHER_KIND};
	if (UNLIKELY(!is_op || (size >> BRIEF_SIZE_BITS | op->detail | op->other) ||
		     type == WIRE_OP_CALLOC)) {
		bool is_small = (size | op->detail) >> BRIEF_SIZE_BITS == 0;

		if (type == WIRE_OP_CALLOC && is_small && size * op->detail >> BRIEF_SIZE_BITS == 0)
			size *= op->detail;
		else if (type == WIRE_OP_REALLOC && is_small && op->other && entry > first &&
			 entry[-1].type == WIRE_OP_REALLOC_RELEASE &&
			 entry[-1].thread == record->thread && entry[-1].ptr == op->other)
			type = BRIEF_MOVED;
		else
			*entry++ = (struct brief_record){.extra = {size, op->detail, op->other},
							 .type = BRIEF_EXTRA};
	}
	*entry = (struct brief_record){
		.time_ns = record->time_ns,
		.ptr = op->ptr,
		.thread = record->thread,
		.stack = record->stack,
		.small_size = size,
		.type = type,
	};
	return entry + 1;
}

/** Sets @record to the one at @entry, as far as the model reads it. Returns the next entry. */
static inline const struct brief_record *brief_record_read(const struct brief_record *entry,
							   struct record *record)
{
	const struct brief_record *other = entry->type == BRIEF_OTHER_KIND ? entry++ : NULL;
	const struct brief_record *extra = entry->type == BRIEF_EXTRA ? entry++ : NULL;
	struct wire_op *op = &record->op;

	*op = (struct wire_op){.ptr = entry->ptr, .size = entry->small_size, .type = entry->type};
	if (extra) {
		op->size = extra->extra.size;
		op->detail = extra->extra.detail;
		op->other = extra->extra.other;
	} else if (entry->type == BRIEF_MOVED) {
		op->type = WIRE_OP_REALLOC;
		op->other = entry[-1].ptr;
	} else if (entry->type == WIRE_OP_CALLOC) {
		op->detail = 1;
	}
	record->kind = other ? other->other_kind.kind : RECORD_OP;
	record->time_ns = entry->time_ns;
	record->thread = entry->thread;
	record->process = other ? other->other_kind.process : entry->thread->process;
	record->stack = entry->stack;
	record->resident_bytes = op->size;
	return entry + 1;
}
