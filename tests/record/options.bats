#!/usr/bin/env bats
# The options, output and exit status of `ustack record`, with a daemon that the user started.
# shellcheck disable=SC2016,SC2154

load helpers

setup_file() {
	subject_build
	daemon_start
}

teardown_file() {
	daemon_stop
}

# events TRACE: each event's name, with how often it occurs.
events() {
	babeltrace2 --no-delta "$1" | awk '{ print $3 }' | sort | uniq -c
}

@test "records the packed form, says what to type next, and leaves standard output alone" {
	run -0 --separate-stderr ustack record -o trace -- subject allocate=5000 signals
	same "$output" 'signals: 0'
	[[ ${stderr_lines[0]} == 'ustack: recorded '*' s to trace ('*'iB, no events lost)' ]]
	same "${stderr_lines[1]}" 'ustack: next: ustack report trace'
	is_whole trace 5000
	contains "$(events trace)" ustack_packed:batch
	[[ $(events trace) != *' ustack:'* ]]
	same "$(ls -A trace)" $'debug\nust\nustack-manifest'
	same "$(sessions)" ''
}

@test "--per-call records an event for each call" {
	ustack record -o trace --per-call -- subject allocate=700
	is_whole trace 700
	same "$(babeltrace2 trace | grep -c 'ustack:malloc:.* ip = .* size = 10[0-6][0-9],')" 700
	[[ $(events trace) != *ustack_packed:* ]]
}

@test "--sample takes a size, and an inherited setting has no say" {
	ustack record -o sampled --sample '0.5 MiB' -- subject allocate=50000
	same "$(report .sample_bytes sampled)" 524288
	USTACK_SAMPLE=1M ustack record -o trace -- subject allocate=100
	is_whole trace 100
}

@test "--free-stacks gives frees their stacks" {
	ustack record -o bare -- subject allocate=1
	ustack record -o trace --free-stacks -- subject allocate=1
	same "$(ustack print bare | grep -c churn)" 1
	same "$(ustack print trace | grep -c churn)" 2
}

@test "--event adds the program's own events, and '*' brings in no second form" {
	cc -O1 -g -DWITH_TRACEPOINT -o marker "$PROGRAMS/record/subject.c" -llttng-ust
	ustack record -o trace --event 'other:*, lttng_ust_tracef:*' -- ./marker mark allocate=9 mark
	contains "$(events trace)" ' 2 lttng_ust_tracef:event'
	ustack record -o all --event '*' --event '*' -- ./marker mark allocate=9
	contains "$(events all)" ' 1 lttng_ust_tracef:event'
	contains "$(events all)" lttng_ust_statedump:bin_info
	[[ $(events all) != *' ustack:'* ]]
	is_whole all 9
}

@test "a full buffer makes the program wait, and with --no-block loses events" {
	ustack record -o waited --per-call --buffer-size 256K -- subject allocate=2000
	is_whole waited 2000

	record_start --per-call --no-block --buffer-size 32K -- \
		subject touch=ready await=go allocate=2000 touch=done
	process_stop "$(consumer_of "$daemon")"
	touch go
	wait_until test -e 'done' || true
	kill -CONT "$(consumer_of "$daemon")"
	job_ends 0
	contains "$(<messages)" "LTTng lost $(report .summary.lost_events trace) events"
	warns trace events-lost
}

@test "--duration ends the recording and lets the program finish" {
	record_start --duration 3s -- subject allocate=10 touch=ready await=go allocate=10
	wait_until grep -q -- '--duration ended the recording' messages
	wait_until eval '[ -z "$(sessions)" ]'
	touch go
	job_ends 0
	same "$(churned trace)" 10
	warns trace ended-early
}

@test "exits as the program did, and the manifest keeps the command and its status" {
	run -7 ustack record -o trace sh -c 'exit 7' -o --help
	contains "$(<trace/ustack-manifest)" "command=sh -c 'exit 7' -o --help"
	contains "$(<trace/ustack-manifest)" status=7
	run -143 ustack record -o killed -- sh -c 'kill $$'
}

@test "a command that cannot run gives 126 or 127, and no trace" {
	touch plain
	printf '#!/no/such/shell\n' >orphan
	chmod +x orphan
	fails 127 "cannot run 'no-such-command': command not found" ustack record -o trace no-such-command
	fails 127 'No such file' ustack record -o trace -- ./missing
	fails 127 'interpreter' ustack record -o trace/below -- ./orphan
	fails 126 'Permission denied' ustack record -o trace -- ./plain
	fails 126 'Is a directory' ustack record -o trace -- /
	same "$(sessions)" ''
}

@test "a script without a first line runs in the shell" {
	echo 'subject allocate=3' >script
	chmod +x script
	ustack record -o trace -- ./script
	is_whole trace 3
}

@test "bad usage gives one line and 125" {
	fails 125 'nothing to record' ustack record -o trace --
	fails 125 'Unknown option --frobnicate' ustack record -o trace --frobnicate -- true
	fails 125 "--sample: 'lots' is not a size" ustack record -o trace --sample lots -- true
	fails 125 '--sample must be more than 0' ustack record -o trace --sample 0 -- true
	fails 125 'it has no unit' ustack record -o trace --duration 30 -- true
	fails 125 "--linger: 'never'" ustack record -o trace --linger never -- true
	fails 125 'at most' ustack record -o trace --buffer-size 1T -- true
	fails 125 "'robot' can match nothing" ustack record -o trace --event robot -- true
	fails 125 'at most 255 bytes' ustack record -o trace --event "a:$(printf '%0300d' 0)" -- true
	fails 125 'not both' ustack record -o trace --pid $$ -- true
	fails 125 'not a process id' ustack record -o trace --pid 12x
	fails 125 'USTACK_SAMPLE' ustack record -o trace --pid $$ --per-call --sample 1M
	fails 125 'exclude each other' ustack record -o trace --relay 127.0.0.1 -- true
	fails 125 '-o needs' ustack record -o '' -- true
}

@test "never overwrites, and does not run the program then" {
	mkdir full
	echo precious | tee full/file >file
	fails 125 'full already exists' ustack record -o full -- touch ran
	fails 125 'file already exists' ustack record -o file -- touch ran
	fails 125 'cannot write the trace to file/below' ustack record -o file/below -- touch ran
	fails 125 'cannot write the trace to /proc/trace' ustack record -o /proc/trace -- touch ran
	same "$(cat file full/*)" $'precious\nprecious'
	[ ! -e ran ]
}

@test "takes an empty folder, makes parents, and copes with awkward names" {
	mkdir empty
	ustack record -o empty/ -- subject allocate=1
	is_whole empty 1
	mkdir -p far/away
	ln -s far/away link
	ustack record -o link/../beside -- subject allocate=3
	is_whole far/beside 3
	run -0 ustack record -o "new/it's: 100% été" -- subject allocate=2
	contains "$(eval "${lines[1]#ustack: next: }")" churn
}

@test "picks a new name for each trace" {
	ustack record -- subject allocate=1
	ustack record -- subject allocate=1
	traces=(ustack-subject-*)
	same "${#traces[@]}" 2
}

@test "keeps the user's preloads, behind the guest" {
	[ -z "$ASAN_RUNTIME" ] || export ASAN_OPTIONS=verify_asan_link_order=0
	run -0 --separate-stderr env LD_PRELOAD='libm.so.6 libz.so.1' \
		ustack record -o trace -- printenv LD_PRELOAD
	[[ $output == /*/libustack-guest.so*:libm.so.6:libz.so.1 ]]
}

@test "finds its libraries in a path with spaces and colons, or says that it is missing" {
	mkdir -p 'a b:c/bin' 'a b:c/provider/.libs'
	cp "$USTACK_BUILD"/bin/ustack{,-collector} 'a b:c/bin'
	cp "$PROVIDER" "$GUEST" 'a b:c/provider/.libs'
	TMPDIR=$LTTNG_HOME 'a b:c/bin/ustack' record -o found -- subject allocate=4
	is_whole found 4

	echo damaged >'a b:c/provider/.libs/libustack.so'
	TMPDIR=$LTTNG_HOME fails 125 'the provider does not load' \
		'a b:c/bin/ustack' record -o trace --per-call -- true
}

@test "a static program runs, and both commands say why it is not recorded" {
	cc -static -o static "$PROGRAMS/record/subject.c"
	run -0 ustack record -o trace -- ./static allocate=5 signals
	contains "$output" 'signals: 0'
	contains "$output" './static is statically linked'
	contains "$(ustack report trace 2>&1)" './static is statically linked'
}

@test "a program built with a sanitizer runs unharmed, without the provider" {
	cc -fsanitize=address -o sanitized "$PROGRAMS/record/subject.c"
	run -0 ustack record -o trace -- ./sanitized allocate=5 signals
	contains "$output" 'signals: 0'
	contains "$output" './sanitized is built with a sanitizer'
	warns trace not-traceable
}

@test "a recording inside a recording gets its own program, once" {
	[ -z "$ASAN_RUNTIME" ] || skip 'ASan cannot run behind a preloaded allocator'
	run -0 ustack record -o outer -- sh -c \
		'subject allocate=11; ustack record -o inner -- subject allocate=20'
	contains "$output" 'inside another recording'
	is_whole inner 20
	same "$(churned outer)" 11
}

@test "leaves the user's sessions, current session and daemon alone" {
	session_start ustack-mine 'ustack:*'
	before=$(session_status)
	ustack record -o trace -- subject allocate=5
	ustack record -o per-call --per-call -- subject allocate=6
	same "$(session_status)" "$before"
	same "$(sessions)" ustack-mine
	session_end ustack-mine
	is_whole trace 5
	is_whole per-call 6
	# Only the provider writes to other sessions.
	same "$(churned ustack-mine)" 6
}

@test "says so if the user destroys its session" {
	record_start -- subject allocate=5 touch=ready await=go
	lttng destroy --all
	touch go
	job_ends 125
	contains "$(<messages)" 'another program destroyed the LTTng session'
	warns trace recording-failed
}

@test "every command says when a repeated option's value is dropped" {
	run -0 ustack record -o other -o trace -- true -o more
	same "$(grep -c 'takes one value' <<<"$output")" 1
	contains "$output" "--output takes one value, so 'trace' is used and 'other' is ignored"
	for command in report print baseline check bundle 'diff trace'; do
		# shellcheck disable=SC2086
		run ustack $command --sysroot a --sysroot / trace
		contains "$output" "--sysroot takes one value, so '/' is used and 'a' is ignored"
	done
	run -0 --separate-stderr ustack report -f json --format json trace
	same "$stderr" ''
}
