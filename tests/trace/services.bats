#!/usr/bin/env bats
# LTTng's ways of tracing a program that keeps running: the recipes of docs/guides/lttng.md.

load helpers

setup_file() {
	programs_build
	daemon_start
	relay_start
}

teardown_file() {
	daemon_stop
	relay_stop
}

@test "a late session and a second one get the stacks and modules that they need" {
	local form
	worker_start
	tell keep=10
	for form in ustack ustack_packed; do
		flushing_start "first-$form" "$form:*"
		wait_until has_events "first-$form" :process: 1
		tell churn=100
		wait_until has_churned "first-$form" 100
		flushing_start "second-$form" "$form:*"
		tell churn=10
		wait_until has_churned "second-$form" 10
		session_end "first-$form"
		session_end "second-$form"
		same "$(allocations churn "first-$form") $(allocations churn "second-$form")" "110 10"
	done
	worker_stop
	for form in ustack ustack_packed; do
		same "$(kinds "second-$form")" '[false,"unfinished-process","unseen-beginning"]'
	done
}

@test "attaching ends at the last watermark, and is complete" {
	worker_start
	ustack record -o t --pid "$WORKER_PID" 2>messages 3>&- &
	wait_until grep 'recording process' messages
	tell churn=1
	wait_until has_churned t 1
	wait_until has_events t watermark 2
	echo churn=2000000000 >&"$COMMANDS"
	kill -INT $!
	wait $!
	same "$(kinds t)" "[true]"
	same "$(ask '.summary.allocations > 0' t)" true
}

# flight_recorder_start NAME
flight_recorder_start() {
	lttng create "$1" --snapshot --output="$PWD/$1"
	lttng enable-channel -u --subbuf-size=16k --num-subbuf=4 main
}

@test "a snapshot resolves with its modules in a channel of their own" {
	flight_recorder_start t
	lttng enable-channel -u modules
	lttng enable-event -u -c modules 'ustack:process*,ustack:module*,ustack:thread_name'
	lttng enable-event -u -c main 'ustack:*' --exclude 'ustack:process*,ustack:module*,ustack:thread_name'
	lttng add-context -u -t vpid -t vtid -t ip
	lttng start
	worker_start
	lttng snapshot record "$PWD/early"
	same "$(kinds early)" '[false,"unfinished-process"]'
	tell churn=2000 keep=321
	lttng snapshot record
	worker_stop
	same "$(kinds t)" '[false,"events-lost","unfinished-process"]'
	run -3 ustack check --max-allocations 1999 t
	same "$(callers 321 t)" keep_block
	same "$(ask '.summary.allocations < 2000' t)" true
	same "$(kinds t | grep -c missing-modules)" 0

	# As lttng-tools 2.15 writes it.
	local folder=(t/*/ust/uid/*/*)
	babeltrace2 --output-format=ctf-metadata "${folder[0]}" >plain
	mv plain "${folder[0]}/metadata"
	same "$(kinds t)" '[false,"events-lost","unfinished-process"]'
}

snapshot_names() {
	rm -rf t/after*
	lttng snapshot record -n after
	[ "$(callers 321 t/after*)" = "$1" ]
}

@test "a snapshot that has lost its modules says so, and resolves after a regeneration" {
	flight_recorder_start t
	session_finish t 'ustack:*'
	# Buffers are per CPU, and only a busy one forgets.
	taskset -pc "$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" $BASHPID
	worker_start
	tell churn=2000 keep=321
	lttng snapshot record -n before
	lttng regenerate statedump
	wait_until snapshot_names keep_block
	worker_stop
	same "$(callers 321 t/before*) $(callers 321 t/after*)" "?? keep_block"
	contains "$(ask .warnings t/before*)" "lttng regenerate statedump"
	same "$(allocations keep_block t/after*) $(allocations keep_block t)" "1 1"
}

@test "rotated chunks read as one, and a later one resolves or says what it lacks" {
	local form chunks
	for form in ustack:missing-modules ustack_packed:missing-stacks; do
		mkdir "$BATS_TEST_TMPDIR/${form%:*}"
		cd "$BATS_TEST_TMPDIR/${form%:*}"
		flushing_start t "${form%:*}:*"
		worker_start
		tell churn=1
		wait_until has_churned t 1
		lttng rotate t
		tell churn=10
		wait_until has_churned t 11
		lttng rotate t
		tell churn=100
		lttng regenerate statedump -s t
		wait_until has_events t :process: 2
		worker_stop
		session_end t
		chunks=(t/archives/*)
		same "$(allocations churn t) $(kinds t)" "111 [true]"
		same "$(allocations churn "${chunks[2]}" "${chunks[0]}" "${chunks[1]}" t)" 111
		contains "$(kinds "${chunks[1]}")" "${form#*:}"
		same "$(allocations churn "${chunks[2]}")" 100
		same "$(ask .complete "${chunks[0]}" "${chunks[2]}")" false
	done
}

# A host of its own for COMMAND: its name, its pids and its LTTng daemons.
on_host() {
	local user=(--user --map-root-user)
	[ "$(id -u)" = 0 ] && user=()
	# shellcheck disable=SC2016
	unshare "${user[@]}" --uts --pid --fork --mount --mount-proc --kill-child bash -ec '
		hostname "$1"
		mount -t tmpfs tmpfs /run
		mount -t tmpfs tmpfs /dev/shm
		lttng-sessiond --no-kernel --daemonize --group=root
		lttng create fleet --set-url="$2"
		lttng enable-event -u "ustack_packed:*"
		lttng add-context -u -t vpid -t vtid
		lttng start
		echo 999 >/proc/sys/kernel/ns_last_pid
		LD_PRELOAD=$3 "${@:4}"
		lttng destroy' bash "$1" "$RELAY_URL" "$PROVIDER" "${@:2}" 3>&-
}

@test "equal pids of two hosts stay apart" {
	unshare --map-root-user --uts --pid --fork --mount --mount-proc true ||
		skip 'this machine gives no private namespaces'
	on_host north "$WORKER" churn=3 &
	on_host south "$WORKER" churn=40
	wait $!
	same "$(ask '[.processes[] | [.host, .pid]] | sort' "$BATS_FILE_TMPDIR/relayed")" \
		'[["north",1000],["south",1000]]'
	same "$(allocations churn "$BATS_FILE_TMPDIR/relayed") $(kinds "$BATS_FILE_TMPDIR/relayed")" "43 [true]"
}

@test "a live viewer sees stacks while the program runs" {
	local form
	for form in ustack ustack_packed; do
		mkdir "$BATS_TEST_TMPDIR/$form"
		cd "$BATS_TEST_TMPDIR/$form"
		lttng create $form --live=50000 --set-url="$RELAY_URL"
		lttng enable-channel -u main
		session_finish $form "$form:*"
		worker_start
		LD_PRELOAD=$ASAN_RUNTIME stdbuf -oL babeltrace2 --input-format=lttng-live \
			"net://127.0.0.1:$LIVE_PORT/host/$(hostname)/$form" \
			--params='session-not-found-action=end' -c filter.ustack.symbolize \
			>seen 3>&- {COMMANDS}>&- &
		VIEWER_PID=$!
		wait_until viewer_sees 111
		lttng regenerate statedump
		wait_until grep -E ':process:|"keep_block"' seen
		tell "open=$BATS_FILE_TMPDIR/libapple.so" call=apple_allocate keep=222
		wait_until grep 'size = 222.*func = "keep_block"' seen
		grep 'size = 5000.*func = "apple_allocate"' seen
		worker_stop
		session_end $form
		wait "$VIEWER_PID"
	done
}

viewer_sees() {
	tell "keep=$1"
	grep "size = $1" seen
}
