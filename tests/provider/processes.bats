#!/usr/bin/env bats
# The provider across fork, exec and every kind of end.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	ulimit -c 0
	build processes processes.c -Wl,-z,now
	daemon_start
}

# ending SCENARIO: the last allocations of the main thread and of a sleeping one are in the trace.
ending() {
	for form in packed provider; do
		record_unchanged "$form" ./processes "$1"
		same "$(under in_parent) / $(under in_sleeper)" "1 100 100 / 1 400 400"
		is_complete
	done
}

# limited OPTION...: records a program under prlimit's limits. LTTng would wait an hour for its daemon.
# A traced shell could not set them, since it is over them already and goes on allocating.
limited() {
	record provider -- timeout -s KILL 60 env LTTNG_UST_REGISTER_TIMEOUT=3600000 \
		prlimit "$@" ./processes successor
	same "$status" 3
}

@test "a forked child has a heap of its own" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./processes forks
		same "$(under in_parent) / $(under in_child)" "1 100 100 / 1 200 200"
		same "$(query '.processes | length')" 2
		is_complete
	done
}

@test "fork works beside LTTng's own fork helper" {
	LD_PRELOAD=liblttng-ust-fork.so.1 record_unchanged provider ./processes forks
	same "$(under in_parent) / $(under in_child)" "1 100 100 / 1 200 200"
	is_complete
}

@test "a child is followed after a process title has taken the environment's place" {
	record_unchanged provider ./processes forks_with_title
	same "$(under in_child)" "1 200 200"
	is_complete
}

@test "fork stays no cancellation point" {
	for form in packed provider; do
		record_unchanged "$form" ./processes forks_when_cancelled
		same "$output" "1 children, statuses 0x700"
	done
}

@test "vfork and posix_spawn are followed" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./processes spawns
		same "$(under in_parent) / $(under in_successor)" "1 100 100 / 2 600 600"
		is_complete
	done
}

@test "so is pidfd_spawn, or its child is missed aloud" {
	./processes spawns_by_pidfd || skip 'this C library or kernel has no pidfd_spawn'
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./processes spawns_by_pidfd
		same "$(under in_successor)" "1 300 300"
		is_complete
		record_unchanged "$form" ./processes spawns_untraced_by_pidfd
		has_warning untraced-program
	done
}

@test "a limit of a billion descriptors costs no memory, and the program still sees it" {
	build libhuge_limit.so huge_limit.c -shared -fPIC
	# shellcheck disable=SC2016
	run -0 env LD_PRELOAD="$PROVIDER:$PWD/libhuge_limit.so" sh -c 'ulimit -n; exec grep VmHWM /proc/self/status'
	same "${lines[0]}" 1000000000
	[ "${lines[1]//[!0-9]/}" -lt 32768 ]
}

@test "every workaround for LTTng takes effect" {
	record provider -- ./processes forks
	same "$(query '[.warnings[] | select(.kind == "workaround-failed")]')" '[]'
	# This one cannot: the value is too long to keep.
	HOME=/$(printf '%0300d' 0) record provider -- ./processes forks
	has_warning workaround-failed
}

@test "blocks are gone at an exec, but not at one that fails" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./processes execs
		same "$(under in_parent) / $(under in_successor)" "2 200 0 / 1 300 300"
		is_complete
	done
}

@test "a child that escapes tracing is reported, and does not pass for its parent" {
	for scenario in execs_untraced clones forks_confined; do
		record_unchanged provider ./processes "$scenario"
		same "$(under in_parent) / $(under in_child)" "1 100 100 / 0 0 0"
		has_warning untraced-program
	done
}

@test "the tracer's threads need little stack" {
	limited --stack=1024000000 --as=921600000
	same "$(under in_successor)" "1 300 300"
}

@test "a program runs at once where LTTng lacks descriptors, memory or threads" {
	for limit in --nofile=9 --as=8192000; do
		limited "$limit"
		contains "$(query .warnings)" 'could not start'
	done
	record provider -- timeout -s KILL 60 \
		env LTTNG_UST_REGISTER_TIMEOUT=3600000 ./processes forks_without_threads
	same "$output" "1 children, statuses 0x300"
	has_warning untraced-program
}

@test "a daemon that closes every descriptor sees only its own" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./processes daemonizes
		same "$(under in_parent) / $(under churn)" "1 100 100 / 20000 960000 0"
		is_complete
	done
}

@test "fork handlers may allocate, and wait for threads that do" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./processes forks_among_threads
		same "$(under in_child) / $(under fork_prepare)" "10 2000 2000 / 10 480 0"
		same "$(under fork_finish)" "20 960 0"
		is_complete
	done
}

@test "nothing is lost at exit, _exit, quick_exit or syscall(SYS_exit_group)" {
	ending ends_by_exit
	ending ends_by_underscore_exit
	ending ends_by_quick_exit
	ending ends_by_system_call
}

@test "a process ends after its main thread has called syscall(SYS_exit)" {
	for form in packed provider; do
		record_unchanged "$form" timeout -s KILL 60 ./processes only_thread_ends
		same "$status / $(under in_parent)" "9 / 1 100 100"
		is_complete
		record_unchanged "$form" timeout -s KILL 60 ./processes main_thread_ends
		same "$status / $(under in_sleeper)" "0 / 1 400 400"
		is_complete
	done
}

@test "nothing is lost at abort, with or without a handler" {
	ending ends_by_abort
	ending ends_by_handled_abort
	ending ends_by_slow_abort
}

@test "a program that jumps out of abort is followed further" {
	ending survives_abort
}

@test "nothing is lost at a fault or a fatal signal" {
	ending ends_by_fault
	ending ends_by_term
	ending ends_by_real_time_signal
	ending ends_by_reset_handler
}

@test "a handler on a small alternate stack can end the process" {
	for scenario in aborts_on_small_stack:134 exits_on_small_stack:7; do
		record provider -- ./processes "${scenario%:*}"
		same "$status / $(under in_sleeper)" "${scenario#*:} / 1 400 400"
		is_complete
	done
}

@test "a handler that exits leaves no event half written" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./processes exits_in_handlers
		same "$(under in_child)" "10 2000 2000"
		is_complete
	done
}

@test "other threads lose nothing at an exec" {
	for form in packed provider; do
		record_unchanged "$form" ./processes ends_by_exec
		same "$(under in_sleeper) / $(under in_successor)" "1 400 0 / 1 300 300"
		is_complete
	done
}

@test "an exec ends the process, whichever thread calls it" {
	for form in packed provider; do
		record_unchanged "$form" ./processes thread_execs
		same "$(under in_parent) / $(under in_child)" "1 100 0 / 1 200 0"
		same "$(query '[.processes[].end, ([.processes[].pid] | unique | length)]')" '["exec","exit",1]'
		is_complete
	done
}

@test "fork gets through while it waits for a stream whose owner allocates" {
	record_unchanged packed ./processes forks_behind_streams
	same "$(under in_sleeper) / $(under in_successor)" "1 400 400 / 1 300 300"
	is_complete
}

sleeper_is_written() {
	ustack report --format json trace >report.json
	same "$(under in_parent) / $(under in_sleeper)" "1 100 100 / 1 400 400"
}

@test "after SIGKILL all before the last watermark is there, and the report says so" {
	rm -rf trace
	{
		wait_until sleeper_is_written || true
		touch seen
	} 3>&- &
	record provider -- ./processes ends_by_kill
	same "$status" 137
	# shellcheck disable=SC2154
	[[ $stderr != *'no events lost'* ]]
	same "$(under in_parent) / $(under in_sleeper)" "1 100 100 / 1 400 400"
	same "$(query .complete)" false
	has_warning unfinished-process
}

@test "a killed descendant makes a per-call trace incomplete" {
	record per-call -- sh -c './processes kills_itself; true'
	has_warning unfinished-process
}

@test "the program sees only the signal actions that it set" {
	record_unchanged provider ./processes sees_its_own_actions
	same "$(under in_parent)" "2 200 200"
	is_complete
}

@test "a shell script, make and Python's subprocess are followed" {
	needs /usr/bin/python3
	printf 'all: a b\na b:\n\t@./processes successor || true\n' >Makefile
	cat >script <<-'END'
		exec 3>three 4>four
		echo "$(echo piped | cat)" >&3
		make -s -j2
		/usr/bin/python3 -c 'import subprocess; print(subprocess.call(["./processes", "successor"]))'
		cat three four
	END
	for form in "${FORMS[@]}"; do
		MAKEFLAGS='' record_unchanged "$form" sh script
		same "$(under in_successor)" "3 900 900"
		is_complete
	done
}
