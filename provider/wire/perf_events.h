/* The kernel's perf events that watches use. `ustack record` tries the same ones beforehand. */
#pragma once

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/** The kernel's TRAP_PERF and TRAP_PERF_FLAG_ASYNC, which glibc 2.36 lacks. */
#define PERF_TRAP_CODE 6
#define PERF_TRAP_WAS_BLOCKED 1

/** What follows `si_addr` in the siginfo of a perf event's SIGTRAP. */
struct perf_trap {
	uint64_t tag;
	uint32_t type;
	uint32_t flags;
} __attribute__((may_alias));

static inline const struct perf_trap *perf_trap_of(const siginfo_t *info)
{
	return (const struct perf_trap *)(&info->si_addr + 1);
}

/** Sends SIGTRAP to a thread that is about to run @address. With @is_shared new threads get it. */
static inline struct perf_event_attr perf_breakpoint(uintptr_t address, uint64_t tag,
						     bool is_shared)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_BREAKPOINT,
		.size = PERF_ATTR_SIZE_VER7,
		.sample_period = 1,
		.disabled = !address,
		.inherit = is_shared,
		.inherit_thread = is_shared,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.remove_on_exec = 1,
		.sigtrap = 1,
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = address,
		.bp_len = sizeof(long),
		.sig_data = tag,
	};
}

/** Takes the kernel stack each @period_ns that the thread runs there, or with 0 at each switch. */
static inline struct perf_event_attr perf_sampler(uint64_t period_ns)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER7,
		.config = period_ns ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_CONTEXT_SWITCHES,
		.sample_period = period_ns ? period_ns : 1,
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN,
		.exclude_user = period_ns != 0,
		.exclude_callchain_user = 1,
		.context_switch = !period_ns,
		.sample_id_all = 1,
		.write_backward = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

/** Opens an event of the calling thread. */
static inline int perf_event_open(struct perf_event_attr attributes)
{
	return syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}
