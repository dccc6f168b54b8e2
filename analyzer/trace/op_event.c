#include "analyzer/trace/op_event.h"

/* clang-format off */
#define PTR {"ptr", OP_PTR, OP_HEXADECIMAL}
#define IN_PTR {"in_ptr", OP_OTHER, OP_HEXADECIMAL}
#define SIZE {"size", OP_SIZE, OP_DECIMAL}
#define ALIGNMENT {"alignment", OP_DETAIL, OP_DECIMAL}
#define POOL {"pool", OP_DETAIL, OP_HEXADECIMAL}

const struct op_event op_events[WIRE_OP_COUNT] = {
	[WIRE_OP_MALLOC] = {"malloc", true, {SIZE, PTR}},
	[WIRE_OP_FREE] = {"free", true, {PTR}},
	[WIRE_OP_CALLOC] = {"calloc", true, {{"nmemb", OP_DETAIL, OP_DECIMAL}, SIZE, PTR}},
	[WIRE_OP_REALLOC_RELEASE] = {"realloc_release", false, {PTR}},
	[WIRE_OP_REALLOC] = {"realloc", true, {IN_PTR, SIZE, PTR}},
	[WIRE_OP_MEMALIGN] = {"memalign", true, {ALIGNMENT, SIZE, PTR}},
	[WIRE_OP_POSIX_MEMALIGN] = {"posix_memalign", true,
		{{"out_ptr", OP_PTR, OP_HEXADECIMAL}, ALIGNMENT, SIZE, {"result", OP_OTHER, OP_SIGNED}}},
	[WIRE_OP_ALIGNED_ALLOC] = {"aligned_alloc", true, {ALIGNMENT, SIZE, PTR}},
	[WIRE_OP_UNSAMPLED] = {.name = "unsampled"},
	[WIRE_OP_POOL_ALLOC] = {"pool_alloc", true, {POOL, SIZE, PTR}},
	[WIRE_OP_POOL_FREE] = {"pool_free", true, {POOL, PTR}},
	[WIRE_OP_MMAP] = {"mmap", true,
		{PTR, SIZE, {"prot", OP_OTHER, OP_HEXADECIMAL}, {"flags", OP_DETAIL, OP_HEXADECIMAL}}},
	[WIRE_OP_MUNMAP] = {"munmap", true, {PTR, SIZE}},
	[WIRE_OP_MREMAP] = {"mremap", true, {IN_PTR, {"in_size", OP_DETAIL, OP_DECIMAL}, PTR, SIZE}},
};
/* clang-format on */

uint64_t op_member_value(const struct wire_op *op, enum op_member member)
{
	const uint64_t values[OP_MEMBER_COUNT] = {op->ptr, op->size, op->detail, op->other};

	return values[member];
}
