# What every bats file needs: the built product, a session daemon, and hand-made sessions.
# shellcheck shell=bash
# shellcheck disable=SC2034

bats_require_minimum_version 1.5.0

PATH=$USTACK_BUILD/bin:$PATH
PROVIDER=$USTACK_BUILD/provider/.libs/libustack.so
GUEST=$USTACK_BUILD/provider/.libs/libustack-guest.so
PROGRAMS=$USTACK_SOURCE/tests/programs
export BABELTRACE_PLUGIN_PATH=$USTACK_BUILD/plugins/.libs
# On a busy machine, LTTng's default of 3 seconds would leave a program's beginning untraced.
export LTTNG_UST_REGISTER_TIMEOUT=20000

# A plugin built with ASan needs its runtime to come first in the program that loads it.
ASAN_RUNTIME=$(ldd "$USTACK_BUILD/bin/ustack" | awk '/libasan/ { print $3 }')
babeltrace2() {
	# LeakSanitizer's guess at a plugin's thread-local data is sometimes wrong, and then it crashes.
	ASAN_OPTIONS=intercept_tls_get_addr=0:${ASAN_OPTIONS:-} LD_PRELOAD=$ASAN_RUNTIME command babeltrace2 "$@"
}

# needs PROGRAM...: skips the test if one is missing. rustup leaves a rustc that may have no toolchain.
needs() {
	local program
	for program; do
		command -v "$program" >/dev/null || skip "$program is not installed"
		[ "$program" != rustc ] || rustc --version >/dev/null 2>&1 || skip 'rustc does not run'
	done
}

# needs_library NAME...: skips the test if one cannot be preloaded.
needs_library() {
	local library
	for library; do
		[ -z "$(LD_PRELOAD=$library /bin/true 2>&1)" ] || skip "$library is not installed"
	done
}

# needs_ptrace: the programs ask Yama to let anyone in, which is not enough at every setting.
needs_ptrace() {
	local scope=0
	[ "$(uname -m)" = x86_64 ] || skip 'attaching works on x86-64 only'
	[ ! -e /proc/sys/kernel/yama/ptrace_scope ] || scope=$(</proc/sys/kernel/yama/ptrace_scope)
	((scope < (EUID ? 2 : 3))) || skip "kernel.yama.ptrace_scope is $scope"
}

# daemon_start: for setup_file. One daemon for the whole file spares each test its start and stop.
daemon_start() {
	lttng-sessiond --no-kernel >"$BATS_FILE_TMPDIR/sessiond.log" 2>&1 3>&- &
	export SESSIOND_PID=$!
	wait_until lttng --no-sessiond list
}

# daemon_stop: for teardown_file.
daemon_stop() {
	kill "$SESSIOND_PID" 2>/dev/null || true
	wait "$SESSIOND_PID" 2>/dev/null || true
}

# wait_until COMMAND...: fails if COMMAND has not succeeded after about 20 seconds.
wait_until() {
	local try
	for ((try = 0; try < 400; try++)); do
		"$@" >/dev/null 2>&1 && return
		sleep 0.05
	done
	echo "never came true: $*" >&2
	return 1
}

# session_start NAME EVENTS: a started, lossless session that writes to ./NAME.
session_start() {
	{
		lttng create "$1" --output="$PWD/$1"
		lttng enable-channel -u -s "$1" --subbuf-size=1M --num-subbuf=8 \
			--blocking-timeout=10000000 main
		lttng enable-event -u -s "$1" -c main "$2"
		lttng add-context -u -s "$1" -t vpid -t vtid -t ip
		lttng start "$1"
	} >/dev/null
}

# session_end NAME
session_end() {
	lttng destroy "$1" >/dev/null
}

# free_ports: prints three ports that nothing uses. They are below those that the kernel gives to
# outgoing connections, any of which could take one before the server has bound it.
free_ports() {
	local first
	while first=$((20000 + SRANDOM % 4000 * 3)); do
		grep -qsE "$(printf ':(%X|%X|%X) ' "$first" $((first + 1)) $((first + 2)))" \
			/proc/net/tcp /proc/net/tcp6 || break
	done
	echo "$first $((first + 1)) $((first + 2))"
}

# preloaded COMMAND...
preloaded() {
	LTTNG_UST_ALLOW_BLOCKING=1 LD_PRELOAD=$PROVIDER "$@"
}

# same ACTUAL EXPECTED
same() {
	[ "$1" = "$2" ] && return
	printf 'expected: %s\n  actual: %s\n' "$2" "$1" >&2
	return 1
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] && return
	printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
	return 1
}
