# What the tests of `ustack record` share. Each test runs in a folder of its own.
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154

load ../common

if [ "$(id -u)" = 0 ]; then
	RUN_FOLDER=/run/lttng
else
	RUN_FOLDER=$LTTNG_HOME/.lttng
fi

# subject_build: for setup_file. Puts `subject` in PATH.
subject_build() {
	cc -O1 -g -o "$BATS_FILE_TMPDIR/subject" "$PROGRAMS/record/subject.c"
	export PATH=$BATS_FILE_TMPDIR:$PATH
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	background_end
}

# background COMMAND...: starts COMMAND, with its pid in $job, and ends it with the test.
background() {
	"$@" 3>&- &
	job=$!
}

background_end() {
	local pids
	touch go
	mapfile -t pids < <(jobs -p)
	[ ${#pids[@]} = 0 ] || kill "${pids[@]}" 2>/dev/null || true
	[ ${#pids[@]} = 0 ] || wait "${pids[@]}" 2>/dev/null || true
}

# A daemon writes over the file of one that was killed, so the end of a longer pid may follow its own.
daemon_pid() {
	head -n 1 "$RUN_FOLDER/lttng-sessiond.pid"
}

# record_start ARGUMENT...: records to ./trace in the background, until the program creates
# ./ready. Messages go to ./messages. Sets $job, $program, and $daemon to the session daemon's pid.
record_start() {
	background ustack record -o trace "$@" 2>messages
	wait_until test -e ready
	program=$(<ready)
	daemon=$(daemon_pid)
}

# job_ends STATUS [PID]
job_ends() {
	local actual=0
	wait "${2:-$job}" || actual=$?
	[ ! -e messages ] || cat messages
	same "$actual" "$1"
}

# fails STATUS MESSAGE COMMAND...: COMMAND says one line, on standard error, and leaves no ./trace.
fails() {
	run "-$1" --separate-stderr "${@:3}"
	same "$output" ''
	same "${#stderr_lines[@]}" 1
	contains "$stderr" "$2"
	[ ! -e trace ]
}

# report FILTER TRACE...
report() {
	ustack report --format json "${@:2}" | jq -r "$1"
}

# churned TRACE...: how many allocations the subject's churn() made.
churned() {
	# shellcheck disable=SC2016
	report '.frames as $frames | [.sites[] | select(.stack != [] and
		$frames[.stack[0]].function == "churn") | .allocations] | add // 0' "$@"
}

# is_whole TRACE ALLOCATIONS
is_whole() {
	same "$(churned "$1")" "$2"
	same "$(report .complete "$1")" true
}

# warns TRACE KIND
warns() {
	same "$(report .complete "$1")" false
	contains "$(report '.warnings[].kind' "$1")" "$2"
}

# has_ended PID: so have all its threads, the last of which closes its files.
has_ended() {
	! ps -L -o stat= -p "$1" | grep -qv '^Z'
}

# has_stopped PID
has_stopped() {
	! ps -L -o stat= -p "$1" | grep -qv '^T'
}

# process_stop PID: its other threads work on until the one that gets the signal has had its turn.
process_stop() {
	kill -STOP "$1"
	wait_until has_stopped "$1"
}

# is_described TRACE: its metadata describes the subject's per-call events. The daemons write that
# in their own time, and a trace that ends before then cannot be read.
is_described() {
	local event
	for event in process module thread_name resident malloc free; do
		grep -q "\"ustack:$event\"" "$1"/ust/uid/*/*/metadata || return
	done
}

# daemon_is_gone PID: neither that session daemon nor anything it started still runs.
daemon_is_gone() {
	same "$(ps -o stat=,comm= -s "$1" | awk '!/^Z/')" ''
}

# consumer_of PID: the consumer daemon of that session daemon.
consumer_of() {
	ps -o pid=,comm= --ppid "$1" | awk '$2 == "lttng-consumerd" { print $1 }'
}

# sessions: the names of the daemon's sessions.
sessions() {
	lttng --no-sessiond --mi=xml list | grep -oP '<session><name>\K[^<]*' | sort | xargs
}

# The current session's name, state and events, without the counters that a program moves.
session_status() {
	lttng --mi=xml status | grep -oP '<(name|enabled)>[^<]*'
}

# in_namespaces UNSHARE_OPTION... -- SCRIPT: runs SCRIPT with the right to mount and to name the host.
in_namespaces() {
	local user=()
	[ "$(id -u)" = 0 ] || user=(--user --map-current-user --keep-caps)
	unshare "${user[@]}" "${@:1:$#-2}" sh -ec "${!#}"
}

needs_namespaces() {
	in_namespaces --mount --uts --pid --fork --mount-proc -- 'mount -t tmpfs tmpfs /dev/shm' ||
		skip 'this machine gives no private namespaces'
}
