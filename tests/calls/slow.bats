#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154

load helpers

setup_file() {
	programs_build
	daemon_start
}

# Without the privilege, the recording and the report must both say how to get it.
needs_kernel_stacks() {
	[ "$(id -u)" = 0 ] || [ "$(</proc/sys/kernel/perf_event_paranoid)" -lt 2 ] && return
	contains "$output" 'kernel.perf_event_paranoid=1'
	same "$(call_warnings) $(report '[.slow_calls[].samples[]] | length')" 'no-kernel-stacks 0'
	skip "kernel stacks need root, or kernel.perf_event_paranoid below 2"
}

@test "a write to a full pipe is reported with where it waited, and fast ones are not" {
	for form in --free-stacks --per-call; do
		record 0 "$form" --slow write:200ms -- ./caller 5000 writes jam
		same "$(report '.slow_calls[] | "\(.name) \(.stack | names[1])"' --function jam)" 'write jam'
		# Another call is slow only if the machine has stalled it, and that takes time too.
		same "$(report '.duration_ns as $all | [.slow_calls[].duration_ns] | min >= 2e8 and add <= $all')" true
	done
	needs_kernel_stacks
	same "$(call_warnings)" ''
	same "$(report '.slow_calls[0] | .duration_ns as $all | .samples[0] |
		[.blocked, .time_ns > $all / 2, .time_ns <= $all, (.stack | names | any(test("pipe_write"))),
		$frames[.stack[0]].module] | join(" ")' --function jam)" 'true true true true [kernel]'
	grep pipe_write "$TRACE/kallsyms"
	[ "$(wc -l <"$TRACE/kallsyms")" -lt 1000 ]
	run -0 ustack report --function jam "$TRACE"
	contains "$output" 'SLOW CALLS: 1,'
	[[ $output == *' blocked:'*pipe_write+0x* ]]
	[[ $(ustack print "$TRACE") == *ustack:slow_call*jam*ustack:slow_sample*blocked=1*pipe_write+0x* ]]
	babeltrace2 "$TRACE" -c filter.ustack.symbolize | grep 'slow_sample.*func = "[a-z_]*pipe_write'
}

@test "a forked child samples itself" {
	record 0 --slow write:200ms -- ./caller forked-jam
	same "$(report '[.slow_calls[].pid] == [.processes[1].pid]')" true
	needs_kernel_stacks
	contains "$(report '.slow_calls[0].samples[0].stack | names[]')" pipe_write
}

@test "any function can be timed, around another that is" {
	record 0 --slow jam:200ms --slow write:200ms --probe jam -- ./caller jam
	same "$(report '[.slow_calls[].name] | join(" ")') $(hits jam)" 'jam write 1'
	needs_kernel_stacks
	same "$(report '[.slow_calls[].samples[0].stack | names | any(test("pipe_write"))] | all')" true
}

@test "a slow free shows the kernel at work, with or without sampling" {
	for option in --free-stacks --sample=1G; do
		record 0 "$option" --slow free:1ms --slow malloc:1min -- ./caller 1000 allocate release
		same "$(report '[.slow_calls[] | select((.stack | names[1]) == "release").name] | join(" ")')" free
	done
	needs_kernel_stacks
	same "$(report '[.slow_calls[].samples[] | select(.blocked or .preempted | not).stack | names[]] |
		any(test("munmap"))')" true
}

@test "timing the allocator changes no count, and only the longest calls are kept" {
	record 0 --slow malloc:0 -- ./caller 25000 allocate
	same "$(report '[.sites[] | select((.stack | names[0]) == "allocate").allocations] | add')" 25000
	same "$(report '.slow_calls | map(.duration_ns) | "\(length) \(. == (sort | reverse))"')" '10000 true'
	contains "$(report '.warnings[].kind')" slow-calls-left-out
}

@test "a bad --slow is refused" {
	record 125 --slow write -- ./caller
	contains "$output" 'lacks a duration'
	record 125 --slow write:4 -- ./caller
	contains "$output" "--slow: '4'"
}
