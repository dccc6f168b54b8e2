#!/usr/bin/env bats
# The provider built for aarch64, run under qemu-user. It talks to this machine's session daemon,
# and this machine's analyzer reads the trace.

load ../provider/helpers
load ../unwind/helpers

CROSS=$USTACK_BUILD/aarch64
LIBRARIES=$CROSS/sysroot/usr/lib/aarch64-linux-gnu
# The cheap signing algorithm: the architected one is very slow to emulate.
QEMU=(qemu-aarch64 -cpu 'max,pauth-impdef=on' -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$LIBRARIES")

# The fast walk, which aborts where the compiler's unwinder differs. Its own frames are signed too.
oracle_build() {
	local provider=$USTACK_SOURCE/provider
	aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2 -mbranch-protection=standard -shared -fPIC \
		-fno-builtin-malloc -fno-builtin-calloc -fvisibility=hidden -I"$provider" -o oracle.so \
		"$USTACK_SOURCE/tests/provider/oracle.c" "$provider/unwind/walk_library.c" \
		"$CROSS/build/provider/.libs/libunwinder.a" -Wl,-z,now 
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2 -g -o random "$SOURCES/random.c"
	aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2 -g -o stacks "$SOURCES/stacks.c"
	aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2 -g -o threads "$SOURCES/threads.c"
	aarch64-linux-gnu-g++ -O2 -g -o allocators "$SOURCES/allocators.cpp"
	aarch64-linux-gnu-gcc -D_GNU_SOURCE -O2 -mbranch-protection=pac-ret+leaf -fomit-frame-pointer \
		-o stacks-signed "$SOURCES/stacks.c"
	aarch64-linux-gnu-g++ -O2 -mbranch-protection=pac-ret+b-key -o allocators-signed \
		"$SOURCES/allocators.cpp"
	oracle_build
	daemon_start
}

# emulate EVENTS COMMAND...: writes ./report.json, and sets $output to the command's.
emulate() {
	rm -rf trace
	session_start trace "$1"
	run -0 "${QEMU[@]}" -E LTTNG_UST_ALLOW_BLOCKING=1 \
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

# agrees_with_fallback AT_LEAST COMMAND...
agrees_with_fallback() {
	run --separate-stderr -0 "${QEMU[@]}" -E LD_PRELOAD="$BATS_FILE_TMPDIR/oracle.so" "${@:2}"
	# shellcheck disable=SC2154
	[ "${stderr##*compared }" -ge "$1" ]
}

@test "the fast walk agrees with the compiler's unwinder, with signed return addresses too" {
	for signed in '' -signed; do
		agrees_with_fallback 30000 "./stacks$signed" tangled
		[[ $stderr =~ recognised\ [1-9][0-9]{2} ]]
		agrees_with_fallback 3 "./stacks$signed" signals
		agrees_with_fallback 2 "./stacks$signed" deep
		agrees_with_fallback 20 "./allocators$signed" containers
	done
}

@test "a fiber's stack ends at the fiber" {
	emulate 'ustack_packed:*' ./stacks-signed fibers
	same "$(query '[sites("fiber_body") | .truncated, (names | index("main"))] | unique')" '[null,false]'
}

# relay FLAG...: records through.c with relay.c built so.
relay() {
	aarch64-linux-gnu-gcc -O2 -mbranch-protection=standard -shared -fPIC -o librelay.so \
		"$UNWIND_SOURCES/relay.c" "$@"
	aarch64-linux-gnu-gcc -O2 -o through "$UNWIND_SOURCES/through.c" "$PWD/librelay.so"
	emulate 'ustack_packed:*' ./through
}

@test "a stack goes on without an index, by .debug_frame and by frame pointers, or else is cut" {
	local no_tables=(-fno-asynchronous-unwind-tables -fno-unwind-tables)
	relay -Wl,--no-eh-frame-hdr
	is_whole_through_relay
	relay -g -fomit-frame-pointer "${no_tables[@]}"
	is_whole_through_relay
	relay "${no_tables[@]}"
	is_whole_through_relay
	relay -fomit-frame-pointer "${no_tables[@]}"
	same "$(stack_of 11)" 'take relay_inner ...'
}
