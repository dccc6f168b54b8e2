#!/usr/bin/env bats
# Stopping has a deadline, whatever state LTTng is in.
# shellcheck disable=SC2154

load helpers

setup_file() {
	subject_build
}

@test "a process killed in the middle of an event is noted" {
	cc -I"$PROGRAMS/record" -o wedge "$PROGRAMS/record/wedge.c" -llttng-ust
	record_start --event 'wedge:*' -- sh -c 'subject allocate=5 touch=ready await=go; exec ./wedge'
	touch go
	job_ends 137
	contains "$(<messages)" 'killed while writing an event'
	contains "$(<trace/ustack-manifest)" kind=stuck-buffer
	daemon_is_gone "$daemon"
}

@test "a consumer daemon that hangs is given up" {
	record_start -- subject allocate=5 touch=ready await=go
	process_stop "$(consumer_of "$daemon")"
	touch go
	job_ends 125
	contains "$(<messages)" 'LTTng did not answer within'
	contains "$(<trace/ustack-manifest)" kind=recording-failed
	daemon_is_gone "$daemon"
}
