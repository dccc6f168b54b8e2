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
	steps_pid=$STEPS_PID
}

step() {
	echo >&"${STEPS[1]}"
	read -r -u "${STEPS[0]}"
}

steps_end() {
	echo -n q >&"${STEPS[1]}"
	wait "$steps_pid"
}

@test "a program that is stopped in the middle of an event loses nothing" {
	session_start suspended 'ustack:*'
	USTACK_STALL_MS=600 preloaded ./processes is_suspended
	session_end suspended
	ustack report --format json suspended >report.json
	is_complete
}
