#include "unwind/frame_pointer.h"

#include "unwind/call_site.h"
#include "unwind/instructions.h"
#include "unwind/rule_cache.h"

/* How far above the stack pointer to look for the frame's true return address. */
#define MAX_SEARCH_BYTES 16384
#define MAX_CHAIN_FRAMES 32

#define WORD(address) (*(const uintptr_t *)(address))

/* A frame without unwind data. All from @sp to the end of the record at @bp can be read. */
struct bare_frame {
	uintptr_t return_address;
	uintptr_t sp;
	uintptr_t bp;
	/** The function that the record belongs to, or 0 if an indirect call led there. */
	uintptr_t owner;
};

static bool rule_is_from_tables(rule_t rule)
{
	return rule_kind(rule) != RULE_NO_DATA && rule_kind(rule) != RULE_UNCHECKED;
}

static bool function_has_tables(uintptr_t function)
{
	return rule_tag(function) && rule_is_from_tables(rule_find(function + 1));
}

/*
 * Whether the tables, followed from a return address in @slot, explain the record without our
 * frame: as a caller's own, or as mere data inside a caller's frame.
 */
static bool chain_explains_record(const struct bare_frame *frame, uintptr_t slot)
{
	uintptr_t record_end = frame->bp + FRAME_RECORD_BYTES;

	for (int i = 0; i < MAX_CHAIN_FRAMES; i++) {
		uintptr_t return_address = return_address_strip(WORD(slot));

		if (call_site_in_module(return_address).kind == CALL_NONE)
			return false;

		rule_t rule = rule_find(return_address);

		/* With a link register the slot does not tell the stack pointer, so no more is
		 * known. */
		if (HAS_LINK_REGISTER)
			return !frame->owner && rule_is_from_tables(rule) && rule_bp_offset(rule);
		if (rule_kind(rule) != RULE_SP)
			return !frame->owner &&
			       (rule_kind(rule) == RULE_BP || rule_kind(rule) == RULE_REALIGNED);
		slot += rule_size(rule);
		/* An earlier call from the same caller also ends at the record's return address. */
		if (slot >= record_end - sizeof(uintptr_t))
			return slot >= record_end && !i;
	}
	return false;
}

/* Whether the word in @slot is a better return address for @frame than the record's. */
static bool word_is_rival(const struct bare_frame *frame, uintptr_t slot)
{
	struct call_site site = call_site_in_module(return_address_strip(WORD(slot)));

	if (site.kind == CALL_INDIRECT)
		return chain_explains_record(frame, slot);

	struct elf_image image;

	if (site.kind != CALL_DIRECT || !elf_image_at(site.target, &image))
		return false;

	/* It called a function that may hold our instruction, and has no prologue before that. */
	struct range code = {site.target, image_code_at(&image, site.target).end};

	return range_has(code, frame->return_address - 1) && !function_has_tables(site.target) &&
	       !instructions_set_frame_pointer(code, frame->return_address - 1);
}

static bool frame_has_rival(const struct bare_frame *frame, uintptr_t caller_address)
{
	struct elf_image image;

	/*
	 * With a link register a module's instructions have settled it. The search would also cover
	 * the callee's locals, and so is kept for where generated code was entered from a module.
	 */
	if (HAS_LINK_REGISTER &&
	    (elf_image_at(frame->return_address, &image) || !elf_image_at(caller_address, &image)))
		return false;
	if (frame->bp - frame->sp > MAX_SEARCH_BYTES)
		return !frame->owner || frame->owner > frame->return_address;
	for (uintptr_t slot = frame->sp; slot < frame->bp; slot += sizeof(uintptr_t))
		if (word_is_rival(frame, slot))
			return true;
	return false;
}

static bool record_is_in_stack(struct stack_bounds *bounds, uintptr_t sp, uintptr_t bp)
{
	uintptr_t limit = stack_bounds_limit(bounds, sp);
	uintptr_t end = bp + FRAME_RECORD_BYTES;

	if (bp % sizeof(uintptr_t) || bp < sp || end < bp)
		return false;
	return end <= limit || (!range_has(bounds->own, sp) && stack_limit_extend(limit, end));
}

/*
 * With a link register, the record lies anywhere in its frame and does not tell the caller's stack
 * pointer. A caller that needs it has a record too, and its rule says where in its frame that is.
 */
static rule_t rule_to_caller(const struct bare_frame *frame, uintptr_t caller_address)
{
	rule_t caller = HAS_LINK_REGISTER ? rule_find(caller_address) : RULE_BP;
	int64_t size = FRAME_RECORD_BYTES;

	if (rule_kind(caller) == RULE_SP && rule_bp_offset(caller))
		size = WORD(frame->bp) + rule_bp_offset(caller) - rule_size(caller) - frame->bp;
	else if (rule_kind(caller) == RULE_SP ||
		 (HAS_LINK_REGISTER && rule_kind(caller) == RULE_COMPLEX))
		return RULE_NO_DATA;

	rule_t rule = rule_pack(RULE_BP, size, size - sizeof(uintptr_t), size);

	return size >= FRAME_RECORD_BYTES && rule_kind(rule) == RULE_BP ? rule : RULE_NO_DATA;
}

rule_t frame_pointer_rule(struct stack_bounds *bounds, uintptr_t return_address, uintptr_t sp,
			  uintptr_t bp)
{
	switch (call_site_anywhere(return_address).kind) {
	case CALL_IN_TRAMPOLINE:
		return rule_pack(RULE_SP, FRAME_RECORD_BYTES, sizeof(uintptr_t), 0);
	case CALL_FROM_KERNEL:
		return RULE_COMPLEX;
	case CALL_NONE:
		/* An interrupted function may not have set its frame pointer yet. */
		return RULE_NO_DATA;
	default:
		break;
	}
	if (!record_is_in_stack(bounds, sp, bp))
		return RULE_NO_DATA;

	uintptr_t caller_address = return_address_strip(WORD(bp + sizeof(uintptr_t)));
	struct call_site site = call_site_anywhere(caller_address);
	struct bare_frame frame = {return_address, sp, bp, site.target};

	if (site.kind == CALL_NONE || !rule_tag(caller_address) ||
	    (frame.owner && function_has_tables(frame.owner)) ||
	    frame_has_rival(&frame, caller_address))
		return RULE_NO_DATA;
	return rule_to_caller(&frame, caller_address);
}
