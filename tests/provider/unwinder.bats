#!/usr/bin/env bats

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build stacks stacks.c
	build stacks-with-pointers stacks.c -fno-omit-frame-pointer
	build allocators allocators.cpp -Wl,-z,now
	daemon_start
}

# agrees_with_fallback AT_LEAST COMMAND...
agrees_with_fallback() {
	run --separate-stderr -0 env LD_PRELOAD="$USTACK_BUILD/tests/provider/.libs/oracle.so" "${@:2}"
	# shellcheck disable=SC2154
	[ "${stderr##*compared }" -ge "$1" ]
}

@test "the fast walk agrees with the fallback under alloca, realignment and longjmp" {
	needs clang
	clang -D_GNU_SOURCE -O2 -o stacks-by-clang "$SOURCES/stacks.c"
	for program in stacks stacks-with-pointers stacks-by-clang; do
		agrees_with_fallback 30000 "./$program" tangled
		[[ $stderr =~ recognised\ [1-9][0-9]{2} ]]
	done
}

@test "and across signal frames, deep stacks and exceptions" {
	agrees_with_fallback 3 ./stacks signals
	agrees_with_fallback 2 ./stacks deep
	agrees_with_fallback 20 ./allocators containers
}

@test "and on every allocation of sqlite3, jq and python3" {
	needs sqlite3 /usr/bin/python3
	agrees_with_fallback 10000 sqlite3 :memory: 'CREATE TABLE t(a);
		WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
		INSERT INTO t SELECT hex(i) FROM n; SELECT count(DISTINCT upper(a)) FROM t;'
	agrees_with_fallback 10000 jq -n '[range(5000) | {key: tostring, value: [.]}] | from_entries'
	PYTHONMALLOC=malloc agrees_with_fallback 50000 /usr/bin/python3 -c 'import json, decimal, argparse'
}

@test "return addresses equal GDB's on a C++ program" {
	needs gdb
	rm -rf under-gdb
	session_start under-gdb 'ustack:*'
	gdb -q -batch -nx -iex 'set debuginfod enabled off' -ex "set exec-wrapper env LD_PRELOAD=$PROVIDER" \
		-x "$BATS_TEST_DIRNAME/backtraces.gdb" --args ./allocators containers >gdb.log
	session_end under-gdb
	sed -n 's/^stack //p' gdb.log >by-gdb
	[ "$(wc -l <by-gdb)" -ge 16 ]
	babeltrace2 under-gdb | sed -En '/ustack:malloc/ s/.*frames = \[ (.*) \], depth.*/\1/p' |
		sed -E 's/\[[0-9]+\] = //g; s/, 0x0\b//g; s/,//g' | tr A-F a-f >by-ustack
	same "$(grep -cxFf by-ustack by-gdb)" "$(wc -l <by-gdb)"
}

@test "a stack is whole to 512 frames when packed and 32 per call, and marked where cut" {
	local depths='[sites("leaf") | [.truncated, (names | length), (names | index("at_300") != null)]]'
	record packed -- ./stacks deep
	same "$(query "$depths | map(select(.[0]))")" '[[true,512,false]]'
	same "$(query "$depths | map(select(.[0] | not) | .[2])")" '[true]'
	record per-call -- ./stacks deep
	same "$(query "$depths")" '[[true,32,false]]'
}

@test "a fiber's stack ends at the fiber, even where an earlier one has been unmapped" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./stacks fibers
		same "$(under fiber_body) / $(under fibers)" "10 160 160 / 5 80 80"
		same "$(query '[sites("fiber_body") | [names[-1], .truncated]] | unique')" \
			'[["fiber_body",false]]'
	done
}

@test "a handler's stack goes on from the alternate stack to what it interrupted" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./stacks signals
		same "$(under on_signal) / $(under signals)" "3 48 48 / 3 48 48"
	done
}

@test "missing and wrong unwind data stop a stack, and never the program" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./stacks assembly
		same "$(query 'sites("beyond_no_data") | [names, .truncated]')" \
			'[["beyond_no_data","call_undescribed"],true]'
		same "$(query 'sites("beyond_wrong_data") | [(names | length), .truncated]')" '[2,true]'
		same "$(under assembly)" "1 3 3"
		has_warning no-unwind-info
	done
}
