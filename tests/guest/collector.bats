#!/usr/bin/env bats
# `ustack record` and its collector: what they hold, and what happens when one of them stops.
# shellcheck disable=SC2016,SC2154

load ../record/helpers

setup_file() {
	gcc -D_GNU_SOURCE -O2 -g -pthread -o "$BATS_FILE_TMPDIR/lodger" "$PROGRAMS/guest/lodger.c"
	export PATH=$BATS_FILE_TMPDIR:$PATH
	daemon_start
}

teardown_file() {
	daemon_stop
}

# lodger_start [OPTION]...: sets $collector, once the program waits for ./go.
lodger_start() {
	record_start "$@" -- lodger churns_when_told
	collector=$(ps -o pid=,comm= --ppid "$job" | awk '$2 ~ /^ustack-collect/ { print $1 }')
}

lodger_run() {
	touch go
	wait_until test -e 'done'
}

@test "the session tracks only the collector, so other providers stay dormant" {
	lodger_start
	tracked=$(lttng --mi=xml list "$(sessions)" | grep -oP '<vpid><type><id>\K\d+')
	touch go end
	job_ends 0
	same "$tracked" "$collector"
	is_whole trace 60000
}

@test "the program runs on when the collector is killed" {
	lodger_start
	kill -KILL "$collector"
	lodger_run
	touch end
	job_ends 125
	contains "$(<messages)" 'the collector has died'
	warns trace recording-failed
}

@test "the collector ends the trace and itself when record is killed" {
	lodger_start
	kill -KILL "$job"
	wait_until has_ended "$collector"
	lodger_run
	touch end
	ustack record -o next -- true
	warns trace unfinished-recording
}

# stopped_run [OPTION]...: the program makes 120,000 operations while the collector is stopped.
stopped_run() {
	lodger_start "$@"
	kill -STOP "$collector"
	lodger_run
	kill -CONT "$collector"
	touch end
	job_ends 0
	warns trace events-lost
	dropped=$(report '.warnings[].message' trace | grep -oP '\d+(?= of its operations were dropped)')
	# The last allocation may have been kept without its free.
	same "$(((120000 - dropped + 1) / 2))" "$(churned trace)"
}

@test "a writer waits for a stopped collector only for a time, and counts what it drops" {
	stopped_run
	contains "$(<messages)" 'were dropped'
}

@test "with --no-block it counts them too" {
	stopped_run --no-block
	contains "$(report '.warnings[].message' trace)" --no-block
}

@test "operations that wait in rings are not the program's resident memory" {
	own=$(ustack record -o trace -- lodger prints_resident_without_rings)
	same "$(report "(.processes[0].resident.total_bytes - $own | fabs) < 1e6" trace)" true
}

@test "a limit on the size of files that leaves too few rings loses no thread" {
	prlimit --fsize=$((1100 << 20)) ustack record -o trace -- lodger has_600_threads
	is_whole trace 600
}

@test "record holds no pipe open that the program has closed" {
	mkfifo first other
	background sh -c 'cat first & cat other; wait; touch closed'
	ustack record -o trace -- sh -c 'exec >&- 7>&-
		timeout 20 sh -c "until [ -e closed ]; do sleep 0.02; done"' >first 7>other 3>&-
}

# interrupted SCRIPT: prints how record ends when its whole process group gets SIGINT.
interrupted() {
	rm -rf trace
	perl -e '$SIG{INT} = "DEFAULT"; system "setsid", @ARGV; print $?' ustack record -o trace -- sh -c "$1"
}

@test "record dies of Ctrl-C where the program does, and only there" {
	same "$(interrupted 'kill -INT 0; sleep 20')" 2
	ustack report trace >/dev/null
	same "$(interrupted 'trap "exit 130" INT; kill -INT 0; sleep 20')" $((130 << 8))
}
