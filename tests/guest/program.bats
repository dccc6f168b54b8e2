#!/usr/bin/env bats
# What a program could notice of the guest, and what the guest could miss of a program.
# shellcheck disable=SC2154

load ../provider/helpers

CHURNED='30000 1440000 0'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	ulimit -c 0
	build lodger ../guest/lodger.c
	daemon_start
}

@test "the guest needs only libc" {
	same "$(objdump -p "$GUEST" | awk '$1 == "NEEDED" && $2 !~ /^ld-/ { print $2 }')" libc.so.6
}

@test "a program gains no thread, descriptor, signal handler or LTTng" {
	record_unchanged packed ./lodger looks_at_itself
	same "$(under churn)" "$CHURNED"
	is_complete
}

@test "a small program gains at most 4 MiB of address space" {
	record packed -- ./lodger prints_its_size
	[ $((output - $(./lodger prints_its_size))) -le 4096 ]
}

@test "a child that is forked inside a strict seccomp filter loses nothing" {
	record_unchanged packed ./lodger forks_in_sandbox
	same "$output / $(under churn)" "status 0 / $CHURNED"
	is_complete
}

@test "a library that first allocates inside such a filter is named, and its file is left alone" {
	gcc -g -shared -fPIC -Wl,--build-id=none -include stdlib.h -x c -o plugin.so - \
		<<<'int plugin_run(void) { return !malloc(70); }'
	record_unchanged packed ./lodger calls_library_in_sandbox
	same "$status / $(under plugin_run)" '0 / 1 70 70'
	is_complete
}

@test "a program in new user, network and pid namespaces is followed" {
	unshare -Urnpf --mount-proc true || skip 'this machine gives no private namespaces'
	record packed -- unshare -Urnpf --mount-proc sh -c './lodger kills_workers; ./lodger churns'
	same "$(under keep_much) / $(under churn)" "4 4194304 4194304 / 150000 7200000 0"
	is_complete
}

@test "busy threads far outnumber the processors, and lose nothing" {
	record packed -- sh -c './lodger crowd & ./lodger crowd; wait'
	same "$(under churn)" "2400000 115200000 0"
	is_complete
}

@test "a killed worker has all its operations, and is gone before the next one starts" {
	record_unchanged packed ./lodger kills_workers
	same "$(under churn)" "120000 5760000 0"
	same "$(query 'sum("keep_much"; .peak_bytes)')" 1048576
	is_complete
	same "$(babeltrace2 trace | grep -oP 'process_end.* reason = 1, status = \K\d+' | xargs)" '15 9 1 9'
}

@test "an exec by a raw system call is followed, or is missed aloud" {
	record_unchanged packed ./lodger execs_without_libc
	same "$(under keep) / $(under churn)" "1 100 0 / $CHURNED"
	is_complete
	record_unchanged packed ./lodger execs_untraced_without_libc
	has_warning untraced-program
}

@test "a process lives on in threads that have not allocated yet" {
	record_unchanged packed ./lodger main_ends_before_any_other_allocates
	same "$(under keep) / $(query '.processes | length')" "1 100 100 / 1"
	is_complete
}

@test "the shell of system or popen is followed, or is missed aloud" {
	for form in "${FORMS[@]}"; do
		record "$form" -- ./lodger runs_shells
		is_complete
		CLEARS=1 record "$form" -- ./lodger runs_shells
		has_warning untraced-program
	done
}

@test "a handler that interrupts the allocator, and allocates, maps or jumps out, leaves a warning" {
	for form in "${FORMS[@]}"; do
		for scenario in handler_allocates handler_maps handler_jumps_out; do
			record_unchanged "$form" ./lodger "$scenario"
			same "$(query .complete)" false
			contains "$(query .warnings)" 'a signal handler interrupted the allocator'
		done
	done
}

@test "a program that writes over its ring runs on, and the trace is damaged" {
	record packed -- ./lodger scribbles
	same "$status / $(query .complete)" '0 / false'
	has_warning damaged-trace
}

@test "a program that has the provider too is counted once" {
	build linked allocators.cpp -L"$(dirname "$PROVIDER")" -lustack -Wl,-rpath,"$(dirname "$PROVIDER")"
	record packed -- ./linked entry_points
	same "$(under c_calls) / $(under cxx_calls)" "12 78 8 / 12 66 0"
	is_complete
	record packed -- sh -c "LD_PRELOAD=\$LD_PRELOAD:$PROVIDER exec ./lodger kills_workers"
	same "$(under churn)" "120000 5760000 0"
	is_complete
	record packed -- sh -c "LD_PRELOAD=$PROVIDER:\$LD_PRELOAD exec ./lodger churns"
	same "$(under churn)" "$CHURNED"
	is_complete
}
