#!/usr/bin/env bats
# Sessions that come and go, and programs that are stopped, while a process runs.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build processes processes.c
	daemon_start
}

# steps_start: a program that allocates once for each `step`, until `steps_end`.
steps_start() {
	coproc STEPS { preloaded ./processes steps 3>&-; }
	steps_pid=$!
}

step() {
	echo >&"${STEPS[1]}"
	read -r -u "${STEPS[0]}"
}

steps_end() {
	echo -n q >&"${STEPS[1]}"
	wait "$steps_pid"
}

@test "a program that forks and sleeps in the middle of an event loses nothing" {
	session_start suspended 'ustack:*'
	USTACK_STALL_MS=1200 preloaded ./processes is_suspended
	session_end suspended
	ustack report --format json suspended >report.json
	is_complete
}

@test "a pause is told of, but a new state dump or another session is no pause" {
	for events in ustack ustack_packed; do
		session_start "paused-$events" "$events:*"
		steps_start
		step
		lttng stop --no-wait "paused-$events"
		lttng start "paused-$events"
		step
		session_start "second-$events" "$events:*"
		lttng regenerate statedump -s "second-$events"
		lttng stop --no-wait "paused-$events"
		step
		steps_end
		lttng destroy --all
		ustack report --format json "paused-$events" >report.json
		contains "$(query .warnings)" "stopped and started again"
		ustack report --format json "second-$events" >report.json
		same "$(query '[.warnings[].kind] - ["no-debug-info"]')" '["unseen-beginning"]'
	done
}
