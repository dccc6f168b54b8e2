#!/usr/bin/env bats
# Which calls an attached guest sees, and that detaching gives them back.
# shellcheck disable=SC2016,SC2154

load helpers

setup_file() {
	programs_build
	for name in first second; do
		c++ -O1 -g -shared -fPIC -DWORK="${name}_plugin" -o "$name.so" "$PROGRAMS/attach/plugin.cpp"
	done
	daemon_start
}

teardown_file() {
	daemon_stop
}

@test "each recording has exactly its own calls, and leaves the bindings and descriptors as they were" {
	serve server 'churn 1'
	descriptors=$(ls "/proc/$service/fd")
	attach one --pid "$service"
	ask bindings 'libustack-guest.so libustack-guest.so'
	ask 'churn 20'
	ask 'first 4'
	detach
	contains "$(<messages)" 'no events lost'
	ask bindings 'libc.so.6 libc.so.6'
	ask 'churn 300'

	attach sampled --pid "$service" --sample 64K
	ask 'churn 20000'
	detach
	attach two --pid "$service" --free-stacks
	ask 'churn 5'
	detach
	same "$(ls "/proc/$service/fd")" "$descriptors"
	ask bindings 'libc.so.6 libc.so.6'

	is_whole one 20
	same "$(under churn unfreed_blocks one) $(under first_call allocations one)" '0 4'
	same "$(report .sample_bytes sampled)" 65536
	estimate=$(churned sampled)
	((estimate > 14000 && estimate < 26000))
	is_whole two 5
	same "$(under churn temporary two)" 5
	ustack print --event '*:free' two | grep -q '#0  churn'
}

@test "libraries that load later are seen from their constructors on, even at a used address" {
	serve server
	attach trace --pid "$service"
	ask "plugin $BATS_FILE_TMPDIR/first.so"
	ask "plugin $BATS_FILE_TMPDIR/second.so"
	ask "plugin $BATS_FILE_TMPDIR/second.so"
	detach
	ask "plugin $BATS_FILE_TMPDIR/first.so"
	same "$(under plugin_start allocations trace)" 9
	same "$(under first_plugin allocations trace) $(under second_plugin allocated_bytes trace)" '5 770'
	same "$(report .complete trace)" true
}

@test "a non-PIE executable that has taken the address of free" {
	cc -O1 -g -pthread -fno-pie -no-pie -o fixed "$PROGRAMS/attach/server.c"
	serve ./fixed 'churn 1'
	attach trace --pid "$service"
	ask 'churn 9'
	detach
	ask 'churn 1'
	is_whole trace 9
	same "$(under churn unfreed_blocks trace)" 0
}

@test "other allocators, with their own operator new, and a dormant provider" {
	needs_library libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so
	for library in libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so "$PROVIDER"; do
		rm -rf trace
		serve env LD_PRELOAD="$library" server
		attach trace --pid "$service" --free-stacks
		ask 'churn 6'
		ask "plugin $BATS_FILE_TMPDIR/first.so"
		detach
		ask 'churn 1'
		is_whole trace 6
		same "$(under first_plugin allocations trace) $(under first_plugin unfreed_blocks trace)" '5 0'
	done
}

@test "a process whose libc and executable have been replaced on disk" {
	mkdir lib
	cp "$(ldd "$BATS_FILE_TMPDIR/server" | awk '/libc\.so/ { print $3 }')" lib
	cp "$BATS_FILE_TMPDIR/server" old
	serve env LD_LIBRARY_PATH="$PWD/lib" ./old
	rm lib/libc.so.6 old
	cp /bin/true old
	attach trace --pid "$service"
	ask 'churn 8'
	detach
	ask bindings 'libc.so.6 libc.so.6'
	is_whole trace 8
}

@test "several pids, as a list or repeated, and not their children" {
	busy_start poll
	serve server
	attach trace --pid "$job,$service" --pid "$service"
	contains "$(<messages)" "recording processes $job, $service"
	ask 'churn 2'
	ask 'fork 30'
	ask 'spawn churn 400'
	detach
	is_whole trace 2
	same "$(report '.processes[].pid' trace | sort | xargs)" "$(printf '%s\n' "$job" "$service" | sort | xargs)"
}

@test "--children follows present ones, forks, and programs that they start" {
	mkfifo wake
	serve server 'worker wake'
	attach trace --pid "$service" --children
	contains "$(<messages)" 'attached to 2 processes'
	cat wake
	ask 'fork 30' hooked
	ask 'forkexec churn 400'
	ask 'spawn churn 5000'
	detach
	ask 'fork 1'
	is_whole trace 5437
}

@test "a fork does not wait for ever on a thread that its own handlers wait for" {
	serve server guard
	attach trace --pid "$service" --children --sample 1K
	for _ in {1..50}; do
		ask 'fork 0' hooked
	done
	detach
	same "$(report '.processes | length' trace)" 51
}

@test "a process that starts another program is attached to again, and the gap is owned up to" {
	serve server
	attach trace --pid "$service"
	ask exec hello
	wait_until ask bindings 'libustack-guest.so libustack-guest.so'
	ask 'churn 3'
	echo exit >&"$requests"
	job_ends 0 "$recorder"
	same "$(churned trace)" 3
	warns trace unseen-beginning
}

@test "a process that another ustack has is refused, until that one is killed" {
	serve server
	attach first --pid "$service"
	fails 125 'another ustack is recording it' ustack record -o trace --pid "$service"
	ask 'churn 1'
	kill -KILL "$recorder"
	job_ends 137 "$recorder"
	ask 'churn 100000'
	wait_until ustack record -o brief --pid "$service" --duration 1ms
	ask bindings 'libc.so.6 libc.so.6'
}

@test "from the host into a container that has neither ustack nor the host's files" {
	needs_namespaces
	mkdir -p root/{proc,app,old}
	cp "$BATS_FILE_TMPDIR/server" root/app
	for file in $(ldd root/app/server | grep -o '/[^ ]*'); do
		install -D "$file" "root$file"
	done
	serve unshare --user --map-root-user --mount --net --ipc --pid --fork --kill-child sh -ec '
		mount --bind root root; mount -t proc proc root/proc; cd root
		PATH=$PATH:/usr/sbin:/sbin pivot_root . old; exec /app/server'
	attach trace --pid "$(ps -o pid= --ppid "$service")"
	ask 'churn 11'
	detach
	echo exit >&"$requests"
	rm -r root
	is_whole trace 11
}

@test "what is freed through an earlier copy of free is not called leaked" {
	cc -g -o copier "$PROGRAMS/attach/copier.c"
	for way in copy direct; do
		serve ./copier "$way"
		attach "$way" --pid "$service" --leaks
		ask work
		detach
	done
	same "$(report '.summary | "\(.leaked_bytes) \(.maybe_leaked_blocks > 0)"' copy)" '0 true'
	run -3 ustack check --max-leaked 0 copy
	contains "$output" 'holds a pointer to `free`'
	same "$(report '.summary.leaked_bytes > 0' direct)" true
	run -1 ustack check --max-leaked 0 direct
}
