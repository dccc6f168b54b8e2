#!/usr/bin/env bats
# The macros of ustack/ustack.h that give a program's own tracepoints a stack.

load helpers

setup_file() {
	daemon_start
}

# stacked_build COMPILER [FLAG]...
stacked_build() {
	"$@" -O2 -g -Wall -Wextra -Werror -I"$PROGRAMS/calls" -I"$USTACK_SOURCE/provider" -o stacked \
		"$PROGRAMS/calls/stacked.c" -llttng-ust -ldl
}

# stacked_check COMPILER [FLAG]...
stacked_check() {
	stacked_build "$@"
	./stacked
	record 0 --event 'stacked:*' -- ./stacked
	run -0 ustack print --event 'stacked:*' "$TRACE"
	[[ $output == *'stacked:taken amount=42'$'\n''  #0  take'*'stacked.c:8 '*'#1  main'* ]]
	[[ $output == *'stacked:bare'$'\n''  #0  take'*'stacked.c:9 '*'#1  main'* ]]
	babeltrace2 "$TRACE" -c filter.ustack.symbolize | grep stacked:taken >event
	[[ $(<event) =~ \ ip\ =\ ([0-9A-Fx]+).*frames\ =\ \[\ \[0\]\ =\ ([0-9A-Fx]+).*truncated\ =\ 0 ]]
	same "$((BASH_REMATCH[1]))" "$((BASH_REMATCH[2]))"
	grep 'stack = \[ \[0\] = {[^}]*func = "take[^}]*}, \[1\] = {[^}]*func = "main"' event
}

@test "from C" {
	stacked_check cc -std=c99
}

@test "from C without position-independent code" {
	stacked_check cc -fno-pic -no-pie
}

@test "from C++" {
	stacked_check c++ -x c++ -std=c++11
}

@test "without the provider the stack is marked as missing" {
	stacked_build cc
	cd "$BATS_TEST_TMPDIR"
	session_start bare 'stacked:*'
	"$BATS_FILE_TMPDIR/stacked"
	session_end bare
	contains "$(ustack print bare)" 'missing: the trace lacks this stack'
}
