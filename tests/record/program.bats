#!/usr/bin/env bats
# The recorded program keeps its signals, descriptors and terminal, and its descendants are followed.
# shellcheck disable=SC2016,SC2154

load helpers

setup_file() {
	subject_build
	daemon_start
}

teardown_file() {
	daemon_stop
}

# on_terminal KEYS COMMAND: runs COMMAND on a terminal of its own, and types KEYS when it is ready.
on_terminal() {
	{
		wait_until test -e ready
		printf '%b' "$1"
		wait_until grep -q finished=true trace/ustack-manifest
	} | SHELL=/bin/sh script --quiet --return --command "exec env --default-signal $2" /dev/null
}

@test "the signal mask and ignored signals are as untraced" {
	odd=(env --block-signal='USR1,TERM' --ignore-signal='CHLD,HUP' --default-signal=PIPE)
	# Only the low bits: glibc takes two signals for itself in any program with threads.
	show=(sed -En 's/^(SigBlk|SigIgn).*(.{7})$/\1 \2/p' /proc/self/status)
	contains "$("${odd[@]}" "${show[@]}")" 'SigBlk 0004200'
	same "$("${odd[@]}" ustack record -o odd -- "${show[@]}")" "$("${odd[@]}" "${show[@]}")"
	same "$(ustack record -o plain -- "${show[@]}")" "$("${show[@]}")"
}

@test "descriptors pass through, and none of ustack's is added" {
	same "$(echo in | ustack record -o trace -- sh -c 'cat >&7' 7>&1 >/dev/null)" in
	same "$(ustack record -o listed -- env -u LD_PRELOAD ls /proc/self/fd)" "$(ls /proc/self/fd)"
}

@test "closed standard descriptors stay closed" {
	ustack record -o trace -- sh -c 'subject allocate=2
		[ ! -e /proc/$$/fd/0 ] && [ ! -e /proc/$$/fd/1 ] && [ ! -e /proc/$$/fd/2 ]' <&- >&- 2>&-
	is_whole trace 2
}

@test "a pipe closes when the program closes it" {
	ustack record -o trace -- sh -c 'exec >&-; subject await=go' | { cat && touch go; }
	contains "$(<trace/ustack-manifest)" status=0
}

@test "the process group and session are as untraced" {
	same "$(ustack record -o trace -- sh -c 'ps -o pgid=,sid=,tty= $$')" \
		"$(sh -c 'ps -o pgid=,sid=,tty= $$')"
}

@test "the program reads from its terminal" {
	run -0 on_terminal 'word\n' \
		"ustack record -o trace -- sh -c 'touch ready; read x </dev/tty; echo got \$x'"
	contains "$output" 'got word'
}

@test "Ctrl-C ends the program and leaves a readable trace" {
	run -130 on_terminal '\003' 'ustack record -o trace -- subject allocate=40 touch=ready await=go'
	contains "$output" 'next: ustack report trace'
	same "$(churned trace)" 40
	same "$(sessions)" ''
}

@test "a program that handles Ctrl-C gets it once, and is recorded to its end" {
	run -0 on_terminal '\003' \
		'ustack record -o trace -- subject catch touch=ready await=caught allocate=9000 signals'
	contains "$output" 'signals: 1'
	is_whole trace 9000
}

@test "SIGTERM and SIGHUP are passed on" {
	for signal in TERM HUP; do
		mkdir "$BATS_TEST_TMPDIR/$signal"
		cd "$BATS_TEST_TMPDIR/$signal"
		record_start -- subject allocate=30 touch=ready await=go
		kill -"$signal" "$job"
		job_ends $((128 + $(kill -l "$signal")))
		has_ended "$program"
		same "$(churned trace)" 30
		same "$(sessions)" ''
	done
}

@test "a killed program leaves all its operations, and a warning" {
	record_start -- subject allocate=30 touch=ready await=go
	wait_until eval 'same "$(churned trace)" 30'
	kill -KILL "$program"
	job_ends 137
	is_whole trace 30
	contains "$(report '.warnings[].kind' trace)" killed
	same "$(sessions)" ''
}

@test "a daemon is followed after the command has ended" {
	record_start --linger forever -- subject daemon touch=ready await=go allocate=50
	wait_until grep -q "still recording subject (pid $program)" messages
	touch go
	job_ends 0
	is_whole trace 50
}

@test "a descendant that outlives --linger runs on, and the trace says so" {
	record_start --linger 500ms -- subject daemon allocate=5 touch=ready await=go touch=done
	job_ends 0
	contains "$(<messages)" "ended before subject (pid $program) did"
	warns trace ended-early
	touch go
	wait_until test -e 'done'
}

@test "a signal ends the wait for descendants, but not the descendants" {
	record_start --linger forever -- subject daemon touch=ready await=go touch=done
	wait_until grep -q 'still recording' messages
	kill "$job"
	job_ends 0
	touch go
	wait_until test -e 'done'
}

@test "children that ustack inherits are not waited for" {
	run -0 sh -c 'subject await=go >&- 2>&- 3>&- & exec ustack record -o trace -- true'
	same "${#lines[@]}" 2
}
