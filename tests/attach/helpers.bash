# What the tests of attaching share.
# shellcheck shell=bash
# shellcheck disable=SC2016,SC2034,SC2154

load ../record/helpers

# programs_build: for setup_file. Puts `server` and `busy` in PATH.
programs_build() {
	cd "$BATS_FILE_TMPDIR" || return
	cc -O1 -g -pthread -Wl,-z,lazy -o server "$PROGRAMS/attach/server.c"
	cc -O2 -g -pthread -o busy "$USTACK_SOURCE/tests/attach/busy.c"
	export PATH=$BATS_FILE_TMPDIR:$PATH
}

setup() {
	needs_ptrace
	cd "$BATS_TEST_TMPDIR" || return
}

# `unshare --fork` ignores SIGTERM, and waits for its server.
teardown() {
	[ -z "${requests:-}" ] || exec {requests}>&-
	background_end
}

# serve COMMAND...: starts a server, and waits for it. Sets $service. `ask` then talks to it.
serve() {
	rm -f requests answers
	mkfifo requests answers
	"$@" <requests >answers 3>&- &
	service=$!
	exec {requests}>requests {answers}<answers
	ask ping
}

# ask REQUEST [ANSWER]
ask() {
	local answer
	echo "$1" >&"$requests"
	read -r -t 30 answer <&"$answers"
	same "$answer" "${2:-done}"
}

# busy_start WAY [THREADS]: sets $job.
busy_start() {
	background busy "$@" >"ready.$1"
	wait_until test -s "ready.$1"
}

# attach TRACE ARGUMENT...: returns once the recording runs. Sets $recorder.
attach() {
	: >messages
	ustack record -o "$@" 2>>messages 3>&- &
	recorder=$!
	wait_until grep -qE 'recording process|cannot' messages
}

detach() {
	kill -INT "$recorder"
	job_ends 0 "$recorder"
}

# under FUNCTION KEY TRACE: the sum of that figure over the sites whose innermost frame it is.
under() {
	report '.frames as $frames | [.sites[] | select(.stack != [] and
		($frames[.stack[0]].function // "" | startswith("'"$1"'"))) | .'"$2"'] | add // 0' "$3"
}

# is_untouched PID: nothing of ustack's has been loaded into it.
is_untouched() {
	run -1 grep ustack- "/proc/$1/maps"
	grep -q 'TracerPid:.0$' "/proc/$1/status"
}
