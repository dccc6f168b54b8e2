#!/usr/bin/env bats
# Leaked memory and the runtimes' blocks, in the reports and the gate.

load leaks

setup_file() {
	daemon_start
	cd "$BATS_FILE_TMPDIR" || return
	g++ -g -o shop "$PROGRAMS/leaks/shop.cpp"
	gcc -g -pthread -o libc_users "$PROGRAMS/leaks/libc_users.c"
	for orders in 0 1 3; do
		ustack record --leaks -o "orders$orders" -- ./shop "$orders"
	done
}

# line_of TEXT
line_of() {
	echo "shop.cpp:$(grep -nF "$1" "$PROGRAMS/leaks/shop.cpp" | cut -d: -f1)"
}

@test "the text leads with each leaked structure at its first block, and then the keepers" {
	run -0 ustack report orders3
	same "$(grep -oE '^[A-Z][A-Z ]+:' <<<"$output" | head -n 3 | xargs)" 'LEAKED: MAYBE LEAKED: KEPT BY:'
	contains "$output" "420 B 100%  $(line_of 'new Order') take_order  via new or malloc  (3 blocks, holding 6 more)"
	contains "$output" "300 B of it in 3 blocks from $(line_of resize) take_order"
	contains "$output" "g_sessions ($(line_of '> *g_sessions;')) keeps 103 KiB"
	contains "$output" "103 KiB in 201 blocks from $(line_of 'char[1024]') open_sessions, through"
	contains "$output" '> std::unordered_map'
}

@test "roots have the names that the user wrote, and no callee gets another's leak" {
	g++ -O2 -g -pthread -o names "$PROGRAMS/leaks/names.cpp"
	ustack record --leaks -o named -- ./names
	run -0 ustack report named
	contains "$output" '  g_title (names.cpp:8) keeps 233 B'
	contains "$output" 'the frame of main::{lambda} (names.cpp:'
	run -1 ustack check --max-leaked 0 named
	contains "$output" '92 B is leaked from here'
	contains "$output" '| 90 B of it from names.cpp:24 main via new or malloc'
}

@test "without lines, the way to a block is told by functions" {
	gcc -x c -o chain - <<<'#include <stdlib.h>
		void **list; void start(void) { list = malloc(8); } int main(void) { start(); *list = malloc(50); }'
	ustack record --leaks -o chained -- ./chain
	run -0 ustack report chained
	contains "$output" '50 B in 1 block from chain main, through start'
}

@test "cookies and base classes count as the start, and the classes add up" {
	same "$(query '[named | select(.name == "point_inside(int)") | .kept_by[0].root]' orders0)" \
		'["g_base","g_array","g_no_items",null]'
	same "$(query '.summary | [.leaked_bytes, .indirect_bytes, .maybe_leaked_bytes,
		.leaked_bytes + .maybe_leaked_bytes + .reachable_bytes - .unfreed_bytes]' orders3)" '[420,324,500,0]'
}

@test "the gate fails at the line that allocated, in every form" {
	ustack check --max-leaked 0 orders0
	ustack check --max-leaked 140 orders1
	run -1 ustack check --max-leaked 139 --junit junit.xml orders1
	contains "$output" "$(line_of 'new Order'): error: 140 B is leaked from here, in 3 blocks"
	contains "$(cat junit.xml)" 'leak in take_order'
}

@test "a baseline holds leaks to what they were, and then needs a census" {
	ustack baseline -o leaks.baseline orders1
	grep -qx 'leaked 140' leaks.baseline
	grep -qx 'leak take_order  allocations=3 bytes=140' leaks.baseline
	ustack check --baseline leaks.baseline orders1
	run -1 ustack check --baseline leaks.baseline orders3
	contains "$output" "leaked memory is 420 B, over the baseline's limit of 140 B"
	ustack record -o uncounted -- ./shop 1
	run -3 ustack check --baseline leaks.baseline uncounted
}

@test "suppressing a leaked block suppresses what hangs from it" {
	echo 'leak:strdup' >notes.supp
	same "$(query .summary.leaked_bytes --suppressions notes.supp orders3)" 396
	g++ -g -x c++ -o holder - <<<'void **make() { return new void *; } int main() { *make() = new int; }'
	ustack record --leaks -o held -- ./holder
	same "$(leaked_sizes held)" '[4,8]'
	echo 'leak:make' >holder.supp
	ustack check --max-leaked 0 --suppressions holder.supp held
}

@test "diff, folded stacks and pprof have leaked memory" {
	run -0 ustack diff orders1 orders3
	contains "$(tr -s ' ' <<<"$output")" 'leaked 140 B 420 B +280 B'
	same "$(ustack diff --format json orders1 orders3 | jq '[.changes[].after.leaked_bytes] | add')" 420
	run -2 ustack diff --format html --by leaked orders1 orders3
	contains "$output" 'use --format text or json'
	run -0 ustack diff --by leaked orders1 orders3
	same "$(ustack report --format folded --by leaked orders3 | awk '{ sum += $NF } END { print sum }')" 420
	ustack report --format pprof --by leaked -o leaks.pb.gz orders3
	zcat leaks.pb.gz | grep -qa leaked_space
}

@test "what libc allocates for the program stays the program's, without a census" {
	ustack record -o users -- ./libc_users
	same "$(query '[named | select(.name == "for_itself")] |
		[length > 3, (map(.unfreed_blocks - .runtime_blocks) | add)]' users)" '[true,0]'
	# The FILE, the line and the copy. The FILE's buffer is the runtime's.
	same "$(query '.summary | .unfreed_blocks - .runtime_blocks' users)" 3
	own=$(query '.summary | .unfreed_bytes - .runtime_bytes' users)
	ustack check --max-unfreed "$own" users
	run -1 ustack check --max-unfreed $((own - 1)) users
}

@test "an empty C++ program leaves nothing unfreed, however it is linked" {
	for option in -Wl,--no-as-needed -static-libstdc++; do
		g++ -g -x c++ "$option" -o empty - <<<'int main(int n, char **) { if (n > 1) throw 1; }'
		ustack record -o "empty$option" -- ./empty
		same "$(query .summary.runtime_blocks "empty$option")" 1
		ustack check --max-unfreed 0 "empty$option"
	done
}
