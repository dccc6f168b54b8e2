#!/usr/bin/env bats
# The gate against a baseline that already has a leak.

load ../common
load helpers

setup_file() {
	daemon_start
	cd "$BATS_FILE_TMPDIR" || return
	local build=(cc -g -I"$USTACK_SOURCE/provider" "$PROGRAMS/suite/leaky.c")
	"${build[@]}" -o leaky
	"${build[@]}" -Dparse=scan -o renamed
	LEAK=parse ustack record --leaks -o good -- ./leaky parse print tally
	ustack baseline -o baseline good
}

teardown_file() {
	daemon_stop
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# gate STATUS COMMAND...: records the command with a census, and checks it against the baseline.
gate() {
	rm -rf trace
	ustack record --leaks -o trace -- "${@:2}"
	run "-$1" ustack check --baseline "${BASELINE:-baseline}" trace
}

@test "a leaked block is not set-up, so it pays for no other leak" {
	run -1 grep '^once' baseline
	LEAK=print gate 1 ./leaky print tally
	contains "$output" "$(place print leaky.c): error: print leaves 64 B more unfreed"
	LEAK=print gate 1 ./leaky parse print
	[[ $(errors) != *"$(place parse leaky.c)"* ]]
}

@test "without a census, a shard's new leak is not taken for renamed set-up" {
	LEAK=parse record plain ./leaky parse print
	ustack baseline -o plain.baseline plain
	LEAK=print record shard ./leaky print
	run -1 ustack check --baseline plain.baseline shard
	same "$(errors)" "$(place print leaky.c)"
}

@test "a known leak passes when its test is repeated, even under another function name" {
	LEAK=parse gate 0 ./leaky parse parse print
	LEAK=parse gate 0 ./renamed parse parse
}

@test "in a whole program, a fixed leak does not pay for a new one, and a rename passes" {
	export BARE=1 BASELINE=whole
	LEAK=parse ustack record --leaks -o bare -- ./leaky parse tally
	ustack baseline -o whole bare
	LEAK=tally gate 1 ./leaky parse tally
	same "$(errors)" "$(place tally leaky.c)"
	LEAK=parse gate 0 ./renamed parse tally
}

@test "the environment and locales are the C library's caches" {
	record cached ./leaky first second
	same "$(figures cached allocations)" 'first=0 second=0'
}

@test "a new leak is one error, though the census shows it too" {
	LEAK='parse tally' gate 1 ./leaky parse print tally
	same "$(errors)" "$(place tally leaky.c)"
	contains "$output" '8 B is leaked from here'
}

@test "a test's leak is not explained by what leaks outside tests" {
	BARE=1 LEAK=print ustack record --leaks -o outside -- ./leaky print print
	LEAK='parse tally' ustack record --leaks -o inside -- ./leaky parse tally
	run -1 ustack check --baseline baseline outside inside
	contains "$output" '| 8 B is leaked from here; its function leaks more than in the baseline'
	contains "$output" '| leaked memory outside tests is 128 B, over'
}
