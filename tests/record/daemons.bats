#!/usr/bin/env bats
# `ustack record` starts, shares and stops daemons, and survives their death and its own.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154

load helpers

# Far more than a buffer holds, so that a program which waited for each event would never end.
FLOOD=(--per-call --buffer-size 256K -- subject allocate=10 touch=ready await=go allocate=3000
	touch=done)

setup_file() {
	subject_build
}

no_daemon_answers() {
	run ! lttng --no-sessiond list
}

next_run_cleans_up() {
	ustack record -o next -- subject allocate=8
	is_whole next 8
	daemon_is_gone "$daemon"
	no_daemon_answers
	same "$(ls "$RUN_FOLDER/ustack")" $'daemon.log\nlock'
}

flood_start() {
	record_start "${FLOOD[@]}"
	wait_until is_described trace
}

flood_ends() {
	touch go
	wait_until test -e 'done'
	wait_until has_ended "$program"
}

@test "starts a daemon, and has stopped it when it returns" {
	record_start -- subject allocate=3 touch=ready await=go
	touch go
	job_ends 0
	daemon_is_gone "$daemon"
	no_daemon_answers
	is_whole trace 3
}

@test "the daemons' shortcuts leave the limit alone, but for a worker that closes all" {
	cc -o open_max "$PROGRAMS/record/open_max.c"
	run -0 env LD_PRELOAD="$USTACK_BUILD/provider/.libs/libustack-daemons.so" ./open_max
	same "$output" "$(ulimit -n) 701"
}

@test "its daemons have the shortcuts, and the program does not" {
	record_start -- subject allocate=3 touch=ready await=go
	grep -q libustack-daemons "/proc/$(consumer_of "$daemon")/maps"
	run -1 grep -q libustack-daemons "/proc/$program/maps"
	same "$(grep -c 'ld\.so' "$RUN_FOLDER/ustack/daemon.log")" 0
	touch go
	job_ends 0
}

@test "a signal to the whole process group spares the daemon until the trace is written" {
	background setsid ustack record -o trace -- subject allocate=3 touch=ready await=go
	wait_until test -e ready
	daemon=$(daemon_pid)
	kill -- "-$job"
	job_ends 143
	daemon_is_gone "$daemon"
	same "$(churned trace)" 3
}

@test "an interrupt during set-up leaves nothing, and the program does not run" {
	mkdir -p "$RUN_FOLDER/ustack"
	background flock "$RUN_FOLDER/ustack/lock" subject touch=ready await=go
	wait_until test -e ready
	background ustack record -o trace -- touch ran
	wait_until test -e trace/ustack-manifest
	kill "$job"
	touch go
	job_ends 143
	[ ! -e ran ]
	[ ! -e trace ]
	no_daemon_answers
}

@test "recordings at once do not mix, and the last one stops the daemon" {
	jobs=()
	forms=(--per-call --free-stacks --free-stacks)
	for i in 0 1 2; do
		background ustack record -o "trace$i" "${forms[i]}" -- \
			subject "touch=ready$i" await=go "allocate=10$i" "await=end$i"
		jobs+=("$job")
	done
	wait_until test -e ready0 -a -e ready1 -a -e ready2
	daemon=$(daemon_pid)
	touch go
	for i in 0 1 2; do
		touch "end$i"
		job_ends 0 "${jobs[i]}"
		is_whole "trace$i" "10$i"
		same "$(report '.processes | length' "trace$i")" 1
	done
	daemon_is_gone "$daemon"
}

@test "a daemon in which the user has made a session becomes the user's" {
	record_start -- subject touch=ready await=go
	lttng create mine --no-output
	touch go
	job_ends 0
	left=$(sessions)
	lttng destroy mine
	ustack record -o next -- true
	kill "$daemon"
	wait_until daemon_is_gone "$daemon"
	same "$left" mine
}

@test "the user's saved sessions are not started" {
	mkdir -p "$LTTNG_HOME/.lttng/sessions/auto"
	echo '<sessions><session><name>saved</name></session></sessions>' \
		>"$LTTNG_HOME/.lttng/sessions/auto/saved.lttng"
	run -0 ustack record -o trace -- lttng --no-sessiond list
	rm -r "$LTTNG_HOME/.lttng/sessions"
	[[ $output != *') saved '* ]]
	no_daemon_answers
}

@test "after record is killed the program runs on, and the trace says it is unfinished" {
	flood_start
	kill -KILL "$job"
	job_ends 137
	flood_ends
	next_run_cleans_up
	warns trace unfinished-recording
	same "$(churned trace)" 3010
}

@test "after the session daemon is killed the program runs on, and the trace opens" {
	flood_start
	kill -KILL "$daemon"
	flood_ends
	job_ends 125
	contains "$(<messages)" "the trace ends early: LTTng's session daemon has died"
	daemon_is_gone "$daemon"
	warns trace recording-failed
	next_run_cleans_up
}

@test "a session daemon that dies in the middle of a request is named too" {
	record_start -- subject touch=ready await=go
	process_stop "$daemon"
	# Each request is made by a child of its own.
	wait_until eval 'ps -o comm= --ppid "$job" | grep -x ustack'
	kill -KILL "$daemon"
	touch go
	job_ends 125
	contains "$(<messages)" "the trace ends early: LTTng's session daemon has died"
}

@test "after the consumer daemon is killed the program runs on" {
	flood_start
	kill -KILL "$(consumer_of "$daemon")"
	flood_ends
	job_ends 125
	contains "$(<messages)" "the trace ends early: LTTng's consumer daemon has died"
	daemon_is_gone "$daemon"
	warns trace recording-failed
}

@test "after record and the consumer daemon are both killed the program runs on" {
	flood_start
	kill -KILL "$job" "$(consumer_of "$daemon")"
	flood_ends
	next_run_cleans_up
}

@test "after record and the session daemon are both killed the next run cleans up" {
	flood_start
	kill -KILL "$job" "$daemon"
	wait_until has_ended "$job"
	wait_until has_ended "$daemon"
	next_run_cleans_up
	flood_ends
}

@test "without lttng-sessiond it names the package" {
	fails 125 'install the package lttng-tools' \
		env PATH=/nowhere "$USTACK_BUILD/bin/ustack" record -o trace -- /bin/true
}

@test "the user's own broken daemon is neither used nor stopped" {
	background lttng-sessiond --no-kernel --quiet
	wait_until lttng --no-sessiond list
	ustack record -o first -- true
	kill -KILL "$(consumer_of "$job")"
	wait_until eval 'lttng list --userspace 2>&1 | grep "No UST consumer"'
	if [ "$(id -u)" = 0 ]; then
		fails 125 'lttng-sessiond needs a restart' ustack record -o trace -- true
	else
		TMPDIR=$LTTNG_HOME ustack record -o trace -- subject allocate=5
		is_whole trace 5
	fi
	same "$(sessions)" ''
	lttng --no-sessiond list
}
