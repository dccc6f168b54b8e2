#!/usr/bin/env bats
# An address belongs to the module that was there at the time, by LTTng's own events alone.

load helpers

setup_file() {
	programs_build
	daemon_start
}

teardown_file() {
	daemon_stop
}

BARE="ustack:malloc,ustack:free,$LTTNG_EVENTS"
WITH_DL="$PROVIDER liblttng-ust-dl.so.1"
APPLE=$BATS_FILE_TMPDIR/libapple.so
BERRY=$BATS_FILE_TMPDIR/libberry.so
SWAP=("open=$APPLE" call=apple_allocate close "open=$BERRY" call=berry_allocate close)

# swapped EVENTS PRELOAD: traces SWAP into ./t. It tries again if a mapping of the tracer's own has
# come between the two libraries, so that they did not share an address. That is two runs in five.
swapped() {
	for _ in {1..30}; do
		rm -rf t
		traced t "$1" "$2" "$WORKER" "${SWAP[@]}"
		ustack print t 2>/dev/null | grep -oE 'baddr=[^ ]*.*lib(apple|berry)' |
			cut -d' ' -f1 | sort -u >addresses
		[ "$(wc -l <addresses)" = 1 ] && return
	done
	return 1
}

@test "libraries at one address keep their own names, constructors included" {
	swapped "$BARE" "$WITH_DL"
	same "$(callers 5000 t) $(callers 5001 t)" "apple_allocate apple_construct"
	same "$(callers 6000 t) $(callers 6001 t)" "berry_allocate berry_construct"
	same "$(allocations berry_construct t)" 1
	same "$(kinds t)" '[false,"unseen-beginning"]'
}

@test "dl events suffice, and never name a constructor after a library that has gone" {
	swapped 'ustack:malloc,lttng_ust_statedump:*,lttng_ust_dl:*' "$WITH_DL"
	same "$(callers 5000 t) $(callers 5001 t)" "apple_allocate apple_construct"
	same "$(callers 6000 t) $(callers 6001 t)" "berry_allocate ??"
}

@test "a later dump does not name what an unseen library did" {
	flushing_start t "$BARE"
	worker_start
	tell "open=$APPLE" call=apple_allocate close "open=$BERRY"
	lttng regenerate statedump -s t
	wait_until has_events t statedump:end 2
	tell call=berry_allocate
	worker_stop
	session_end t
	same "$(callers 5000 t) $(callers 6000 t)" "?? berry_allocate"
	contains "$(kinds t)" missing-modules
}

@test "the provider's module events need no help" {
	traced t 'ustack:*' "$PROVIDER" "$WORKER" "${SWAP[@]}"
	same "$(callers 5001 t) $(callers 6001 t)" "apple_construct berry_construct"
	same "$(kinds t)" "[true]"
}

@test "a library stays loaded when LTTng loses sight of its file" {
	cp "$APPLE" .
	traced t "$BARE" "$WITH_DL" "$WORKER" open=./libapple.so chdir=/ "open=$BERRY" \
		open=./libapple.so call=apple_allocate
	contains "$(ustack print --all t)" lttng_ust_lib:unload
	same "$(callers 5000 t)" apple_allocate
}

@test "a library that is replaced on disk does not get the new file's names" {
	cp "$APPLE" lib.so
	flushing_start t "$BARE"
	worker_start "$WITH_DL"
	tell "open=$PWD/lib.so"
	rm lib.so
	cp "$BERRY" lib.so
	lttng regenerate statedump -s t
	wait_until has_events t statedump:end 2
	tell call=apple_allocate
	worker_stop
	session_end t
	same "$(callers 5000 t)" "??"
	same "$(callers 5000 t --debug-dir "$BATS_FILE_TMPDIR")" apple_allocate
}

@test "modules outlast the empty dump of a deleted executable" {
	cp "$WORKER" copy
	flushing_start t "$BARE"
	WORKER=./copy worker_start "$WITH_DL"
	tell "open=$APPLE"
	rm copy
	lttng regenerate statedump -s t
	wait_until has_events t statedump:end 2
	tell call=apple_allocate
	worker_stop
	session_end t
	same "$(callers 5000 t)" apple_allocate
}

@test "LTTng's libc wrapper gives operations with their caller, and exec starts a new image" {
	cc -g -O1 -no-pie -o fixed "$PROGRAMS/trace/worker.c" -pthread
	traced t "lttng_ust_libc:*,$LTTNG_EVENTS" liblttng-ust-libc-wrapper.so.1 "$WORKER" \
		keep=123456 churn=10 exec=./fixed
	same "$(callers 123456 t) $(callers 2 t)" "keep_block keep_block"
	same "$(allocations churn t)" 10
	same "$(ask '[.processes[].name]' t)" '["worker","fixed"]'
	same "$(ask '.summary.unfreed_bytes < 123456' t)" true
}

@test "a call that is traced three ways at once counts once" {
	traced t "lttng_ust_libc:*,ustack:*,ustack_packed:*,$LTTNG_EVENTS" \
		"$PROVIDER liblttng-ust-libc-wrapper.so.1" "$WORKER" churn=100
	same "$(allocations churn t)" 100
	same "$(kinds t)" "[true]"
}
