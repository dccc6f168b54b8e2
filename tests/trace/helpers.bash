# The programs, sessions and questions that the reader's and the filter's tests share.
# shellcheck shell=bash
# shellcheck disable=SC2034

# shellcheck source=../common.bash
source "$USTACK_SOURCE/tests/common.bash"

LTTNG_EVENTS='lttng_ust_statedump:*,lttng_ust_lib:*,lttng_ust_dl:*'
WORKER=$BATS_FILE_TMPDIR/worker

programs_build() {
	cd "$BATS_FILE_TMPDIR" || return
	cc -g -O1 -o worker "$PROGRAMS/trace/worker.c" -pthread
	cc -g -O1 -shared -fPIC -DNAME=apple -DSIZE=5000 -o libapple.so "$PROGRAMS/trace/library.c"
	cc -g -O1 -shared -fPIC -DNAME=berry -DSIZE=6000 -o libberry.so "$PROGRAMS/trace/library.c"
}

tracepoints_build() {
	cc -g -O1 -I"$PROGRAMS/trace" -o "$BATS_FILE_TMPDIR/tracepoints" \
		"$PROGRAMS/trace/tracepoints.c" -llttng-ust -ldl
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	local pid
	for pid in ${WORKER_PID:-} ${VIEWER_PID:-}; do
		kill -KILL "$pid" 2>/dev/null || true
	done
	lttng destroy --all >/dev/null 2>&1 || true
}

# traced NAME EVENTS PRELOAD COMMAND...: one whole session around COMMAND, whatever its status.
traced() {
	session_start "$1" "$2"
	LTTNG_UST_ALLOW_BLOCKING=1 LD_PRELOAD=$3 "${@:4}" || true
	session_end "$1"
}

# session_finish NAME EVENTS: completes and starts a session that has been created.
session_finish() {
	{
		lttng enable-event -u -s "$1" -c main "$2"
		lttng add-context -u -s "$1" -t vpid -t vtid -t ip
		lttng start "$1"
	} >/dev/null
}

# flushing_start NAME EVENTS: a started session whose files soon have all that it has recorded.
flushing_start() {
	{
		lttng create "$1" --output="$PWD/$1"
		lttng enable-channel -u -s "$1" --switch-timer=20000 metadata
		lttng enable-channel -u -s "$1" --switch-timer=20000 --subbuf-size=256k --num-subbuf=16 main
	} >/dev/null
	session_finish "$@"
}

# has_events TRACE PATTERN COUNT: for wait_until. At least COUNT events match.
has_events() {
	(($(babeltrace2 "$1" 2>/dev/null | grep -c "$2") >= $3))
}

# has_churned TRACE COUNT: for wait_until.
has_churned() {
	[ "$(allocations churn "$1")" = "$2" ]
}

# worker_start [PRELOAD]: a worker that waits for `tell`.
worker_start() {
	mkfifo commands answers
	LTTNG_UST_ALLOW_BLOCKING=1 LD_PRELOAD=${1:-$PROVIDER} "$WORKER" <commands >answers 3>&- &
	WORKER_PID=$!
	exec {COMMANDS}>commands {ANSWERS}<answers
	tell hello
}

# tell COMMAND...
tell() {
	local command
	for command; do
		echo "$command" >&"$COMMANDS"
		read -r -t 30 -u "$ANSWERS"
	done
}

worker_stop() {
	exec {COMMANDS}>&- {ANSWERS}<&-
	local pid=$WORKER_PID
	WORKER_PID=
	wait "$pid"
}

# callers SIZE TRACE...: the function that made each allocation of SIZE bytes, on one line.
callers() {
	ustack print "${@:2}" 2>/dev/null |
		awk -v size="size=$1" '/^\[/ { wanted = /malloc/ && $(NF - 1) == size }
			wanted && $1 == "#0" { print $2 }' | paste -sd ' '
}

# ask FILTER TRACE...: applies a jq filter to the JSON report.
ask() {
	ustack report --format json "${@:2}" 2>/dev/null | jq -c "$1"
}

# kinds TRACE...: `complete`, then the kinds of the warnings that are not about symbols or depth.
kinds() {
	ask '[.complete] + ([.warnings[].kind] - ["no-symbols", "no-debug-info", "stacks-cut"] | unique)' "$@"
}

# allocations FUNCTION TRACE...
allocations() {
	ask "[.frames as \$f | .sites[] | select(.stack[0] and \$f[.stack[0]].function == \"$1\")
		| .allocations] | add // 0" "${@:2}"
}

# line_of TEXT FILE
line_of() {
	grep -n "$1" "$PROGRAMS/trace/$2" | cut -d: -f1
}

# A daemon that listens on loopback alone, on three ports that are free.
relay_start() {
	read -r CONTROL_PORT DATA_PORT LIVE_PORT < <(free_ports)
	lttng-relayd -C "tcp://127.0.0.1:$CONTROL_PORT" -D "tcp://127.0.0.1:$DATA_PORT" \
		-L "tcp://127.0.0.1:$LIVE_PORT" -o "$BATS_FILE_TMPDIR/relayed" \
		>"$BATS_FILE_TMPDIR/relayd.log" 2>&1 3>&- &
	export RELAYD_PID=$! LIVE_PORT RELAY_URL=net://127.0.0.1:$CONTROL_PORT:$DATA_PORT
	wait_until babeltrace2 --input-format=lttng-live "net://127.0.0.1:$LIVE_PORT"
}

relay_stop() {
	kill "$RELAYD_PID" 2>/dev/null || true
	wait "$RELAYD_PID" 2>/dev/null || true
}
