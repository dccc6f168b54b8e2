#!/usr/bin/env bats
# `ustack print`, and kernel stacks against what ftrace saw in the same boots.

load helpers

setup_file() {
	programs_build
	tracepoints_build
	daemon_start
	traced packed 'ustack_packed:*' "$PROVIDER" "$WORKER" keep=123 descend=50 churn=2
	traced own "own:*,$LTTNG_EVENTS" "" ./tracepoints
	daemon_stop
}

teardown() {
	:
}

PACKED=$BATS_FILE_TMPDIR/packed
KERNEL=$USTACK_SOURCE/tests/trace/kernel

# kernel_print NAME [OPTION]...
kernel_print() {
	ustack print --kallsyms "$KERNEL/$1.kallsyms" "$KERNEL/$1" "${@:2}" 2>/dev/null
}

@test "a stack is laid out like a backtrace" {
	ustack print "$PACKED" >out
	grep -E '^\[[0-9:.]{18}\] worker ([0-9]+)/\1 ustack:malloc size=123 ptr=0x[0-9a-f]+$' out
	grep -A1 size=123 out |
		grep -x "  #0  keep_block at /.*/worker.c:$(line_of "keep_block's line" worker.c) (worker+0x[0-9a-f]*)"
	grep -x '      ... the same frame 49 more times' out
}

@test "options select events" {
	same "$(ustack print "$PACKED" | grep -c ustack:module)" 0
	contains "$(ustack print --all "$PACKED")" "ustack:module"
	same "$(ustack print --event '*:free' "$PACKED" | grep -o ' ustack:[a-z]*' | sort -u)" " ustack:free"
	run -0 ustack print --pid 1 "$PACKED"
	contains "${lines[0]}" "no event to show"
	pid=$(ustack report --format json "$PACKED" | jq '.processes[0].pid')
	same "$(ustack print --pid "$pid" --pid 1 "$PACKED" | wc -l)" "$(ustack print --pid "$pid" "$PACKED" | wc -l)"
	run -2 ustack print
	run -2 ustack print --debuginfod-timeout=-1 "$PACKED"
}

@test "payloads are shown, and cannot steer the terminal" {
	ustack print "$BATS_FILE_TMPDIR/own" >out
	grep -F 'own:plain text="\x1b[2Jbefore" colour=-1(red) single=1.5 twice=2.25' out
	grep -F 'own:plain text="" colour=3(green)' out
	grep -A2 'own:stacked$' out | grep '#1  main at'
}

@test "output that cannot be written is an error" {
	run -2 bash -c "ustack print '$PACKED' >/dev/full"
	contains "$output" "cannot write"
}

@test "a kernel module's stack is ftrace's, without the tracer's frames" {
	same "$(kernel_print module-stack | sed -n '2,7s/^  #[0-9]* *//p' | paste -sd ' ')" \
		"do_waker+0x5 [dm_thin_pool] process_one_work+0x1c7 worker_thread+0x4d kthread+0xda ret_from_fork+0x22"
	babeltrace2 "$KERNEL/module-stack" -c filter.ustack.symbolize \
		--params="kallsyms=\"$KERNEL/module-stack.kallsyms\"" |
		grep 'stack = \[ \[0\] = {[^}]*func = "do_waker+0x5 \[dm_thin_pool\]".*\[4\] = {[^}]*"ret_from_fork+0x22", src = "-" } \]'
}

@test "the report counts kernel events by stack, and names none from another boot" {
	local own=(--kallsyms "$KERNEL/module-stack.kallsyms" "$KERNEL/module-stack")
	# shellcheck disable=SC2016
	local counts='[.frames as $f | .probes[] | [.name, .hits, $f[.stack[0, -1]].function]] | last'
	contains "$(ustack report "${own[@]}")" "KERNEL EVENT do_waker: 4 events from 1 stack"
	same "$(ask "$counts" "${own[@]}")" '["do_waker",4,"do_waker","ret_from_fork"]'
	own[1]=$KERNEL/slow-write.kallsyms
	same "$(ask '[.frames[].function] | unique' "${own[@]}")" '[null]'
	contains "$(kinds "${own[@]}")" kallsyms-mismatch
}

@test "a blocked write has ftrace's kernel stack, then its user stack" {
	local expected=(
		__schedule+0x4f8 schedule+0x5a io_schedule+0x42 folio_wait_bit_common+0x13a
		folio_wait_writeback+0x28 __filemap_fdatawait_range+0x90 file_write_and_wait_range+0x6f
		blkdev_fsync+0x13 blkdev_write_iter+0x26e vfs_write+0x235 ksys_write+0x6b
		do_syscall_64+0x5d entry_SYSCALL_64_after_hwframe+0x6e
		libc.so.6+0xf838f slow-write+0x11d7 slow-write+0x1218 slow-write+0x12a4 libc.so.6+0x2724a
	)
	# A machine that has the traced libc adds inlined frames, which have no address.
	kernel_print slow-write --pid 150 --event sched_switch | grep -v '(inlined)$' |
		grep -B2 -A16 ' io_schedule+' >out
	same "$(sed -n 's/.*(\(.*\))$/  #0 \1/; s/^  #[0-9]* *//p' out | paste -sd ' ')" "${expected[*]}"
}

@test "user stacks are marked where they were cut, and stop at garbage" {
	kernel_print slow-write >out
	grep -A1 'the same frame 125 more times' out | grep 'cut: outer frames'
	grep 'stopped: what follows is not a return address' out
	same "$(grep -ci '0x700000027\|0x6c2f676e74746c2f\|0xffffffffffffffff)' out)" 0
}

@test "without kallsyms, kernel frames are addresses and a warning says why" {
	run -0 --separate-stderr ustack print "$KERNEL/module-stack"
	contains "$output" "?? (0xffffffffc04de855)"
	# shellcheck disable=SC2154
	contains "$stderr" --kallsyms
}
