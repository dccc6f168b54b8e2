#!/usr/bin/env bats
# Order across threads and processes, and what a trace admits that it lacks.

load helpers

setup_file() {
	programs_build
	tracepoints_build
	cc -static -o static "$PROGRAMS/trace/worker.c" -pthread 2>/dev/null
	daemon_start
}

teardown_file() {
	daemon_stop
}

@test "packed operations of two threads come in the order that they were made" {
	traced t 'ustack_packed:*' "$PROVIDER" "$WORKER" relay=20000
	ustack print --event ustack:malloc t | grep -o ' size=1[0-3][0-9]\{4\} ' | tr -dc '0-9\n' >sizes
	seq 100000 139999 | cmp - sizes
	same "$(kinds t)" "[true]"
}

@test "packed operations fall between the program's own events" {
	traced t 'ustack_packed:*,own:*' "$PROVIDER" "$BATS_FILE_TMPDIR/tracepoints"
	same "$(ustack print t | grep -o 'own:[a-z]*\|size=4242' | paste -sd ' ')" \
		"own:plain size=4242 own:plain own:empty own:stacked"
}

@test "a killed process is known up to its last watermark" {
	flushing_start t 'ustack_packed:*'
	worker_start
	tell churn=10
	wait_until has_churned t 10
	wait_until has_events t watermark 1
	kill -KILL "$WORKER_PID"
	worker_stop || same "$?" 137
	session_end t
	same "$(kinds t)" '[false,"unfinished-process"]'
	contains "$(ask .warnings t)" "its operations are known up to"
	same "$(allocations churn t)" 10
}

@test "a process that is stopped while another runs loses nothing" {
	session_start t 'ustack_packed:*'
	worker_start
	tell relay=100
	kill -STOP "$WORKER_PID"
	preloaded "$WORKER" churn=5
	kill -CONT "$WORKER_PID"
	tell relay=100
	worker_stop
	session_end t
	same "$(ask .complete t) $(allocations relay t) $(allocations churn t)" "true 400 5"
	ustack print t | grep '^\[' | cut -c2-19 | sort -c
}

@test "a program that the provider cannot enter is named" {
	local form how
	for form in ustack ustack_packed; do
		for how in exec spawn; do
			traced $form$how "$form:*" "$PROVIDER" "$WORKER" keep=1 "$how=$BATS_FILE_TMPDIR/static"
			same "$(kinds $form$how)" '[false,"untraced-program"]'
			contains "$(ask .warnings $form$how)" "it ran $BATS_FILE_TMPDIR/static"
		done
	done
}

@test "an exec that fails or is followed, and a spawn, lack nothing" {
	traced t "ustack_packed:*,$LTTNG_EVENTS" "$PROVIDER" "$WORKER" exec=/missing spawn=/missing \
		"spawn=$WORKER" keep=3 "exec=$WORKER"
	same "$(kinds t)" "[true]"
	same "$(ask '.processes | length' t) $(allocations keep_block t)" "3 3"
}

@test "discarded events are counted, in both forms" {
	local form
	for form in ustack ustack_packed; do
		lttng create $form --output="$PWD/$form"
		lttng enable-channel -u --subbuf-size=4k --num-subbuf=2 --read-timer=500000 main
		session_finish $form "$form:*"
		preloaded "$WORKER" churn=50000
		session_end $form
		same "$(ask '[.complete, .summary.lost_events > 0]' $form)" "[false,true]"
		contains "$(ask .warnings $form)" "LTTng discarded"
	done
}

@test "operations that a session's filter drops are missed by their count" {
	lttng create t --output="$PWD/t"
	lttng enable-channel -u main
	lttng enable-event -u -c main ustack_packed:batch --filter 'sequence != 1'
	session_finish t ustack_packed:process,ustack_packed:process_end,ustack_packed:module,ustack_packed:stacks
	preloaded "$WORKER" churn=10000
	session_end t
	contains "$(ask .warnings t)" "lacks 1 of its batches"

	lttng create u --output="$PWD/u"
	lttng enable-channel -u main
	lttng enable-event -u -c main ustack:malloc --filter 'size != 777'
	session_finish u ustack:free,ustack:module,ustack:process,ustack:process_end
	preloaded "$WORKER" keep=1 churn=10
	session_end u
	same "$(kinds u)" '[false,"events-lost"]'
	contains "$(ask .warnings u)" "lacks 10 of its"
}

@test "batches without their stacks keep their totals" {
	traced t ustack_packed:batch,ustack_packed:process,ustack_packed:process_end "$PROVIDER" \
		"$WORKER" churn=1000
	same "$(kinds t)" '[false,"missing-stacks"]'
	same "$(ask '.summary.allocations >= 1000' t)" true
}

@test "a missing context is named" {
	lttng create t --output="$PWD/t"
	lttng enable-event -u 'ustack:*'
	lttng start
	preloaded "$WORKER" keep=1
	session_end t
	run -2 ustack report t
	contains "$output" "lack the vpid context"
	run -0 babeltrace2 t -c filter.ustack.symbolize
	contains "$output" "lack the vpid context"
	contains "$output" "ustack:malloc"
}

@test "a recording leaves out processes that are not its own" {
	ustack record -o t --event 'own:*' -- "$WORKER" "spawn=$BATS_FILE_TMPDIR/tracepoints"
	contains "$(ustack print t)" own:plain
	ustack record -o u --event 'own:*' -- env -u LD_PRELOAD "$BATS_FILE_TMPDIR/tracepoints"
	same "$(ustack print u | grep -c own:)" 0
	contains "$(kinds u)" untraced-program
	same "$(babeltrace2 u -c filter.ustack.symbolize | grep -c own:)" 4
	same "$(babeltrace2 u -c sink.ustack.report --params='format="json"' | jq -c '[.processes[].name]')" '["env"]'
}
