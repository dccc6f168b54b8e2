#!/usr/bin/env bats
# The provider built for aarch64, run under qemu-user. It talks to this machine's session daemon,
# and this machine's analyzer reads the trace.

load ../provider/helpers

CROSS=$USTACK_BUILD/aarch64

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2 -g -o random "$SOURCES/random.c"
	aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2 -g -o stacks "$SOURCES/stacks.c"
	aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2 -g -o threads "$SOURCES/threads.c"
	aarch64-linux-gnu-g++ -O2 -g -o allocators "$SOURCES/allocators.cpp"
	daemon_start
}

# emulate EVENTS COMMAND...: writes ./report.json, and sets $output to the command's.
emulate() {
	rm -rf trace
	session_start trace "$1"
	run -0 qemu-aarch64 -L /usr/aarch64-linux-gnu -E LTTNG_UST_ALLOW_BLOCKING=1 \
		-E LD_LIBRARY_PATH="$CROSS/sysroot/usr/lib/aarch64-linux-gnu" \
		-E LD_PRELOAD="$CROSS/build/provider/.libs/libustack.so" "${@:2}"
	session_end trace
	ustack report --format json --debug-dir /usr/aarch64-linux-gnu/lib trace >report.json
}

@test "a random program gives its own totals in both forms" {
	for events in 'ustack_packed:*' 'ustack:*'; do
		emulate "$events" ./random 5 2000
		same "$(query '.summary | [.allocations, .frees, .allocated_bytes, .peak_bytes,
			.unfreed_bytes, .unfreed_blocks, .temporary]')" "$output"
		is_complete
	done
}

@test "every entry point counts once, at its caller" {
	emulate 'ustack_packed:*' ./allocators entry_points
	same "$(under c_calls) / $(under cxx_calls)" "12 78 8 / 12 66 0"
	same "$(query '[sites("cxx_calls") | names[:2]] | unique')" '[["cxx_calls","entry_points"]]'
}

@test "deep stacks are whole or marked" {
	emulate 'ustack_packed:*' ./stacks deep
	same "$(query '[sites("at_300") | .truncated, (names | map(select(. == "recurse")) | length)]')" \
		'[false,301]'
	same "$(query '[sites("leaf") | select(.truncated) | names | length]')" '[512]'
}

@test "a handler's stack goes on to what it interrupted" {
	emulate 'ustack:*' ./stacks signals
	same "$(under on_signal) / $(under signals)" "3 48 48 / 3 48 48"
}

@test "a cancelled thread keeps its errno and loses nothing" {
	emulate 'ustack_packed:*' ./threads cancelled
	same "$output" "40000 rounds kept errno, cancelled 1"
	same "$(under churn)" "40000 1600000 0"
	is_complete
}
