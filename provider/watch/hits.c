#include "watch/hits.h"

#include "base/phase.h"
#include "watch/call_events.h"
#include "watch/loops.h"
#include "watch/returns.h"
#include "watch/slots.h"
#include "watch/trap_signal.h"
#include "wire/perf_events.h"

static struct range provider_range;

/* Walks from the caller, as if the call that returns to @address had just been made from @sp. */
static bool callers_walk(struct caller *caller, ucontext_t *context, uintptr_t address,
			 uintptr_t sp)
{
	greg_t *registers = context->uc_mcontext.gregs;
	greg_t saved_ip = registers[REG_RIP], saved_sp = registers[REG_RSP];

	registers[REG_RIP] = address - 1;
	registers[REG_RSP] = sp;

	bool is_programs = walker_capture_context(&caller->walker, context, WIRE_MAX_DEPTH - 1);

	registers[REG_RIP] = saved_ip;
	registers[REG_RSP] = saved_sp;
	return is_programs;
}

static uint32_t watches_without(uint32_t watches, enum watch_kind kind)
{
	FOR_EACH_WATCH (watch, watches)
		if (plan.watches[watch].kind == kind)
			watches &= ~(1U << watch);
	return watches;
}

/* Returns false if the call goes unrecorded. */
static bool entry_record(struct caller *caller, uint32_t watches, bool can_loop,
			 ucontext_t *context)
{
	static const uint8_t arguments[] = {REG_RDI, REG_RSI, REG_RDX, REG_RCX, REG_R8, REG_R9};
	const greg_t *registers = context->uc_mcontext.gregs;
	const uintptr_t *sp = (const uintptr_t *)registers[REG_RSP];
	struct open_call call = {
		.function = registers[REG_RIP],
		.return_slot = (uintptr_t)sp,
		.return_address = *sp,
		.watches = watches_without(watches, WATCH_CALLS),
		.can_loop = can_loop,
	};
	struct call_event event = {.type = CALL_EVENT_PROBE};
	uint32_t probes = watches_without(watches, WATCH_SLOW);
	bool is_recorded = true;

	if (can_loop && loops_take_pass(caller, &call, watches))
		return true;
	if (probes) {
		if (!callers_walk(caller, context, *sp, (uintptr_t)(sp + 1)))
			return true;
		caller_take_stack(caller, call.function, &event);
	}
	for (size_t i = 0; i < LENGTH_OF(arguments); i++)
		event.arguments[i] = registers[arguments[i]];
	FOR_EACH_WATCH (watch, probes) {
		event.name = plan.watches[watch].name;
		is_recorded &= call_event_deliver(&event);
	}
	if (call.watches || can_loop)
		returns_await(caller, call);
	return is_recorded;
}

static void return_record(struct caller *caller, const struct open_call *call, uint64_t end_ns,
			  ucontext_t *context)
{
	const greg_t *registers = context->uc_mcontext.gregs;

	FOR_EACH_WATCH (index, call->watches) {
		const struct watch *watch = &plan.watches[index];
		struct call_event event = {
			.type = watch->kind == WATCH_SLOW ? CALL_EVENT_SLOW : CALL_EVENT_RETURN,
			.name = watch->name,
			.value = registers[REG_RAX],
			.duration_ns = end_ns - call->begin_ns,
		};

		if (event.duration_ns < watch->threshold_ns ||
		    !callers_walk(caller, context, registers[REG_RIP], registers[REG_RSP]))
			continue;
		caller_take_stack(caller, call->function, &event);
		if (watch->kind == WATCH_SLOW)
			kernel_samples_deliver(&caller->samples, &event, call->begin_ns);
		else
			call_event_deliver(&event);
	}
}

static void return_handle(struct caller *caller, ucontext_t *context)
{
	const greg_t *registers = context->uc_mcontext.gregs;
	uint64_t end_ns = call_clock_now();
	struct open_call call;
	bool has_returned = false;

	/* A tail call of a watched function returns for both. */
	while (returns_take(caller, registers[REG_RIP], registers[REG_RSP], &call)) {
		return_record(caller, &call, end_ns, context);
		has_returned = true;
	}
	/* The next call is likely to come from the same place, so an idle breakpoint may stay. */
	if (caller->open_count || !has_returned)
		returns_aim(caller);
}

/* The tracer calls libc, directly or through libc itself, and nothing else of the program's. */
static bool entry_is_tracers(const struct slot *slot, const ucontext_t *context, uint8_t guard)
{
	uintptr_t return_address = *(const uintptr_t *)context->uc_mcontext.gregs[REG_RSP];
	struct elf_image caller;

	if (self.watch.forwarding)
		return self.watch.forwarding == FORWARDING_TRACER;
	if (!slot->is_in_libc)
		return false;
	if (!(guard & GUARD_BUSY) && !self.critical)
		return range_has(provider_range, return_address) && !slot->is_hooked;
	/* Otherwise it is a signal handler of the program's that has interrupted the provider. */
	return elf_image_at(return_address, &caller) &&
	       (image_is_libc(&caller) || image_role(&caller) != FRAME_PROGRAM);
}

/* Returns false if the hit is to count as missed. */
static bool slot_handle(const struct slot *slot, ucontext_t *context)
{
	struct own_work work = own_work_begin();
	uintptr_t address = context->uc_mcontext.gregs[REG_RIP];
	uint32_t watches = LOAD_ACQUIRE(slot->watches);
	bool is_entry = watches && LOAD_RELAXED(slot->address) == address &&
			!entry_is_tracers(slot, context, work.entry.outer_guard);
	/* The code that was interrupted may be half way through changing the provider's tables. */
	bool is_safe = !self.critical || self.watch.forwarding;
	struct caller *caller = is_entry && is_safe ? caller_current() : NULL;
	bool is_handled =
		!is_entry || (caller && entry_record(caller, watches, slot->is_loop_head, context));

	if (address == _r_debug.r_brk && loader_debug()->base.r_state == RT_CONSISTENT)
		slots_update();
	/* The recording has ended, and the program goes on. */
	if (phase_get() == PHASE_ACTIVE && !outlet_is_wanted())
		slots_disarm();
	own_work_end(work);
	return is_handled;
}

static void on_trap(int number, siginfo_t *info, void *context)
{
	const struct perf_trap *trap = perf_trap_of(info);
	/* Until this is known, call nothing: that function may be the one with the breakpoint. */
	bool is_tracers = self.watch.is_paused || (self.guard & GUARD_TRACER);

	(void)number;
	if (info->si_code != PERF_TRAP_CODE || trap->tag - SLOT_TAG > CALLS_MAX_SLOTS) {
		trap_signal_pass_on(info, context);
	} else if (trap->flags & PERF_TRAP_WAS_BLOCKED) {
		/* It is late, so the thread is somewhere else. The kernel's count will show it. */
		loops_doubt();
	} else if (trap->tag != RETURN_TAG) {
		struct slot *slot = &slots[trap->tag - SLOT_TAG];

		/* Counted first, since an emission may wait for a thread that is counting. */
		__atomic_fetch_add(&slot->handled, 1, __ATOMIC_RELAXED);
		if (!is_tracers && !slot_handle(slot, context))
			__atomic_fetch_sub(&slot->handled, 1, __ATOMIC_RELAXED);
	} else if (!is_tracers && self.watch.caller) {
		struct own_work work = own_work_begin();

		return_handle(self.watch.caller, context);
		own_work_end(work);
	}
}

void hits_start(void)
{
	struct elf_image provider;

	if (elf_image_of_provider(&provider))
		provider_range = provider.range;
	trap_signal_take(on_trap);
}
