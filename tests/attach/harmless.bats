#!/usr/bin/env bats
# A process notices nothing of being attached to, and one that could be harmed is left alone.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154

load helpers

setup_file() {
	programs_build
	daemon_start
}

teardown_file() {
	daemon_stop
}

@test "no kind of wait ends early, and no register changes, in two rounds" {
	for way in nanosleep poll select epoll sigtimedwait sigsuspend socket semaphore registers; do
		busy_start "$way"
		pids+=("$job")
	done
	for trace in one two; do
		ustack record -o "$trace" --pid "${pids[*]}" --duration 1ms
		same "$(report '.processes | length' "$trace")" 9
	done
	kill "${pids[@]}"
	for pid in "${pids[@]}"; do
		job_ends 0 "$pid"
	done
}

@test "a loader at work, threads that come and go, and a first thread that has gone" {
	for way in 'dlopen 2' 'threads 2' leaving; do
		# shellcheck disable=SC2086
		busy_start $way
		pids+=("$job")
	done
	for trace in one two three; do
		ustack record -o "$trace" --pid "${pids[*]}" --duration 50ms
		same "$(report '[.complete, (.processes | length)] | join(" ")' "$trace")" 'true 3'
	done
	kill "${pids[@]}"
	for pid in "${pids[@]}"; do
		job_ends 0 "$pid"
	done
}

# has_run PID TICKS: it has had that much of the processors' time. Without TICKS, prints how much.
has_run() {
	awk -v least="${2:-0}" '{ print $14 + $15; exit $14 + $15 < least }' "/proc/$1/stat"
}

@test "threads that do nothing but allocate live through rounds with and without sampling" {
	busy_start malloc 3
	for sample in 1M '' 4K; do
		attach "trace$sample" --pid "$job" ${sample:+--sample "$sample"}
		wait_until has_run "$job" $(($(has_run "$job") + 3))
		detach
	done
	kill "$job"
	job_ends 0
	for trace in trace*; do
		# It holds 48 blocks of under 4 KiB. A sampled one stands for at most a sample's bytes more.
		same "$(report '[.complete, .summary.allocations > 0,
			.summary.unfreed_bytes < 100 * (4096 + .sample_bytes)] | join(" ")' "$trace")" 'true true true'
		same "$(report '.frames as $f | [.sites[] | $f[.stack[0]].function] | unique[]' "$trace")" by_malloc
	done
}

@test "a static program is refused untouched, and so is the other one that was named" {
	cc -O2 -static -pthread -o static "$USTACK_SOURCE/tests/attach/busy.c" || skip 'there is no static libc'
	busy_start poll
	other=$job
	background ./static epoll >ready
	wait_until test -s ready
	fails 125 "cannot attach to process $job (static): it is statically linked" \
		ustack record -o trace --pid "$other" --pid "$job"
	is_untouched "$job"
	is_untouched "$other"
}

@test "a program with another C library is refused untouched" {
	needs musl-gcc
	musl-gcc -O2 -o musl "$USTACK_SOURCE/tests/attach/busy.c"
	background ./musl epoll >ready
	wait_until test -s ready
	fails 125 'its C library is not glibc' ustack record -o trace --pid "$job"
	is_untouched "$job"
}

@test "a program with a malloc of its own is refused untouched" {
	cc -O2 -pthread -o own "$USTACK_SOURCE/tests/attach/busy.c" -xc - <<<'
		void *__libc_malloc(unsigned long);
		void *malloc(unsigned long size) { return __libc_malloc(size); }'
	background ./own epoll >ready
	wait_until test -s ready
	fails 125 'it has a malloc of its own' ustack record -o trace --pid "$job"
	is_untouched "$job"
}

@test "a program with a clock of its own is refused untouched" {
	unshare --time --monotonic 1000 true || skip 'this machine gives no time namespaces'
	serve unshare --time --monotonic 1000 --fork --kill-child server
	service=$(ps -o pid= --ppid "$service" | xargs)
	fails 125 "nsenter --time --target $service" ustack record -o trace --pid "$service"
	is_untouched "$service"
}

@test "a seccomp filter is tried first, and never kills the program" {
	serve server 'forbid socketpair'
	run -125 ustack record -o trace --pid "$service"
	ask ping
	[[ $output != *'cannot read that'* ]] || skip 'reading a filter takes CAP_SYS_ADMIN'
	contains "$output" 'would kill it for calling socketpair'
	is_untouched "$service"

	serve server 'forbid reboot'
	attach trace --pid "$service"
	ask 'churn 2'
	detach
	is_whole trace 2
}
